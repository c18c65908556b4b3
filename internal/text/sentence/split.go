// Package sentence divides text into sentences by rule, in any script, and
// cuts whole ones out of it.
//
// Where a full stop may belong to an abbreviation, an initial or a number, it
// ends no sentence: two sentences taken for one are still whole, and one taken
// for two is not.
package sentence

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// isCloser reports whether r may follow a sentence's final mark, and belong to that sentence.
func isCloser(r rune) bool {
	switch r {
	case '"', '\'', ')', ']', '*', '_', '”', '’', '»', '›', '」', '』', '）', '】', '》', '〉':
		return true
	}
	return false
}

// isTerminal reports whether r is a mark that can end a sentence.
func isTerminal(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '.' || r == '!' || r == '?'
	}
	switch r {
	case '…', '\u037e', '།', '។', '៕': // Greek, Tibetan and Khmer
		return true
	}
	return !prose.InWord(r) && unicode.Is(unicode.Sentence_Terminal, r)
}

// Ends reports whether s ends as a sentence does.
func Ends(s string) bool {
	s = prose.Trim(s)
	last, size := utf8.DecodeLastRuneInString(s)
	for size > 0 && isCloser(last) {
		s = s[:len(s)-size]
		last, size = utf8.DecodeLastRuneInString(s)
	}
	return isTerminal(last)
}

// HasEnd reports whether a sentence ends in s, or with it.
func HasEnd(s string) bool {
	if Ends(s) {
		return true
	}
	end := splitter{text: s}.end(0, len(s))
	return end < len(s)
}

// StartsLower reports whether s starts with a lower-case letter, as the rest of
// a sentence does.
func StartsLower(s string) bool {
	first, _ := utf8.DecodeRuneInString(prose.Trim(s))
	return unicode.IsLower(first)
}

// A splitter finds the ends of sentences in a text.
type splitter struct {
	text  string
	spans []verbatim.Span // in which no sentence ends
	// eager ends a sentence wherever the only doubt is over what follows, or
	// over an open bracket.
	eager bool
}

// end returns the end of the sentence that starts at text[start], or limit.
func (s splitter) end(start, limit int) int {
	text, spans := s.text[:limit], spansFrom(s.spans, start)
	brackets := 0
	for i := start; i < limit; {
		if len(spans) > 0 && i >= spans[0].Start {
			i = max(i, spans[0].End)
			spans = spans[1:]
			continue
		}
		if b := text[i]; b == ' ' || b > '?' && b < utf8.RuneSelf {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == '(':
			brackets++
		case r == ')':
			brackets = max(brackets-1, 0)
		case isTerminal(r) || r == ';' && endsInGreek(text[start:i]):
			end := endOfMarks(text, i+size)
			brackets = max(brackets-strings.Count(text[i:end], ")"), 0)
			if (brackets == 0 || s.eager) && s.breaksAt(text[start:i], text[i:end], text[end:]) {
				return end
			}
			size = end - i
		}
		i += size
	}
	return limit
}

func endsInGreek(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(s)
	return last >= utf8.RuneSelf && unicode.Is(unicode.Greek, last)
}

// endOfMarks returns the end of the final marks, closing quotes and footnote
// numbers that start at text[i].
func endOfMarks(text string, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch rest := text[i+size:]; {
		case isTerminal(r) || isCloser(r):
			i += size
		case r == '“' && strings.HasPrefix(rest, " "): // German closes with it
			i += size
		case (r == ' ' || r == '\u00a0' || r == '\u202f') && strings.HasPrefix(rest, "» "): // and French after a space
			i += size
		case (r == '[' || r == '^') && rest != strings.TrimLeft(rest, digits):
			i = len(text) - len(strings.TrimLeft(rest, digits))
		default:
			return i
		}
	}
	return i
}

const digits = "0123456789"

// breaksAt reports whether marks end the sentence that starts with before.
func (s splitter) breaksAt(before, marks, after string) bool {
	mark, size := utf8.DecodeRuneInString(marks)
	trimmed := strings.TrimLeftFunc(after, prose.IsSpace)
	next, _ := utf8.DecodeRuneInString(trimmed)
	spaced := len(trimmed) < len(after)
	closed := strings.ContainsAny(marks[size:], "\"”’»」』)")

	if !strings.ContainsFunc(tail(before), prose.InWord) || strings.ContainsRune(",;:，、", next) {
		return false
	}
	if mark >= utf8.RuneSelf && mark != '…' {
		// Such marks need no space. Japanese goes on after a quotation, as in 「…。」と.
		isDecimal := mark == '．' && unicode.IsDigit(next)
		goesOn := closed && unicode.Is(unicode.Hiragana, next)
		return !isDecimal && !goesOn
	}
	if !spaced && (!prose.Unspaced(next) || mark == '…') {
		return false
	}
	word := lastWord(before)
	if (word == "etc" || isInitial(word)) && opensSentence(trimmed) {
		return true
	}
	if mark == '.' && isAbbreviation(word) {
		return false
	}
	if s.eager {
		return true
	}
	switch {
	case unicode.IsLower(next):
		// Some write without capitals.
		return StartsLower(before) && len(word) > 2 && !strings.HasPrefix(marks, "..") && mark != '…'
	case mark != '.':
		return !closed // “Why?” John asked.
	case closed:
		return true
	case unicode.IsDigit(next) && prose.Chars(word) <= 4: // No. 5
		return false
	}
	return !isInitial(word) && !isOrdinal(before, word, trimmed)
}

// tail returns as much of the end of s as the rules look at.
func tail(s string) string { return s[max(len(s)-64, 0):] }

// lastWord returns the letters, digits and dots that s ends in.
func lastWord(s string) string {
	s = tail(s)
	return s[len(strings.TrimRightFunc(s, func(r rune) bool { return r == '.' || prose.InWord(r) })):]
}

func isInitial(word string) bool {
	r, size := utf8.DecodeRuneInString(word)
	return size == len(word) && unicode.IsLetter(r) && !prose.Unspaced(r) && !unicode.Is(unicode.Hangul, r)
}
