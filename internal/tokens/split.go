package tokens

import (
	"encoding/binary"
	"math/bits"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// load fills a batch from fewer than bpe.BatchBytes of text, and returns the
// number of words.
func load(b *bpe.Batch, text []byte) int {
	copy(b.Text[:], text)
	clear(b.Text[len(text):][:64]) // zeros are white space
	return split(b, len(text))
}

// splitPortable lowers the case of a batch's ASCII, and finds its words: what
// lies between ASCII white space, less one last punctuation mark. So "Word,"
// and "word", which have the same tokens, share an entry in the cache.
func splitPortable(b *bpe.Batch, size int) int {
	var starts, ends uint
	var carry uint64 // whether the last block ended inside a word
	for base := 0; base <= size; base += 64 {
		inWord := lowerBlock((*[64]byte)(b.Text[base:]))
		afterWord := inWord<<1 | carry
		for set := inWord &^ afterWord; set != 0; set &= set - 1 {
			b.Words[starts%bpe.BatchBytes].Start = uint16(base + bits.TrailingZeros64(set))
			starts++
		}
		for set := afterWord &^ inWord; set != 0; set &= set - 1 {
			end := base + bits.TrailingZeros64(set)
			b.Words[ends%bpe.BatchBytes].End = uint16(end - int(asciiPunctuation[b.Text[end-1]]))
			ends++
		}
		carry = inWord >> 63
	}
	return int(ends)
}

// lowerBlock lowers the case of the ASCII letters, and returns a bit for each
// byte above the space.
func lowerBlock(block *[64]byte) (inWord uint64) {
	for i := 0; i < len(block)-7; i += 8 {
		x := binary.LittleEndian.Uint64(block[i:])
		low := x &^ highs
		upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ x & highs
		binary.LittleEndian.PutUint64(block[i:], x|upper>>2)
		above := (low + (0x7f-' ')*ones | x) & highs
		inWord = inWord>>8 | above*0x02040810204081&(0xff<<56)
	}
	return inWord
}
