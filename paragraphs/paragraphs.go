// Package paragraphs removes the lines or paragraphs that occur more than once
// in a corpus, as C4, CCNet and Dolma do.
//
// It compares 84-bit hashes of whole units on disk. Unlike a Bloom filter, it
// needs no guess at the corpus's size, and its result does not depend on which
// worker comes first.
package paragraphs

import (
	"fmt"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A Unit is what is compared and removed. A block of code, or a formula over
// several lines, is never divided.
type Unit string

// The units.
const (
	Line      Unit = "line"
	Paragraph Unit = "paragraph" // lines between blank ones
)

// Keep says how many copies of a repeated unit stay.
type Keep string

// The copies that can stay.
const (
	First Keep = "first" // in input order
	None  Keep = "none"
)

// Match says when two units are the same. White space around each line never counts.
type Match string

// The ways to compare.
const (
	Exact      Match = "exact"
	Caseless   Match = "caseless"   // as C4 compares
	Normalized Match = "normalized" // as CCNet does: without case, accents and punctuation, and with every digit as 0
)

// Config holds the settings of the stage. Start from [Default].
type Config struct {
	Unit        Unit  `toml:"unit" json:"unit" comment:"What is compared: line, or paragraph (lines between blank ones)."`
	Keep        Keep  `toml:"keep" json:"keep" comment:"Which copies of a repeated unit stay: first or none."`
	Match       Match `toml:"match" json:"match" comment:"When units are the same: exact, caseless, or normalized (also without accents and punctuation, and all digits alike)."`
	MinChars    int   `toml:"min_chars" json:"min_chars" comment:"A shorter unit stays, unless all of its document is repeated."`
	KeepMeaning bool  `toml:"keep_meaning" json:"keep_meaning" comment:"Blocks of code, displayed formulas and rows of tables stay, unless all of their document is repeated."`
	AgainstOnly bool  `toml:"against_only" json:"against_only" comment:"Compare only with the protected corpus, and leave the input's own repeats."`
	Annotate    bool  `toml:"annotate" json:"annotate" comment:"Remove nothing; add fields that say what would go."`
}

// Default returns settings that keep the first copy of each line of prose.
func Default() Config { return Config{Unit: Line, Keep: First, Match: Exact, KeepMeaning: true} }

// Validate returns an error that names the first impossible setting.
func (c Config) Validate() error {
	switch {
	case c.Unit != Line && c.Unit != Paragraph:
		return fmt.Errorf("unit is %q; it must be %q or %q", c.Unit, Line, Paragraph)
	case c.Keep != First && c.Keep != None:
		return fmt.Errorf("keep is %q; it must be %q or %q", c.Keep, First, None)
	case c.Match != Exact && c.Match != Caseless && c.Match != Normalized:
		return fmt.Errorf("match is %q; it must be %q, %q or %q", c.Match, Exact, Caseless, Normalized)
	case c.MinChars < 0:
		return fmt.Errorf("min_chars is %d; it must not be negative", c.MinChars)
	}
	return nil
}

const stageName = "paragraphs"

// Stage returns the stage "paragraphs". It sees all its input before it emits
// any, and keeps the order. A document all of whose units are repeats is
// rejected as "all_repeated", or as "protected_all_repeated" if the protected
// corpus has them all.
func (c Config) Stage() refinedweb.Stage {
	if err := c.Validate(); err != nil {
		return refinedweb.Invalid(stageName, err)
	}
	info := refinedweb.Info{
		Name:        stageName,
		Fingerprint: fingerprint.Of(c),
		Index:       fingerprint.Of(map[string]string{"format": "1", "unit": string(c.Unit), "match": string(c.Match)}),
		Columns:     c.columns(),
	}
	if c.Annotate {
		info.Verdict = phase.VerdictOf(duplicateField, "all_repeated")
	}
	return phase.New(info, algorithm{c})
}

// Deduplicate is the stage for texts in memory. A text that the stage would
// reject comes back empty.
func (c Config) Deduplicate(texts []string) ([]string, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	var h hasher
	copies := map[identity]int{}
	for _, text := range texts {
		for _, u := range c.split(nil, text) {
			copies[h.identify(c.Match, text[u.start:u.end], 0)]++
		}
	}
	seen := map[identity]bool{}
	results := make([]string, len(texts))
	for i, text := range texts {
		units := c.split(nil, text)
		for j, u := range units {
			id := h.identify(c.Match, text[u.start:u.end], 0)
			units[j].isRepeat = seen[id] || c.Keep == None && copies[id] > 1
			seen[id] = true
		}
		if !allRepeats(units) {
			results[i] = cut(text, units)
		}
	}
	return results, nil
}
