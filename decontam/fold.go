package decontam

// Folding reduces a text to its letters and digits, without case or accents, in
// bytes that each carry about as much as a Latin letter does. So one measure of
// length serves all scripts, and none needs to be cut into words. This package
// calls those bytes letters.
//
// An ASCII letter or digit is itself, and a letter of another alphabet is one
// byte above ASCII. Kana become two bytes, Chinese characters three, and Hangul
// syllables their two or three jamo. Different scripts share the upper bytes,
// which is harmless, as matches are dozens of letters long.

import (
	"encoding/binary"
	"slices"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A folding is what one character folds to: up to three letters in the low
// bytes, and their number in the top byte.
type folding uint32

const maxFolding = 3

func (f folding) size() int { return int(f >> 24) }

// with returns f with one more letter, if there is room.
func (f folding) with(letter byte) folding {
	if f.size() == maxFolding {
		return f
	}
	return f + folding(letter)<<(8*f.size()) + 1<<24
}

// foldings has a page for every 256 characters, built when a text needs it.
var foldings [(unicode.MaxRune + 1) / 256]atomic.Pointer[[256]folding]

var asciiFoldings = buildPage(0)

func buildPage(number rune) *[256]folding {
	page := new([256]folding)
	for i := range page {
		page[i] = computeFolding(number<<8 | rune(i))
	}
	foldings[number].Store(page)
	return page
}

func foldingOf(r rune) folding {
	page := foldings[r>>8].Load()
	if page == nil {
		page = buildPage(r >> 8)
	}
	return page[uint8(r)]
}

func computeFolding(char rune) (f folding) {
	for _, r := range cases.Fold().String(norm.NFKD.String(string(char))) {
		hash := uint32(r) * 0x9e3779b1
		switch {
		case !unicode.In(r, unicode.L, unicode.N, unicode.M) || isOrnament(r):
		case r < utf8.RuneSelf:
			f = f.with(byte(r))
		case r == 'ı': // its capital is I
			f = f.with('i')
		case unicode.Is(unicode.Han, r):
			f = f.with(upper(hash >> 25)).with(upper(hash >> 18)).with(upper(uint32(r)))
		case unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Ethiopic, unicode.Yi):
			f = f.with(upper(hash >> 25)).with(upper(uint32(r)))
		default:
			f = f.with(upper(uint32(r)))
		}
	}
	return f
}

// upper returns the low seven bits of n as a byte above ASCII.
func upper(n uint32) byte { return byte(n) | utf8.RuneSelf }

// isOrnament reports whether writers add or omit r at will: accents, the vowel
// points of Hebrew and Arabic, and apostrophes and dashes that are classed as
// letters. The vowel signs of Indic scripts and Thai are part of the spelling.
func isOrnament(r rune) bool {
	if unicode.IsMark(r) {
		return unicode.In(r, unicode.Inherited, unicode.Hebrew, unicode.Arabic, unicode.Cyrillic)
	}
	return unicode.Is(unicode.Lm, r) && unicode.Is(unicode.Common, r)
}

// appendFolded appends the letters of text to dst.
func appendFolded(dst []byte, text string) []byte {
	const stretch = 4096 // bytes of text for which room is made at once
	for i := 0; i < len(text); {
		end := min(i+stretch, len(text))
		n := len(dst)
		dst = slices.Grow(dst, maxFolding*(end-i)+1)
		room := dst[:cap(dst)]
		for i < end {
			r, width := utf8.DecodeRuneInString(text[i:])
			f := foldingOf(r)
			binary.LittleEndian.PutUint32(room[n:], uint32(f))
			n += f.size()
			i += width
			if r < utf8.RuneSelf && i+16 <= end && text[i] < utf8.RuneSelf { // more than a gap between other scripts' words
				written, read := foldASCII(room[n:], text[i:end])
				n += written
				i += read
			}
		}
		dst = room[:n]
	}
	return dst
}

// foldASCIIPortable folds the ASCII that text starts with into dst, which must be as long as text.
func foldASCIIPortable(dst []byte, text string) (written, read int) {
	for ; read < len(text) && text[read] < utf8.RuneSelf; read++ {
		f := asciiFoldings[text[read]]
		dst[written] = byte(f)
		written += f.size()
	}
	return written, read
}
