package filters

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
)

// Sentences drops documents that have too few sentences, which it counts as [C4]
// does. C4 applies this rule a second time, after repeated lines are gone.
type Sentences struct {
	Min int `toml:"min" json:"min" comment:"Drop documents with fewer sentences."`
}

// DefaultSentences returns C4's limit.
func DefaultSentences() Sentences { return Sentences{Min: 3} }

// Validate reports a limit that is impossible.
func (s Sentences) Validate() error { return checkAtLeast("min", s.Min, 0) }

// Check returns the reason to drop text, or "" to keep it.
func (s Sentences) Check(text string) string { return reason(s.Measure(text)) }

// Measure returns the reading of the one rule.
func (s Sentences) Measure(text string) []refinedweb.Measure {
	sentences := 0
	for line := range prose.Lines(text) {
		sentences += countSentences(prose.Trim(line.Text))
	}
	return []refinedweb.Measure{atLeast("too_few_sentences", float64(sentences), float64(s.Min))}
}

// Stage returns the filter as the stage "sentences".
func (s Sentences) Stage() refinedweb.Stage {
	const name = "sentences"
	if err := s.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	return textstage.Step(name, fingerprint.Of(s), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		return judge(s.Measure(doc.Text), notes)
	})
}

// countSentences counts the sentences of a line: one, and another wherever a
// word follows the end of one.
func countSentences(line string) int {
	const (
		within = iota
		atMark // after . ? or !, which end a sentence only before a space
		ended
	)
	sentences, state := 1, within
	for i, r := range line {
		switch {
		case state == within && r > '?' && r < utf8.RuneSelf: // most characters
		case r == '?' || r == '!' || (r == '.' && !endsInAbbreviation(line[:i])):
			state = max(state, atMark)
		case r >= utf8.RuneSelf && !prose.InWord(r) && unicode.Is(unicode.Sentence_Terminal, r):
			state = ended
		case state == within:
		case prose.IsSpace(r):
			state = ended
		case prose.InWord(r):
			sentences += oneIf(state == ended && !unicode.IsLower(r))
			state = within
		}
	}
	return sentences
}

// endsInAbbreviation reports whether s ends in an initial or a title, whose
// full stop ends no sentence.
func endsInAbbreviation(s string) bool {
	word := s[len(strings.TrimRightFunc(s, unicode.IsLetter)):]
	switch word {
	case "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "vs":
		return true
	}
	r, size := utf8.DecodeRuneInString(word)
	return size == len(word) && unicode.IsUpper(r)
}
