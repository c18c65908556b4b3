package filters

import (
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
		if trimmed := prose.Trim(line.Text); trimmed != "" {
			sentences += countSentences(trimmed)
		}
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
