package pattern

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/rangetable"
)

// The members of \s and of \S, as they stand between brackets.
const (
	whiteSpace    = `\t-\r \x{85}\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}`
	notWhiteSpace = `\x00-\x08\x0e-\x1f!-\x{84}\x{86}-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}` +
		`\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{10ffff}`
)

// properties are the supported names in \p{...}. A test compares each with
// Hugging Face's engine on every code point.
var properties = strings.Fields(`L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk So Z Zs Zl Zp Cc Cf
	Han Hangul Hiragana Katakana Latin Cyrillic Greek Arabic Hebrew Devanagari Thai Lao Khmer Myanmar`)

// engineUnicode is the version of Unicode that Hugging Face's engine knows.
const engineUnicode = "16.0.0"

// property returns the members of a category or script, as they stand between brackets.
func property(name string) (members string, ok bool) {
	if !slices.Contains(properties, name) {
		return "", false
	}
	table, isCategory := unicode.Categories[name]
	if !isCategory {
		table = unicode.Scripts[name]
	}
	// Unicode 17 moved the pharyngeal fricative from Ll to Lo.
	const moved = 'ʕ'
	switch name {
	case "Ll":
		table = rangetable.Merge(table, rangetable.New(moved))
	case "Lo":
		return Members(table, engineUnicode, moved), true
	}
	return Members(table, engineUnicode), true
}

// Members writes, as they stand between brackets, the characters of a table that
// a version of Unicode had, but for the given ones.
func Members(table *unicode.RangeTable, version string, except ...rune) string {
	assigned := rangetable.Assigned(version)
	var runs [][2]rune
	rangetable.Visit(table, func(r rune) {
		switch last := len(runs) - 1; {
		case !unicode.Is(assigned, r) || slices.Contains(except, r):
		case last >= 0 && runs[last][1] == r-1:
			runs[last][1] = r
		default:
			runs = append(runs, [2]rune{r, r})
		}
	})
	var members strings.Builder
	for _, run := range runs {
		fmt.Fprintf(&members, `\x{%x}-\x{%x}`, run[0], run[1])
	}
	return members.String()
}
