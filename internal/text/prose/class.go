// Package prose splits text into the lines, words and marks that the rules
// count. It needs no dictionary and treats every language alike.
package prose

import (
	"sync"
	"unicode"
	"unicode/utf8"
)

// class is what the splitters know of a character. Zero is a punctuation mark,
// a symbol or an invalid byte.
type class uint8

const (
	space class = 1 << iota
	letter
	digit
	upper
	combining // belongs to the character before it

	// The top three bits name a script that is written without spaces.
	han      class = 1 << scriptShift
	hiragana class = 2 << scriptShift
	katakana class = 3 << scriptShift
	abugida  class = 4 << scriptShift // Thai and its neighbours
	unspaced class = 7 << scriptShift

	scriptShift = 5

	inWord = letter | digit | combining
)

// wordLetters is where a run of an unspaced script is cut: near the length of
// a real word, so that limits on words mean the same with and without spaces.
var wordLetters = [8]int{
	han >> scriptShift:      2,
	hiragana >> scriptShift: 3,
	katakana >> scriptShift: 8,
	abugida >> scriptShift:  4,
}

// definitions gives each character the class of the last row that holds it.
var definitions = [...]struct {
	table *unicode.RangeTable
	class class
}{
	{unicode.L, letter},
	{unicode.Lu, letter | upper},
	{unicode.Han, letter | han},
	{unicode.Hiragana, letter | hiragana},
	{unicode.Katakana, letter | katakana},
	{unicode.Thai, letter | abugida},
	{unicode.Lao, letter | abugida},
	{unicode.Khmer, letter | abugida},
	{unicode.Myanmar, letter | abugida},
	{unicode.P, 0},
	{unicode.S, 0},
	{unicode.Nd, digit},
	{unicode.No, digit},
	{unicode.M, combining},
	{unicode.Cf, combining}, // soft hyphens, joiners, direction marks
	{&longVowels, combining},
	{unicode.White_Space, space},
	{&wordDividers, space},
}

// longVowels lengthen the kana before them.
var longVowels = unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x30fc, Hi: 0x30fc, Stride: 1},
	{Lo: 0xff70, Hi: 0xff70, Stride: 1},
	{Lo: 0xff9e, Hi: 0xff9f, Stride: 1},
}}

// wordDividers do the work of a space: the Tibetan and Ethiopic dividers, the
// zero-width space and the byte order mark.
var wordDividers = unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0f0b, Hi: 0x0f0c, Stride: 1},
	{Lo: 0x1361, Hi: 0x1361, Stride: 1},
	{Lo: 0x200b, Hi: 0x200b, Stride: 1},
	{Lo: 0xfeff, Hi: 0xfeff, Stride: 1},
}}

// classTable holds the classes of Unicode's first two planes, emoji included.
type classTable [1 << 17]class

var classes = sync.OnceValue(func() *classTable {
	t := new(classTable)
	fill := func(lo, hi, stride uint32, c class) {
		for r := lo; r <= hi && r < uint32(len(t)); r += stride {
			t[r] = c
		}
	}
	for _, d := range definitions {
		for _, r := range d.table.R16 {
			fill(uint32(r.Lo), uint32(r.Hi), uint32(r.Stride), d.class)
		}
		for _, r := range d.table.R32 {
			fill(r.Lo, r.Hi, r.Stride, d.class)
		}
	}
	return t
})

func (t *classTable) of(r rune) class {
	if uint32(r) < uint32(len(t)) {
		return t[r]
	}
	return lookUp(r)
}

func lookUp(r rune) (c class) {
	for i := range definitions {
		if unicode.Is(definitions[i].table, r) {
			c = definitions[i].class
		}
	}
	return c
}

// at returns the class and size of the character that starts at text[i].
func (t *classTable) at(text string, i int) (class, int) {
	r, size := utf8.DecodeRuneInString(text[i:])
	return t.of(r), size
}

// IsSpace reports whether r separates words.
func IsSpace(r rune) bool { return classes().of(r) == space }

// InWord reports whether r is a letter, a digit or a mark that combines with one.
func InWord(r rune) bool {
	if uint32(r) < utf8.RuneSelf {
		return uint32(r|0x20-'a') < 26 || uint32(r-'0') < 10
	}
	return classes().of(r)&inWord != 0
}

// Unspaced reports whether r is a letter of a script written without spaces.
func Unspaced(r rune) bool { return classes().of(r)&unspaced != 0 }
