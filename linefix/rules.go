package linefix

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

type rule uint8

const (
	unflagged rule = iota
	uppercase
	numerals
	counter
	oneWord
	pattern
)

var ruleNames = [...]string{uppercase: "uppercase", numerals: "numerals", counter: "counter", oneWord: "one_word", pattern: "pattern"}

// rules are a config's corrections for one language.
type rules struct {
	*Config
	patterns Patterns
}

func (c *Config) rules(label string) *rules {
	patterns, _ := langtag.Find(c.Languages, label)
	return &rules{c, patterns}
}

// A fate is what becomes of one line.
type fate struct {
	verbatim.Line
	verdict
}

// A verdict is what the rules make of a line taken alone.
type verdict struct {
	rule  rule   // that flags it
	after string // what stays of it
	words int
}

// fates returns the fate of each line of text that is not blank.
func (r *rules) fates(text string) []fate {
	fates := make([]fate, 0, min(strings.Count(text, "\n"), len(text)/32)+1)
	if r.KeepMeaning {
		return r.appendFatesInContext(fates, text)
	}
	for line := range prose.Lines(text) {
		fates = append(fates, fate{verbatim.Line{Line: line}, r.judge(line.Text)})
	}
	return fates
}

// judge applies the paper's rules to a line.
func (r *rules) judge(line string) verdict {
	s := prose.Trim(line)
	words, capitals := prose.Count(s)
	short := words <= r.MaxPatternWords
	switch {
	case mainlyUppercase(s, capitals, r.MaxUppercase):
		return verdict{uppercase, "", words}
	case r.RemoveNumerals && words > 0 && !strings.ContainsFunc(s, endsNumerals):
		return verdict{numerals, "", words}
	case short && r.patterns.isCounter(s):
		return verdict{counter, "", words}
	case r.RemoveOneWord && words <= 1:
		return verdict{oneWord, "", words}
	case !short:
		return verdict{unflagged, line, words}
	}
	rest := r.patterns.cut(s)
	switch {
	case len(rest) == len(s):
		return verdict{unflagged, line, words}
	case !strings.ContainsFunc(rest, unicode.IsLetter):
		return verdict{pattern, "", words}
	}
	return verdict{pattern, prose.Trim(rest), words}
}

func mainlyUppercase(s string, capitals int, limit float64) bool {
	// Even if all its characters had four bytes, most lines could not be.
	if float64(capitals*utf8.UTFMax) <= limit*float64(len(s)) {
		return false
	}
	return float64(capitals)/float64(prose.Chars(s)) > limit
}

func endsNumerals(r rune) bool {
	return !unicode.IsNumber(r) && !prose.IsSpace(r) && !unicode.IsPunct(r) && r != '|' && r != '+'
}
