package fasttext

import "unicode/utf8"

const (
	fnvOffset     = 2166136261
	fnvPrime      = 16777619
	wordNgramBase = 116049371
)

// step is FNV-1a as fastText has it, with the byte sign-extended.
func step(h uint32, b byte) uint32 { return (h ^ uint32(int8(b))) * fnvPrime }

// Hash is the hash of words and character n-grams.
func Hash(s string) uint32 {
	h := uint32(fnvOffset)
	for i := range len(s) {
		h = step(h, s[i])
	}
	return h
}

// subwords appends the hashes of the character n-grams that start in
// w[from:to], where w is "<word>". A bracket on its own is none.
func (x *Index) subwords(hashes []uint32, w []byte, from, to int) []uint32 {
	minN, maxN := x.minN, x.maxN
	for start := from; start < to; start++ {
		if !utf8.RuneStart(w[start]) {
			continue
		}
		h, n := step(fnvOffset, w[start]), 1 // n counts the characters begun
		shortest := minN
		if start == 0 {
			shortest = max(minN, 2)
		}
		i := start + 1
		for ; i < len(w); i++ {
			if utf8.RuneStart(w[i]) {
				if n == maxN {
					break
				}
				if n >= shortest {
					hashes = append(hashes, h)
				}
				n++
			}
			h = step(h, w[i])
		}
		if n >= shortest {
			hashes = append(hashes, h)
		}
	}
	return hashes
}
