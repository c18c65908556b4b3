package prose

import "unsafe"

// These helpers look at eight bytes at once. A mask has the top bit of each
// matching byte set.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// load returns the eight bytes at text[i], the first in the lowest place.
func load(text string, i int) uint64 {
	b := text[i : i+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// between masks the ASCII bytes of w from lo to hi.
func between(w, lo, hi uint64) uint64 {
	low := w &^ highBits
	return (low + (0x80-lo)*lowBits) &^ (low + (0x7f-hi)*lowBits) &^ w & highBits
}

func asciiLetters(w uint64) uint64 { return between(w|0x20*lowBits, 'a', 'z') }

const blockSize = 64

// A block describes 64 bytes of text, the first in each field's lowest bit.
type block struct {
	letters, capitals, digits, spaces uint64
	joiners, dots                     uint64 // joiners may stand inside a word
	others                            uint64 // not ASCII
}

// classify describes the start of text, padded with zeros if it is short.
func (b *block) classify(text string) {
	if len(text) >= blockSize {
		classify(b, text)
		return
	}
	var padded [blockSize]byte
	copy(padded[:], text)
	classify(b, unsafe.String(&padded[0], blockSize)) // string() would allocate for each line
}

func classifyPortably(b *block, text string) {
	*b = block{}
	for i := 0; i < blockSize; i += 8 {
		w := load(text, i)
		gather := func(mask uint64) uint64 { return mask * 0x0002040810204081 >> 56 << i }
		b.letters |= gather(asciiLetters(w))
		b.capitals |= gather(between(w, 'A', 'Z'))
		b.digits |= gather(between(w, '0', '9'))
		b.spaces |= gather(between(w, '\t', '\r') | between(w, ' ', ' '))
		b.joiners |= gather(between(w, '.', '/') | between(w, ',', ',') | between(w, ':', ':') |
			between(w, '\'', '\'') | between(w, '@', '@') | between(w, '_', '_'))
		b.dots |= gather(between(w, '.', '.'))
		b.others |= gather(w & highBits)
	}
}

// below returns the bits under the lowest that is set in mask.
func below(mask uint64) uint64 { return (mask - 1) &^ mask }
