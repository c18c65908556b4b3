package tokens

import (
	"math"
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"
)

// A vocabulary is GPT-2's byte-pair encoding as a table of merges. A token's
// number is its rank: of all neighbours that can merge, the lowest goes first.
type vocabulary struct {
	size     [Vocabulary]uint8 // of each token, in bytes
	ofByte   [256]uint16
	ofBytes  [1 << 16]uint16 // the token of two bytes, or none
	joinable [1 << 16]bool   // whether any token has these two bytes side by side
	// merges is an open-addressed table of left<<32 | right<<16 | merged.
	merges [1 << mergeBits]uint64
}

const (
	none      = math.MaxUint16
	mergeBits = 17
)

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	gpt2, v := codec.NewR50kBase(), new(vocabulary)
	for i := range v.ofBytes {
		v.ofBytes[i] = none
	}
	var parts []part
	for id := range uint16(Vocabulary) {
		token, err := gpt2.Decode([]uint{uint(id)})
		if err != nil {
			panic("tokens: GPT-2's vocabulary is incomplete: " + err.Error())
		}
		v.size[id] = uint8(len(token))
		if len(token) == 1 {
			v.ofByte[token[0]] = id
			continue
		}
		// The earlier merges leave two tokens: the pair that makes this one.
		parts = v.merge(parts, view(token))
		v.addMerge(parts[0].token, parts[1].token, id)
		v.joinable[pairAt(view(token), int(v.size[parts[0].token]))] = true
		if len(token) == 2 {
			v.ofBytes[pairAt(view(token), 1)] = id
		}
	}
	return v
})

// pairAt returns the bytes on either side of offset i.
func pairAt(b []byte, i int) uint16 { return uint16(b[i-1]) | uint16(b[i])<<8 }

func mergeSlot(left, right uint16) (pair, slot uint32) {
	pair = uint32(left)<<16 | uint32(right)
	return pair, pair * 0x9e3779b1 >> (32 - mergeBits)
}

func (v *vocabulary) addMerge(left, right, merged uint16) {
	pair, slot := mergeSlot(left, right)
	for v.merges[slot] != 0 {
		slot = (slot + 1) % (1 << mergeBits)
	}
	v.merges[slot] = uint64(pair)<<16 | uint64(merged)
}

// merged returns the token that two tokens merge into, or none.
func (v *vocabulary) merged(left, right uint16) uint16 {
	for pair, slot := mergeSlot(left, right); v.merges[slot] != 0; slot = (slot + 1) % (1 << mergeBits) {
		if entry := v.merges[slot]; uint32(entry>>16) == pair {
			return uint16(entry)
		}
	}
	return none
}

// A part is a token, and what it would merge into with the next one.
type part struct{ token, merged uint16 }

// merge encodes text into the space of parts, in up to quadratic time.
func (v *vocabulary) merge(parts []part, text []byte) []part {
	parts = parts[:0]
	best := uint16(none)
	for i := 1; i < len(text); i++ {
		p := part{v.ofByte[text[i-1]], v.ofBytes[pairAt(text, i)]}
		parts, best = append(parts, p), min(best, p.merged)
	}
	parts = append(parts, part{v.ofByte[text[len(text)-1]], none})
	for best != none {
		n := 0
		for i := 0; i < len(parts); i, n = i+1, n+1 {
			p := parts[i]
			if p.merged == best {
				i++
				p = part{best, none}
				if i+1 < len(parts) {
					p.merged = v.merged(best, parts[i+1].token)
				}
				if n > 0 {
					parts[n-1].merged = v.merged(parts[n-1].token, best)
				}
			}
			parts[n] = p
		}
		parts, best = parts[:n], none
		for _, p := range parts {
			best = min(best, p.merged)
		}
	}
	return parts
}

// encodePiece appends the tokens of one piece. It first cuts wherever no
// token could span, which in most scripts leaves only a few bytes to merge.
func (e *encoder) encodePiece(dst []uint16, piece []byte) []uint16 {
	start := 0
	for end := 1; end <= len(piece); end++ {
		if end < len(piece) && e.joinable[pairAt(piece, end)] {
			continue
		}
		switch {
		case end-start == 1:
			dst = append(dst, e.ofByte[piece[start]])
		case end-start == 2 && e.ofBytes[pairAt(piece, start+1)] != none:
			dst = append(dst, e.ofBytes[pairAt(piece, start+1)])
		default:
			dst = e.encodeRun(dst, piece[start:end])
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
func (e *encoder) encodeRun(dst []uint16, run []byte) []uint16 {
	base := len(dst)
	for done := 0; done < len(run); {
		end := min(done+mergeStep, len(run))
		keep, from := len(dst), done
		for back := 2; ; back *= 2 {
			for ; keep > max(base, len(dst)-back); keep-- {
				from -= int(e.size[dst[keep-1]])
			}
			e.parts = e.merge(e.parts, run[from:end])
			if keep == base || e.parts[0].token == dst[keep] {
				break
			}
		}
		dst, done = dst[:keep], end
		for _, p := range e.parts {
			dst = append(dst, p.token)
		}
	}
	return dst
}
