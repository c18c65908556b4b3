package verbatim

import (
	"strings"
	"unicode"
)

// Wordy reports whether s reads as ordinary words, whatever marks stand around
// it. Of what its spaces divide, at least a third must be words, and those must
// outnumber the pieces of code or TeX five to one.
func Wordy(s string) bool {
	fields, words, code := 0, 0, 0
	for field := range strings.FieldsSeq(s) {
		bare := strings.TrimFunc(field, wrapsWord)
		switch {
		case bare == "" || bare == "//":
			continue
		case isCode(bare):
			code++
		case len(bare) >= 3 && !strings.ContainsFunc(bare, unicode.IsDigit):
			words++
		}
		fields++
	}
	return words > 0 && 3*words >= fields && words >= 5*code
}

// wrapsWord reports whether r may stand at an end of a word in prose, or is a
// mark that opens a span.
func wrapsWord(r rune) bool {
	switch r {
	case '`', '~', '$', '|', '"', '\'', '(', ')', '.', ',', ':', '!', '?', '#', '*', ';':
		return true
	}
	return false
}

// isCode reports whether field has an operator or a bracket, or is an option, a
// path or part of a drawing.
func isCode(field string) bool {
	for i := range len(field) {
		switch field[i] {
		case '{', '}', '[', ']', '(', '<', '>', '=', ';', '_', '^', '\\':
			return true
		}
	}
	return len(field) > 1 && (field[0] == '-' || field[0] == '/' || strings.Contains(field, "--"))
}
