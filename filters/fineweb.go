package filters

import (
	"cmp"
	"errors"
	"maps"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
)

// FineWeb drops documents that look like lists or menus, by the rules that the
// FineWeb dataset adds to Gopher's and C4's.
type FineWeb struct {
	MaxShortLines         float64 `toml:"max_short_lines" json:"max_short_lines" comment:"Highest share of lines that are short."`
	MaxDuplicateLineChars float64 `toml:"max_duplicate_line_chars" json:"max_duplicate_line_chars" comment:"Highest share of characters in repeated lines."`
	MaxNewlinesPerWord    float64 `toml:"max_newlines_per_word" json:"max_newlines_per_word" comment:"Most line breaks for each word."`

	Language  string                     `toml:"language" json:"language" comment:"Language of documents that have no language field."`
	Languages map[string]FineWebLanguage `toml:"languages" json:"languages" comment:"Lowest share of lines that end a sentence, and the length of a short line, by language label. Other languages skip these rules."`
}

// FineWebLanguage holds the settings of [FineWeb] that depend on the language.
// A field left at zero turns its rule off.
type FineWebLanguage struct {
	// MinPunctuatedLines is the lowest share of lines that end as a sentence does.
	MinPunctuatedLines float64 `toml:"min_punctuated_lines" json:"min_punctuated_lines"`
	// ShortLineChars is the length up to which a line is short.
	ShortLineChars int `toml:"short_line_chars" json:"short_line_chars"`
	// MaxNewlinesPerWord, if not zero, replaces the limit for all languages.
	MaxNewlinesPerWord float64 `toml:"max_newlines_per_word,omitempty" json:"max_newlines_per_word,omitempty"`
}

// DefaultFineWeb returns FineWeb's limits, which are for English, and settings
// for 31 more languages.
func DefaultFineWeb() FineWeb {
	return FineWeb{
		MaxShortLines: 0.67, MaxDuplicateLineChars: 0.01, MaxNewlinesPerWord: 0.3,
		Language: "en", Languages: shipped(language.fineWeb),
	}
}

// Validate reports the settings that are impossible.
func (w FineWeb) Validate() error {
	return errors.Join(
		checkShare("max_short_lines", w.MaxShortLines),
		checkShare("max_duplicate_line_chars", w.MaxDuplicateLineChars),
		checkAtLeast("max_newlines_per_word", w.MaxNewlinesPerWord, 0),
		langtag.Validate(w.Languages, w.Language, func(l FineWebLanguage) error {
			return cmp.Or(
				checkShare("min_punctuated_lines", l.MinPunctuatedLines),
				checkAtLeast("short_line_chars", l.ShortLineChars, 0),
				checkAtLeast("max_newlines_per_word", l.MaxNewlinesPerWord, 0),
			)
		}),
	)
}

// Check returns the reason to drop text, or "" to keep it.
func (w FineWeb) Check(text string) string { return reason(w.Measure(text)) }

// Measure returns the reading of each rule that applies to w.Language, in the
// order that Check tries them.
func (w FineWeb) Measure(text string) []refinedweb.Measure { return w.measure(text, w.Language) }

// Stage returns the filter as the stage "fineweb".
func (w FineWeb) Stage() refinedweb.Stage {
	const name = "fineweb"
	if err := w.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	w.Languages = maps.Clone(w.Languages)
	step := textstage.Step(name, fingerprint.Of(w), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		return judge(w.measure(doc.Text, langtag.Of(w.Languages, w.Language, doc, notes)), notes)
	})
	step = declare(step, w.measure("", "en"))
	return refinedweb.Versioned(2, langtag.Advise(step))
}

func (w *FineWeb) measure(text, label string) []refinedweb.Measure {
	lang, _ := langtag.Find(w.Languages, label)
	var punctuated, short, chars int
	for line := range prose.Lines(text) {
		last, _ := utf8.DecodeLastRuneInString(prose.Trim(line.Text))
		size := prose.Chars(line.Text)
		punctuated += oneIf(unicode.Is(unicode.Sentence_Terminal, last))
		short += oneIf(size <= lang.ShortLineChars)
		chars += size
	}
	words, _ := prose.Count(text)
	f := finders.Get().(*finder)
	defer finders.Put(f)
	lines, _, _ := f.blocks(text)

	measures := make([]refinedweb.Measure, 0, 4)
	if lang.MinPunctuatedLines > 0 {
		measures = append(measures, atLeast("few_punctuated_lines", ratio(punctuated, lines.total), lang.MinPunctuatedLines))
	}
	if lang.ShortLineChars > 0 {
		measures = append(measures, atMost("short_lines", ratio(short, lines.total), w.MaxShortLines))
	}
	return append(measures,
		atMost("duplicate_line_chars", ratio(lines.repeatChars, chars), w.MaxDuplicateLineChars),
		atMost("newlines", ratio(max(lines.total-1, 0), max(words, 1)), cmp.Or(lang.MaxNewlinesPerWord, w.MaxNewlinesPerWord)),
	)
}
