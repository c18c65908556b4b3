package verbatim

import (
	"strings"
	"unicode"
)

// Wordy reports whether s reads as words, whatever marks stand around it: at
// least four fifths of what its spaces divide are plain words. Code and TeX
// have too many operators, brackets and numbers for that.
func Wordy(s string) bool {
	words, others := 0, 0
	for field := range strings.FieldsSeq(s) {
		bare := strings.Trim(field, "`~$\"'“”‘’.,!?")
		switch {
		case bare == "":
		case strings.ContainsFunc(bare, isCodeMark):
			others++
		default:
			words++
		}
	}
	return words > 0 && words >= 4*others
}

func isCodeMark(r rune) bool {
	return r < 0x80 && !unicode.IsLetter(r) && r != '\''
}
