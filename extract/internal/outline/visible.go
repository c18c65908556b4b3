package outline

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// visibleRun finds the end of the words, one space apart, that start at i.
// They need no change. It returns their size too.
func visibleRun(text []byte, start int) (end int, size int32) {
	end = start
	for i := start; i < len(text); {
		c := text[i]
		switch {
		case c > ' ' && c < 0x7f:
			n, spaces := plainWords(text[i:])
			i += n
			size += int32(n - spaces)
		case c == ' ' && i == end && i > start:
			i++
			continue
		case c < utf8.RuneSelf:
			return end, size
		case c-0xc3 < 0xe0-0xc3 && i+1 < len(text) && !utf8.RuneStart(text[i+1]):
			i += 2 // a letter of Europe or the Middle East
			size++
		case c-0xe4 < 0xed-0xe4 && i+2 < len(text) && !utf8.RuneStart(text[i+1]) && !utf8.RuneStart(text[i+2]):
			i += 3 // a character of East Asia
			size += wideSize
		default:
			r, width := utf8.DecodeRune(text[i:])
			if !isVisible(r) {
				return end, size
			}
			i += width
			size += runeSize(r)
		}
		end = i
	}
	return end, size
}

// plainWords measures the printable ASCII, with single spaces inside it, that
// text starts with. It reads eight bytes at a time, so it may stop short. The
// first byte is printable.
func plainWords(text []byte) (length, spaces int) {
	const (
		ones = 0x0101010101010101
		high = 0x80 * ones
	)
	var afterSpace uint64
	for length+8 <= cap(text) {
		word := binary.LittleEndian.Uint64(text[length : length+8])
		// The high bit of each byte says what it is. No sum carries into the next byte.
		low := word &^ high
		printable := (low + (0x80-'!')*ones) &^ (low + ones) &^ word & high
		isSpace := ^((low ^ ' '*ones) + 0x7f*ones) &^ word & high
		stops := high&^(printable|isSpace) | isSpace&(isSpace<<8|afterSpace)
		n := min(bits.TrailingZeros64(stops)/8, len(text)-length)
		spaces += bits.OnesCount64(isSpace & (1<<(8*n) - 1))
		length += n
		if n < 8 {
			break
		}
		afterSpace = isSpace >> 56
	}
	if length > 0 && text[length-1] == ' ' {
		return length - 1, spaces - 1
	}
	return max(length, 1), spaces
}

// isVisible reports whether a character outside ASCII belongs in the text.
func isVisible(r rune) bool {
	switch r {
	case '\u00ad', '\u200b', '\ufeff': // soft hyphen, zero-width spaces
		return false
	}
	return r > '\u00a0' && (r < '\u1680' || r > '\u3000' || !unicode.IsSpace(r))
}

const wideSize = 3

func runeSize(r rune) int32 {
	if r >= 0x3040 && r < 0xd7b0 {
		return wideSize
	}
	return 1
}

// measure returns the size of text that is written as it is.
func measure(text []byte) (size int32) {
	for len(text) > 0 {
		r, width := utf8.DecodeRune(text)
		if r > ' ' {
			size += runeSize(r)
		}
		text = text[width:]
	}
	return size
}
