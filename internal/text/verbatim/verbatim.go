// Package verbatim finds, from a text alone, the parts that must stay byte for
// byte: code, formulas and the rows of tables.
//
// A mark that is never closed, or that follows a backslash, is ordinary text.
// Everything here takes time in proportion to the text.
package verbatim

import "strings"

// Kind says what a span holds.
type Kind uint8

const (
	// Code is a fenced block, from the start of its first line to the end of
	// its last, without that line's ending.
	Code Kind = iota + 1
	// InlineCode stands between equal runs of backticks on one line.
	InlineCode
	// Formula is TeX, with its delimiters.
	Formula
)

// A Span is text[Start:End].
type Span struct {
	Start, End int
	Kind       Kind
}

// Find returns the code and formulas of text in order. They do not overlap.
// It allocates nothing for a text that has none.
func Find(text string) []Span {
	var spans []Span
	from := 0
	for _, block := range fencedBlocks(text) {
		spans = appendInline(spans, text[:block.Start], from)
		spans = append(spans, block)
		from = block.End
	}
	return appendInline(spans, text, from)
}

// appendInline appends the formulas and inline code of text[from:], which
// holds no fenced block.
func appendInline(spans []Span, text string, from int) []Span {
	s := scanner{text: text, dollar: -1, backslash: -1, backtick: -1}
	for at := s.nextMark(from); at < len(text); at = s.nextMark(at) {
		end, kind := s.spanAt(at)
		if kind != 0 {
			spans = append(spans, Span{at, end, kind})
		}
		at = end
	}
	return spans
}

// A scanner walks the marks that may open a span. It remembers what its
// searches have found, so that no stretch of text is searched again and again.
type scanner struct {
	text string

	dollar, backslash, backtick int // the next of each, or len(text)

	// unclosed holds the \begin commands that are known to have no \end, in order.
	unclosed []environment
}

// nextMark returns the offset of the first mark at or after from, or len(text).
func (s *scanner) nextMark(from int) int {
	if s.dollar < from {
		s.dollar = indexFrom(s.text, from, '$')
	}
	if s.backslash < from {
		s.backslash = indexFrom(s.text, from, '\\')
	}
	if s.backtick < from {
		s.backtick = indexFrom(s.text, from, '`')
	}
	return min(s.dollar, s.backslash, s.backtick)
}

// spanAt returns the end and kind of the span that the mark at text[at] opens.
// If it opens none, kind is 0 and end is where the text goes on.
func (s *scanner) spanAt(at int) (end int, kind Kind) {
	var found bool
	switch s.text[at] {
	case '`':
		end, found = inlineCode(s.text, at)
		kind = InlineCode
	case '$':
		end, found = dollarFormula(s.text, at)
		kind = Formula
	default:
		end, found = s.backslashFormula(at)
		kind = Formula
	}
	if !found {
		return end, 0
	}
	return end, kind
}

// indexFrom returns the offset of the first b at or after from, or len(text).
func indexFrom(text string, from int, b byte) int {
	if i := strings.IndexByte(text[from:], b); i >= 0 {
		return from + i
	}
	return len(text)
}

// runEnd returns the end of the run of equal bytes that starts at text[at].
func runEnd(text string, at int) int {
	end := at + 1
	for end < len(text) && text[end] == text[at] {
		end++
	}
	return end
}

// byteAt returns 0 outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func isLetter(b byte) bool { return b|0x20-'a' < 26 }
func isDigit(b byte) bool  { return b-'0' < 10 }
func isSpace(b byte) bool  { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }
