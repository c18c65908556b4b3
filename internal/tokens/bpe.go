package tokens

// A part is the token that starts at some byte of a text being merged.
type part struct {
	// rank is what it would merge into with the next, above its own offset, so
	// that the least is the first of the best.
	rank           uint32
	token          uint16
	previous, next uint8 // distances to its neighbours
}

const never = none << 16

// mergePortable appends the tokens of a short text, in quadratic time.
func (v *vocabulary) mergePortable(dst []uint16, text []byte) []uint16 {
	var room [shortText + 4]part
	parts := room[:]
	if len(text)+4 > len(room) {
		parts = make([]part, len(text)+4)
	}
	last := len(text) - 1
	for i, c := range text[:last] {
		parts[i] = part{uint32(v.ofBytes[pairAt(text, i+1)])<<16 | uint32(i), v.ofByte[c], 1, 1}
	}
	// The padding merges with nothing, which spares the loop a test for the end.
	parts[last] = part{never, v.ofByte[text[last]], 1, 1}
	*(*[4]part)(parts[last+1:]) = [4]part{{rank: never, token: none}, {rank: never}, {rank: never}, {rank: never}}
	parts = parts[:len(text)+4]

	for best := leastRank(parts); best < never; {
		at, token := best&0xffff, uint16(best>>16)
		p := &parts[at]
		absorbed := &parts[at+uint32(p.next)]
		p.token, p.next, absorbed.rank = token, p.next+absorbed.next, never
		right := &parts[at+uint32(p.next)]
		right.previous = p.next
		p.rank = v.merged(token, right.token)<<16 | at
		if at > 0 {
			at -= uint32(p.previous)
			parts[at].rank = v.merged(parts[at].token, token)<<16 | at
		}
		// A merge makes only worse ones possible, so a run of equal ones needs no search.
		if best = right.rank; uint16(best>>16) != token {
			best = leastRank(parts)
		}
	}
	for i := 0; i < len(text); i += int(parts[i].next) {
		dst = append(dst, parts[i].token)
	}
	return dst
}

// leastRank needs four parts of padding. Inlined, its minimum would be
// compiled to branches that cannot be predicted.
//
//go:noinline
func leastRank(parts []part) uint32 {
	least := uint32(never)
	for ; len(parts) > 4; parts = parts[4:] {
		least = min(least, min(parts[0].rank, parts[1].rank), min(parts[2].rank, parts[3].rank))
	}
	return least
}

// encodePiece appends the tokens of one piece. It first cuts wherever no
// token could span, which in most scripts leaves only a few bytes to merge.
func (v *vocabulary) encodePiece(dst []uint16, piece []byte) []uint16 {
	start := 0
	for end := 1; end <= len(piece); end++ {
		if end < len(piece) && v.joinable[pairAt(piece, end)] {
			continue
		}
		switch {
		case end-start == 1:
			dst = append(dst, v.ofByte[piece[start]])
		case end-start == 2 && v.ofBytes[pairAt(piece, start+1)] != none:
			dst = append(dst, v.ofBytes[pairAt(piece, start+1)])
		case end-start <= shortText:
			dst = v.merge(dst, piece[start:end])
		default:
			dst = v.encodeRun(dst, piece[start:end])
		}
		start = end
	}
	return dst
}

const (
	// shortText is the most bytes that merge is quick on.
	shortText = 32
	// mergeStep is how many new bytes encodeRun merges at once, with a token before them.
	mergeStep = shortText - 8
)

// encodeRun appends the tokens of run in linear time, a step at a time.
//
// A sequence is the encoding of its bytes exactly when each two neighbours in
// it are the encoding of theirs. So if the last tokens are merged again with
// the new bytes, and the first of them comes out as it was, all before it stand.
func (v *vocabulary) encodeRun(dst []uint16, run []byte) []uint16 {
	base := len(dst)
	for done := 0; done < len(run); {
		end, from := min(done+mergeStep, len(run)), done
		for keep := len(dst); ; {
			was := uint16(none)
			if keep > base {
				keep--
				was = dst[keep]
				from -= int(v.size[was])
			}
			if dst = v.merge(dst[:keep], run[from:end]); keep == base || dst[keep] == was {
				break
			}
		}
		done = end
	}
	return dst
}
