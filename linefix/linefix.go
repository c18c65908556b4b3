// Package linefix edits text. [Config] removes the debris that extraction
// leaves among a page's lines, as RefinedWeb's line-wise corrections do, and
// [PII] masks e-mail and IP addresses.
package linefix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
)

// Config holds the line-wise corrections. They remove or edit the lines that
// they flag, and drop a document in which those hold too many of the words.
//
// The methods on strings take the config's Language; a stage prefers the
// document's language field. A language without settings gets no counters or
// patterns, and the stage counts such documents in its notes.
type Config struct {
	MaxUppercase    float64 `toml:"max_uppercase" json:"max_uppercase" comment:"Remove a line with a higher share of upper-case characters. 1 turns the rule off."`
	RemoveNumerals  bool    `toml:"remove_numerals" json:"remove_numerals" comment:"Remove a line that has only numerals, spaces and separators."`
	RemoveOneWord   bool    `toml:"remove_one_word" json:"remove_one_word" comment:"Remove a line of one word, or none."`
	MaxPatternWords int     `toml:"max_pattern_words" json:"max_pattern_words" comment:"Look for counters and patterns in lines of at most this many words."`
	MaxFlaggedWords float64 `toml:"max_flagged_words" json:"max_flagged_words" comment:"Drop a document with a higher share of its words in removed or edited lines. 1 only corrects."`
	KeepMeaning     bool    `toml:"keep_meaning" json:"keep_meaning,omitempty" comment:"Leave code, formulas, tables and the parts of a sentence or list as they are. The paper applies the rules to every line."`

	Language  string              `toml:"language" json:"language" comment:"Language of documents that have no language field."`
	Languages map[string]Patterns `toml:"languages" json:"languages" comment:"By language label: what counters count, the units after their numbers, and the phrases to cut at a line's start, at its end or anywhere. Other languages skip these rules."`
}

// Patterns are one language's phrases. They match as whole words, in any case.
type Patterns struct {
	// Counters are what a line such as "3 likes" counts.
	Counters []string `toml:"counters" json:"counters"`
	// Units may follow a counter's number, as in "1.2K".
	Units []string `toml:"units" json:"units"`
	// Start are cut from the start of a line.
	Start []string `toml:"start" json:"start"`
	// End are cut from the end of a line, with the marks after them. A phrase
	// written with a final "..." is left alone where it ends a sentence.
	End []string `toml:"end" json:"end"`
	// Anywhere are cut wherever they stand.
	Anywhere []string `toml:"anywhere" json:"anywhere"`
}

// Default returns the paper's corrections, which are for English, and patterns
// for 31 more languages. Unlike the paper it sets KeepMeaning.
func Default() Config {
	return Config{
		MaxUppercase: 0.5, RemoveNumerals: true, RemoveOneWord: true,
		MaxPatternWords: 10, MaxFlaggedWords: 0.05,
		KeepMeaning: true,
		Language:    "en", Languages: shipped(),
	}
}

// Validate reports the settings that are impossible.
func (c Config) Validate() error {
	var errs []error
	checkShare := func(key string, value float64) {
		if !(value >= 0 && value <= 1) {
			errs = append(errs, fmt.Errorf("%s is %v: want a share from 0 to 1", key, value))
		}
	}
	checkShare("max_uppercase", c.MaxUppercase)
	checkShare("max_flagged_words", c.MaxFlaggedWords)
	if c.MaxPatternWords < 0 {
		errs = append(errs, fmt.Errorf("max_pattern_words is %d: want 0 or more", c.MaxPatternWords))
	}
	return errors.Join(append(errs, langtag.Validate(c.Languages, c.Language, Patterns.validate))...)
}

func (p Patterns) validate() error {
	return cmp.Or(
		validatePhrases("counters", p.Counters, ""),
		validatePhrases("units", p.Units, ""),
		validatePhrases("start", p.Start, ""),
		validatePhrases("end", p.End, "..."),
		validatePhrases("anywhere", p.Anywhere, ""),
	)
}

