package bpe

import (
	"encoding/binary"
	"math/bits"
)

// A CutTable holds 1 for each pair of bytes, read as a little-endian number,
// between which one word ends and the next starts.
type CutTable [1 << 16]uint8

// blockBytes is how many places have their cuts in one mask.
const blockBytes = 64

// Fill puts as many of the first words of text into the batch as fit, and returns
// their number. text is not empty.
func (c *CutTable) Fill(b *Batch, text []byte) int {
	size := copy(b.Text[:BatchBytes], text)
	var room [BatchBytes / blockBytes]uint64
	masks := room[:(size+blockBytes-1)/blockBytes]
	for i := range masks {
		masks[i] = c.block((*[blockBytes + 1]byte)(b.Text[i*blockBytes:]))
	}
	// The last byte ends a word only if it ends the text.
	last := uint64(1) << ((size - 1) % blockBytes)
	masks[len(masks)-1] &= last - 1
	if size == len(text) {
		masks[len(masks)-1] |= last
	}
	b.Words[0].Start = 0
	return b.listWords(masks)
}

// block returns a bit for each byte but the last, which is set if a word ends with it.
func (c *CutTable) block(text *[blockBytes + 1]byte) (ends uint64) {
	at := func(i int) uint64 { return uint64(c[binary.LittleEndian.Uint16(text[i:i+2])]) }
	for i := blockBytes - 8; i >= 0; i -= 8 {
		low := at(i) + 2*at(i+1) + 4*(at(i+2)+2*at(i+3))
		high := at(i+4) + 2*at(i+5) + 4*(at(i+6)+2*at(i+7))
		ends = ends<<8 + high<<4 + low
	}
	return ends
}

// listWordsPortable ends a word, and starts the next, after each byte whose bit is set.
func (b *Batch) listWordsPortable(masks []uint64) (words int) {
	for i, ends := range masks {
		for ; ends != 0; ends &= ends - 1 {
			end := uint16(i*blockBytes + 1 + bits.TrailingZeros64(ends))
			b.Words[words].End = end
			words++
			b.Words[words].Start = end
		}
	}
	return words
}

// FirstWord returns the length of text's first word.
func (c *CutTable) FirstWord(text []byte) int {
	end := 1
	for ; end+blockBytes <= len(text); end += blockBytes {
		if ends := c.block((*[blockBytes + 1]byte)(text[end-1:])); ends != 0 {
			return end + bits.TrailingZeros64(ends)
		}
	}
	for end < len(text) && c[binary.LittleEndian.Uint16(text[end-1:])] == 0 {
		end++
	}
	return end
}
