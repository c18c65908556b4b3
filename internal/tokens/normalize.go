package tokens

import (
	"slices"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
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
	last   byte     // of normal
	class  class
	blank  bool // separates words
	accent bool // deleted, but belongs to the character before it

	alone, spaced charTokens // of normal, without and with a space before it
}

// appendTo appends the character's normal form to dst.
func (c *char) appendTo(dst []byte) []byte {
	n := len(dst)
	dst = slices.Grow(dst, len(c.normal))[:n+len(c.normal)]
	*(*[8]byte)(dst[n:]) = [8]byte(c.normal[:])
	*(*[4]byte)(dst[n+8:]) = [4]byte(c.normal[8:])
	return dst[:n+int(c.size)]
}

func (c *char) tokens(spaced bool) *charTokens {
	if spaced {
		return &c.spaced
	}
	return &c.alone
}

// charTokens are one character's tokens, and their number in the last place.
type charTokens [16]uint16

func (t *charTokens) appendTo(dst []uint16) []uint16 {
	n := len(dst)
	dst = slices.Grow(dst, len(t))[:n+len(t)]
	// In parts that the compiler copies without a call.
	*(*[8]uint16)(dst[n:]) = [8]uint16(t[:])
	*(*[8]uint16)(dst[n+8:]) = [8]uint16(t[8:])
	return dst[:n+int(t[len(t)-1])]
}

func tokensOf(merger *bpe.Merger[uint16], normal []byte) (t charTokens) {
	t[len(t)-1] = uint16(len(merger.AppendPiece(t[:0], normal)))
	return t
}

// A page describes 256 characters. Pages are built as texts need them.
type page [256]char

// pages stop after the third plane, past which there is next to no text.
var pages [3 << 8]atomic.Pointer[page]

// firstPage holds ASCII, for loops that look it up directly.
var firstPage = sync.OnceValue(func() *page { return buildPage(0) })

func buildPage(r rune) *page {
	p := new(page)
	merger := bpe.NewMerger[uint16](bpe.GPT2())
	for i := range p {
		p[i] = describe(merger, r&^0xff|rune(i))
	}
	pages[r>>8].Store(p)
	return p
}

func describe(merger *bpe.Merger[uint16], r rune) (c char) {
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
	if !c.accent {
		c.last = c.normal[c.size-1]
		spaced := c.appendTo([]byte{' '})
		c.alone = tokensOf(merger, spaced[1:])
		c.spaced = tokensOf(merger, spaced)
	}
	return c
}

// firstChar describes the first character of text and returns its length.
func firstChar(text []byte) (*char, int) {
	r, n := utf8.DecodeRune(text)
	if int(r>>8) >= len(pages) {
		c := describe(bpe.NewMerger[uint16](bpe.GPT2()), r)
		return &c, n
	}
	p := pages[r>>8].Load()
	if p == nil {
		p = buildPage(r)
	}
	return &p[uint8(r)], n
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
	ascii, gap := firstPage(), true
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
			dst = append(dst, ' ')
			gap = false
		}
		dst = c.appendTo(dst)
	}
	return dst
}
