package render

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/internal/reuse"
)

// A styled is text with a style for each of its bytes.
type styled struct {
	text   []byte
	styles []outline.Style
}

func (s styled) slice(from, to int) styled { return styled{s.text[from:to], s.styles[from:to]} }

func (s styled) from(i int) styled { return s.slice(i, len(s.text)) }

// at returns 0 outside the text.
func (s styled) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

func (s *styled) reset() { *s = s.slice(0, 0) }

func (s *styled) add(other styled) {
	s.text = append(s.text, other.text...)
	s.styles = append(s.styles, other.styles...)
}

func (s *styled) addString(text string, style outline.Style) {
	s.text = append(s.text, text...)
	for range len(text) {
		s.styles = append(s.styles, style)
	}
}

// load sets s to line i of page.
func (s *styled) load(page *outline.Page, i int) {
	s.text = append(s.text[:0], page.Text(i)...)
	s.styles = reuse.Zeroed(s.styles, len(s.text))
	for span := range page.Spans(i) {
		for j := span.Start; j < span.End; j++ {
			s.styles[j] = span.Style
		}
	}
}

// runEnd returns the end of the bytes from i on whose styles agree in mask.
func (s styled) runEnd(i int, mask outline.Style) int {
	style := s.styles[i] & mask
	for i < len(s.styles) && s.styles[i]&mask == style {
		i++
	}
	return i
}

// has reports whether any byte has any of the styles.
func (s styled) has(styles outline.Style) bool {
	return slices.ContainsFunc(s.styles, func(style outline.Style) bool { return style&styles != 0 })
}

func (s styled) remove(styles outline.Style) {
	for i := range s.styles {
		s.styles[i] &^= styles
	}
}

// ink returns the part of text[from:to] that has no white space at either end.
func (s styled) ink(from, to int) (start, end int) {
	for from < to && s.text[from] <= ' ' {
		from++
	}
	for to > from && s.text[to-1] <= ' ' {
		to--
	}
	return from, to
}

// before returns the character that ends at i, or a space at the start.
func (s styled) before(i int) rune { return lastRune(s.text[:i]) }

// after returns the character that starts at i, or a space at the end.
func (s styled) after(i int) rune {
	if i == len(s.text) {
		return ' '
	}
	r, _ := utf8.DecodeRune(s.text[i:])
	return r
}

func lastRune(text []byte) rune {
	if len(text) == 0 {
		return ' '
	}
	r, _ := utf8.DecodeLastRune(text)
	return r
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
