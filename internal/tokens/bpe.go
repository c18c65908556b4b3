package tokens

// A part is the token that starts at some byte of a text being merged.
type part struct {
	// rank is what it would merge into with the next, above its own offset, so
	// that the least is the first of the best.
	rank     uint32
	token    uint16
	previous uint16 // offset
}

// merge appends the tokens of a short text, in quadratic time.
func (v *vocabulary) merge(dst []uint16, text []byte) []uint16 {
	const never = none << 16
	var room [mergeStep]part
	parts := room[:]
	if len(text) > len(room) {
		parts = make([]part, len(text))
	}
	parts = parts[:len(text)]
	for i := range parts {
		parts[i] = part{never, v.ofByte[text[i]], uint16(i - 1)}
		if i+1 < len(text) {
			parts[i].rank = uint32(v.ofBytes[pairAt(text, i+1)])<<16 | uint32(i)
		}
	}
	for {
		best := uint32(never)
		for i := range parts {
			best = min(best, parts[i].rank)
		}
		if best == never {
			break
		}
		at, token := best&0xffff, uint16(best>>16)
		p := &parts[at]
		parts[at+uint32(v.size[p.token])].rank = never
		p.token, p.rank = token, never
		if next := at + uint32(v.size[token]); int(next) < len(parts) {
			parts[next].previous = uint16(at)
			p.rank = v.merged(token, parts[next].token)<<16 | at
		}
		if at > 0 {
			parts[p.previous].rank = v.merged(parts[p.previous].token, token)<<16 | uint32(p.previous)
		}
	}
	for i := 0; i < len(parts); i += int(v.size[parts[i].token]) {
		dst = append(dst, parts[i].token)
	}
	return dst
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
		case end-start <= mergeStep:
			dst = v.merge(dst, piece[start:end])
		default:
			dst = v.encodeRun(dst, piece[start:end])
		}
		start = end
	}
	return dst
}

// mergeStep is how many new bytes encodeRun merges at once.
const mergeStep = 32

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
