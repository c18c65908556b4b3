package fasttext

import (
	"slices"
	"unicode/utf8"
)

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

// asciiSubwords is subwords over a whole word of two or more ASCII characters,
// for n-grams of 1 or 2 to 4: the common case, without its branches.
func (x *Index) asciiSubwords(hashes []uint32, word string) []uint32 {
	hashes = slices.Grow(hashes, 4*len(word)+4)
	out := hashes[len(hashes):cap(hashes)]
	single := 0 // a single character's hash is overwritten unless it counts
	if x.minN <= 1 {
		single = 1
	}
	n, counts := 0, 0 // "<" alone never does
	a, b, c := byte('<'), word[0], word[1]
	for i := 2; i <= len(word); i++ {
		d := byte('>')
		if i < len(word) {
			d = word[i]
		}
		h1 := step(fnvOffset, a)
		h2 := step(h1, b)
		h3 := step(h2, c)
		out[n] = h1
		n += counts + 3
		longer := out[n-3 : n : n]
		longer[0], longer[1], longer[2] = h2, h3, step(h3, d)
		a, b, c, counts = b, c, d, single
	}
	// What is left is a, b and ">".
	out[n] = step(fnvOffset, a)
	h2 := step(out[n], b)
	n += single
	out[n], out[n+1], out[n+2] = h2, step(h2, c), step(fnvOffset, b)
	out[n+2+single] = step(out[n+2], c)
	return hashes[:len(hashes)+n+3+single]
}
