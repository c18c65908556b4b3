// Package tokens turns text into the normalised GPT-2 tokens that both kinds
// of deduplication compare.
//
// Normalising deletes punctuation (Unicode category P), lowers the case,
// decomposes (NFD), deletes accents (category Mn), and puts exactly one space
// before every word, so that a word has the same tokens wherever it stands.
// Control characters count as white space, a final sigma as a sigma, and a
// byte that is not UTF-8 as U+FFFD.
//
// All functions are safe for concurrent use. The vocabulary loads on first
// use, and each goroutine that is inside a call borrows a cache of 10 MiB. Up
// to two caches a core are kept for later calls.
package tokens

import (
	"bytes"
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

// Vocabulary is the number of distinct tokens; every token is below it.
const Vocabulary = bpe.GPT2Tokens

// Append appends the tokens of the normalised text to dst. It may write to
// all of dst's spare capacity.
func Append(dst []uint16, text string) []uint16 {
	e := encoders.Get()
	defer e.release()
	return e.appendText(dst, bpe.View(text))
}

// Words appends a 64-bit hash of each word of the normalised text to dst.
func Words(dst []uint64, text string) []uint64 {
	var buf [2 * stretchBytes]byte
	normal := buf[:0]
	for _, stretch := range Stretches(text) {
		normal = normalize(normal[:0], bpe.View(stretch))
		for rest := normal; len(rest) > 0; {
			end := 1 + bytes.IndexByte(rest[1:], ' ')
			if end == 0 {
				end = len(rest)
			}
			dst = append(dst, xxh3.Hash(rest[1:end]))
			rest = rest[end:]
		}
	}
	return dst
}

const stretchBytes = 128

// Stretches cuts text between words into short stretches, each with its
// offset. Their tokens, end to end, are those of the text.
func Stretches(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(text); {
			end := wordEnd(bpe.View(text), start+stretchBytes)
			if !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}
