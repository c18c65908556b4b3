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
// use, and each goroutine that is inside a call borrows a cache of 3 MiB.
package tokens

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Vocabulary is the number of distinct tokens; every token is below it.
const Vocabulary = 50256

// Append appends the tokens of the normalised text to dst. It may write to
// all of dst's spare capacity.
func Append(dst []uint16, text string) []uint16 {
	e := wordEncoders.Get().(*encoder)
	defer e.release(&wordEncoders)
	return e.appendText(dst, view(text))
}

// Words appends a 64-bit hash of each word of the normalised text to dst.
func Words(dst []uint64, text string) []uint64 {
	var buf [2 * stretchBytes]byte
	normal := buf[:0]
	for _, stretch := range stretches(view(text)) {
		normal = normalize(normal[:0], stretch)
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

// view gives the bytes of s, which must not be changed, without a copy.
func view(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

const (
	// block is how many bytes one mask of word edges covers.
	block = 64
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// appendText splits text at ASCII white space and encodes word by word. Word
// edges come from a bit mask, since a branch on each byte would be
// mispredicted once a word.
func (e *encoder) appendText(dst []uint16, text []byte) []uint16 {
	for len(text) > 0 {
		window, read := text, 0
		if len(text) < block+shortKey {
			// Zeros are white space, so padding adds no word.
			e.tail = [len(e.tail)]byte{}
			copy(e.tail[:], text)
			window = e.tail[:]
		}
		dst, read = e.appendBlock(dst, (*[block + shortKey]byte)(window))
		if read == 0 {
			read = wordEnd(text, block)
			dst = e.appendWord(dst, text[:read])
		}
		text = text[min(read, len(text)):]
	}
	return dst
}

// appendBlock encodes the words that end within the first block bytes of
// window, and returns how many bytes it has dealt with.
func (e *encoder) appendBlock(dst []uint16, window *[block + shortKey]byte) ([]uint16, int) {
	var inWord uint64
	for i := 0; i < block; i += 8 {
		x := binary.LittleEndian.Uint64(window[i:])
		above := (x&^highs + (0x7f-' ')*ones | x) & highs
		inWord = inWord>>8 | above*0x02040810204081&(0xff<<56)
	}
	starts, ends := inWord&^(inWord<<1), inWord<<1&^inWord
	for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
		start, end := bits.TrailingZeros64(starts)%block, bits.TrailingZeros64(ends)%block
		// "Word," and "word" have the same tokens, so they share a cache entry.
		n := end - start - int(asciiPunctuation[window[(end-1)&(block-1)]])
		if uint(n) <= shortKey && cap(dst)-len(dst) >= len(shortValue{}) {
			k := keyOf((*[shortKey]byte)(window[start:]), n)
			k.lo, k.hi = lowerASCII(k.lo), lowerASCII(k.hi)
			if hit := &e.short[k.set()][0]; hit.key == k {
				dst = hit.value.appendTo(dst)
			} else {
				dst = e.appendShort(dst, k, window[start:start+n], (*encoder).encodeWord)
			}
			continue
		}
		dst = e.appendWord(dst, window[start:start+n])
	}
	return dst, bits.TrailingZeros64(starts)
}

// lowerASCII lowers the case of the ASCII letters among eight bytes.
func lowerASCII(x uint64) uint64 {
	low := x &^ highs
	upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ x & highs
	return x | upper>>2
}

// wordEnd returns the offset of the first ASCII white space at or after from.
func wordEnd(text []byte, from int) int {
	from = min(from, len(text))
	if n := slices.IndexFunc(text[from:], func(c byte) bool { return c <= ' ' }); n >= 0 {
		return from + n
	}
	return len(text)
}

// appendWord appends the tokens of a run of bytes without ASCII white space.
func (e *encoder) appendWord(dst []uint16, word []byte) []uint16 {
	return e.appendCached(dst, word, (*encoder).encodeWord)
}

// encodeWord is appendWord without the cache.
func (e *encoder) encodeWord(dst []uint16, word []byte) []uint16 {
	e.normal = normalize(e.normal[:0], word)
	for rest := e.normal; len(rest) > 0; {
		n := pieceLen(rest)
		dst = e.encodePiece(dst, rest[:n])
		rest = rest[n:]
	}
	return dst
}
