package decontam

import (
	"unicode"
	"unicode/utf8"
)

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