func validatePhrases(key string, phrases []string, allowedSuffix string) error {
	for _, phrase := range phrases {
		bare := strings.TrimSuffix(phrase, allowedSuffix)
		if bare == "" || bare != strings.TrimFunc(bare, isMark) || strings.Contains(bare, "  ") {
			return fmt.Errorf("%s has %q: want words, with single spaces and no marks around them", key, phrase)
		}
	}
	return nil
}

// A Line is the fate of one line. Under KeepMeaning a block of code or a
// formula is one Line, however many lines it runs over.
type Line struct {
	Number int    `json:"number"` // from 1, blank lines included
	Text   string `json:"text"`
	Words  int    `json:"words"`
	// Rule is what flagged the line: "uppercase", "numerals", "counter",
	// "one_word" or "pattern". It is empty if the line is not flagged.
	// Under KeepMeaning a flagged line may stay, although its words count.
	Rule string `json:"rule,omitempty"`
	// After is what stays of the line: all of it, a part, or nothing.
	After string `json:"after"`
}

// Fix returns text with its lines corrected, and the reason to drop it all the
// same: "flagged_words", "empty" if no line is left, or "" to keep it.
func (c Config) Fix(text string) (fixed, why string) {
	r := c.correct(text, c.Language)
	return r.text, r.reason()
}

// Measure returns the share of words in flagged lines, against its limit.
func (c Config) Measure(text string) []refinedweb.Measure {
	return []refinedweb.Measure{c.correct(text, c.Language).flagged}
}

// Explain returns the fate of each line of text that is not blank.
func (c Config) Explain(text string) []Line {
	var lines []Line
	for _, f := range c.rules(c.Language).fates(text) {
		lines = append(lines, Line{f.Number, f.Text, f.words, ruleNames[f.rule], f.after})
	}
	return lines
}

// Stage returns the corrections as the stage "lines".
func (c Config) Stage() refinedweb.Stage {
	const name = "lines"
	if err := c.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	c.Languages = maps.Clone(c.Languages)
	step := textstage.Step(name, fingerprint.Of(c), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		r := c.correct(doc.Text, langtag.Of(c.Languages, c.Language, doc, notes))
		notes.Measure(r.flagged)
		if why := r.reason(); why != "" {
			return refinedweb.Drop(why)
		}
		if r.text == doc.Text {
			return nil
		}
		for rule := uppercase; rule <= pattern; rule++ {
			if r.lines[rule] > 0 {
				notes.Count("lines_"+ruleNames[rule], r.lines[rule])
			}
		}
		notes.Edit(*doc, doc.Text, r.text)
		doc.Text = r.text
		return nil
	})
	step = refinedweb.With(step, func(info *refinedweb.Info) { info.Rules = []string{flaggedRule} })
	return refinedweb.Versioned(2, langtag.Advise(step))
}

const flaggedRule = "flagged_words"

type correction struct {
	text    string
	flagged refinedweb.Measure
	lines   [len(ruleNames)]int64 // by rule
}

func (r correction) reason() string {
	switch {
	case !r.flagged.Passes():
		return r.flagged.Rule
	case prose.Trim(r.text) == "":
		return "empty"
	}
	return ""
}

func (c *Config) correct(text, label string) correction {
	var r correction
	var total, flagged int
	out := rewriter{text: text}
	for _, f := range c.rules(label).fates(text) {
		out.put(f.Line.Line, f.after)
		total += f.words
		if f.rule != unflagged {
			flagged += f.words
		}
		if f.after != f.Text {
			r.lines[f.rule]++
		}
	}
	r.text = out.finish()
	r.flagged = refinedweb.Measure{Rule: flaggedRule, Value: float64(flagged) / float64(max(total, 1)), Limit: c.MaxFlaggedWords}
	return r
}
