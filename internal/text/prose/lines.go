package prose

import (
	"iter"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// Line is a line of a text that is not blank.
type Line struct {
	Text   string // without its LF or CRLF
	Start  int    // byte offset in the text
	Number int    // from 1, blank lines included
}

// End returns the byte offset at which the line's ending starts.
func (l Line) End() int { return l.Start + len(l.Text) }

// Lines yields the lines of text that hold more than white space.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for start, number := 0, 1; start < len(text); number++ {
			size := strings.IndexByte(text[start:], '\n')
			if size < 0 {
				size = len(text) - start
			}
			line := strings.TrimSuffix(text[start:start+size], "\r")
			if Trim(line) != "" && !yield(Line{line, start, number}) {
				return
			}
			start += size + 1
		}
	}
}

// Trim returns s without the white space at its ends.
func Trim(s string) string {
	if s == "" || isGraphic(s[0]) && isGraphic(s[len(s)-1]) {
		return s
	}
	return strings.TrimFunc(s, IsSpace)
}

// isGraphic reports whether b is a visible ASCII character.
func isGraphic(b byte) bool { return b >= '!' && b <= '~' }

// Chars returns the number of code points in s, which is the number of bytes
// that do not continue one.
func Chars(s string) int {
	chars := len(s)
	i := 0
	for ; i+8 <= len(s); i += 8 {
		w := load(s, i)
		chars -= sum(w &^ (w << 1) & highBits)
	}
	for ; i < len(s); i++ {
		if !utf8.RuneStart(s[i]) {
			chars--
		}
	}
	return chars
}

// sum counts the bytes in a mask.
func sum(mask uint64) int { return int(mask >> 7 * lowBits >> 56) }

// Count returns the number of words and of upper-case letters in s. Unlike
// Scan, it takes for one word all that stands between two spaces, provided that
// holds a letter or digit. Scripts without spaces are cut as Scan cuts them.
func Count(s string) (words, capitals int) {
	t := classes()
	var open uint64 // 1 inside a word that is not counted yet
	for i := 0; i < len(s); {
		if i+8 <= len(s) && load(s, i)&highBits == 0 {
			var b block
			b.classify(s[i:])
			size := min(bits.TrailingZeros64(b.others), len(s)-i)
			plain := uint64(1)<<size - 1
			// A carry from each letter or digit runs on to the next space, or out of the block.
			var ends uint64
			ends, open = bits.Add64(^(b.spaces & plain), (b.letters|b.digits)&plain, open)
			words += bits.OnesCount64(ends & b.spaces & plain)
			capitals += bits.OnesCount64(b.capitals & plain)
			i += size
			continue
		}
		for stop := min(i+8, len(s)); i < stop; {
			r, size := utf8.DecodeRuneInString(s[i:])
			c := t.of(r)
			i += size
			switch {
			case c&unspaced != 0:
				i, _ = t.unspacedWord(s, i, c)
				words += int(open) + 1
				open = 0
			case c&(letter|digit) != 0:
				capitals += int(c & upper / upper)
				open = 1
			case c == space:
				words += int(open)
				open = 0
			}
		}
	}
	return words + int(open), capitals
}
