package tokens

import (
	"iter"
	"slices"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A class is what GPT-2's splitting pattern sees in a character.
type class uint8

const (
	other class = iota
	letter
	number
	space
)

// A char says all that this package needs to know about one character.
type char struct {
	normal [12]byte // what it normalises to; nothing, if it is deleted or blank
	size   uint8    // of normal
	class  class
	blank  bool // separates words
	accent bool // deleted, but belongs to the character before it
}

// A page describes 256 characters. Pages are built as texts need them.
type page [256]char

var pages [(unicode.MaxRune + 1) / len(page{})]atomic.Pointer[page]

func pageOf(r rune) *page {
	if p := pages[r>>8].Load(); p != nil {
		return p
	}
	return buildPage(r)
}

func buildPage(r rune) *page {
	p := new(page)
	for i := range p {
		p[i] = describe(r&^0xff | rune(i))
	}
	pages[r>>8].Store(p)
	return p
}

func describe(r rune) (c char) {
	switch {
	case unicode.IsLetter(r):
		c.class = letter
	case unicode.IsNumber(r):
		c.class = number
	case unicode.IsSpace(r):
		c.class = space
	}
	c.blank = c.class == space || unicode.IsControl(r)
	if c.blank || unicode.IsPunct(r) {
		return c
	}
	if r == 'ς' {
		r = 'σ' // as its capital does
	}
	for _, part := range norm.NFD.String(string(unicode.ToLower(r))) {
		if !unicode.Is(unicode.Mn, part) {
			c.size += uint8(utf8.EncodeRune(c.normal[c.size:], part))
		}
	}
	c.accent = c.size == 0
	return c
}

// firstChar describes the first character of text and returns its length.
func firstChar(text []byte) (*char, int) {
	r, n := utf8.DecodeRune(text)
	return &pageOf(r)[uint8(r)], n
}

// asciiPunctuation is 1 for each ASCII character that normalising deletes.
var asciiPunctuation = func() (table [256]uint8) {
	for r := range rune(utf8.RuneSelf) {
		if unicode.IsPunct(r) {
			table[r] = 1
		}
	}
	return table
}()

// normalize appends the normalised text to dst.
func normalize(dst, text []byte) []byte {
	ascii, gap := pageOf(0), true
	for i := 0; i < len(text); {
		c, n := &ascii[text[i]], 1
		if text[i] >= utf8.RuneSelf {
			c, n = firstChar(text[i:])
		}
		i += n
		if c.size == 0 {
			gap = gap || c.blank
			continue
		}
		if gap {
			dst, gap = append(dst, ' '), false
		}
		dst = slices.Grow(dst, len(c.normal))
		*(*[len(c.normal)]byte)(dst[len(dst):cap(dst)]) = c.normal
		dst = dst[:len(dst)+int(c.size)]
	}
	return dst
}

const stretchBytes = 256

// stretches cuts text between words into short stretches, each with its
// offset. Their tokens, end to end, are those of the text.
func stretches(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for start := 0; start < len(text); {
			end := wordEnd(text, start+stretchBytes)
			if !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}
