package verbatim

import (
	"strings"
	"unicode"
)

// Wordy reports whether s reads as ordinary words, whatever marks stand around
// it. Of what its spaces divide, at least a third must be words, and those must
// outnumber the signs of code or TeX five to one.
func Wordy(s string) bool {
	fields, words, code := 0, 0, indentChanges(s)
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

// indentChanges counts the lines that are indented otherwise than the one before,
// those of the fences aside.
func indentChanges(s string) int {
	changes, previous := 0, -1
	for line := range strings.Lines(s) {
		indent := skipBlanks(line, 0)
		if strings.Trim(line[indent:], "`~$\r\n") == "" {
			continue
		}
		if previous >= 0 && indent != previous {
			changes++
		}
		previous = indent
	}
	return changes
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
// path, a name such as eth0 or part of a drawing.
func isCode(field string) bool {
	for i := range len(field) {
		switch field[i] {
		case '{', '}', '[', ']', '(', '<', '>', '=', ';', '_', '^', '\\':
			return true
		}
	}
	if first := field[0]; 'a' <= first && first <= 'z' && isDigit(field[len(field)-1]) {
		return true
	}
	return len(field) > 1 && (field[0] == '-' || field[0] == '/' || strings.Contains(field, "--"))
}
