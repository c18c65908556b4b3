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

var asciiFoldings = foldingPage(0)

func foldingPage(number rune) *[256]folding {
	page := foldings[number].Load()
	if page == nil {
		page = new([256]folding)
		for i := range page {
			page[i] = computeFolding(number<<8 | rune(i))
		}
		foldings[number].Store(page)
	}
	return page
}

func foldingOf(r rune) folding { return foldingPage(r >> 8)[uint8(r)] }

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
	ascii := asciiFoldings
	for i := 0; i < len(text); {
		end := min(i+stretch, len(text))
		n := len(dst)
		dst = slices.Grow(dst, maxFolding*(end-i)+1)
		room := dst[:cap(dst)]
		for i < end {
			if c := text[i]; c < utf8.RuneSelf {
				room[n] = byte(ascii[c])
				n += ascii[c].size()
				i++
				continue
			}
			r, width := utf8.DecodeRuneInString(text[i:])
			f := foldingOf(r)
			binary.LittleEndian.PutUint32(room[n:], uint32(f))
			n += f.size()
			i += width
		}
		dst = room[:n]
	}
	return dst
}

// A sourceMap leads from letters back to the text that they were folded from.
// It is filled only as far as it is asked, since most texts match nothing.
type sourceMap struct {
	text        string
	checkpoints []checkpoint // the i-th is at the character that holds letter i*checkpointEvery
}

// A checkpoint is a character's offset in the text, and its first letter's.
type checkpoint struct{ offset, letter int }

const checkpointEvery = 64

// character returns the bounds in the text of the character that holds a letter.
func (m *sourceMap) character(letter int) (start, end int) {
	for len(m.checkpoints) <= letter/checkpointEvery {
		var last checkpoint
		if n := len(m.checkpoints); n > 0 {
			last = m.checkpoints[n-1]
		}
		m.checkpoints = append(m.checkpoints, m.advance(last, len(m.checkpoints)*checkpointEvery))
	}
	start = m.advance(m.checkpoints[letter/checkpointEvery], letter).offset
	_, width := utf8.DecodeRuneInString(m.text[start:])
	return start, start + width
}

// advance moves on to the character that holds a letter.
func (m *sourceMap) advance(at checkpoint, letter int) checkpoint {
	for at.offset < len(m.text) {
		r, width := utf8.DecodeRuneInString(m.text[at.offset:])
		next := checkpoint{at.offset + width, at.letter + foldingOf(r).size()}
		if next.letter > letter {
			break
		}
		at = next
	}
	return at
}

// isWholeWord reports whether letters start to end-1 neither begin nor end inside a word.
func (m *sourceMap) isWholeWord(start, end int) bool {
	from, _ := m.character(start)
	_, to := m.character(end - 1)
	return !m.splitsWord(from) && !m.splitsWord(to)
}

func (m *sourceMap) splitsWord(offset int) bool {
	before, _ := utf8.DecodeLastRuneInString(m.text[:offset])
	after, _ := utf8.DecodeRuneInString(m.text[offset:])
	return isSpacedLetter(before) && isSpacedLetter(after)
}

// isSpacedLetter reports whether r is a digit, or a letter of a script that
// sets a word apart from the next. Korean joins particles to their nouns.
func isSpacedLetter(r rune) bool {
	return foldingOf(r).size() > 0 && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

// span returns the bounds in the text of letters start to end-1, widened to whole words.
func (m *sourceMap) span(start, end int) (from, to int) {
	const longestWord = 40 // bytes
	from, _ = m.character(start)
	for limit := from - longestWord; from > limit && m.splitsWord(from); {
		_, width := utf8.DecodeLastRuneInString(m.text[:from])
		from -= width
	}
	_, to = m.character(end - 1)
	for limit := to + longestWord; to < limit && m.splitsWord(to); {
		_, width := utf8.DecodeRuneInString(m.text[to:])
		to += width
	}
	return from, to
}
