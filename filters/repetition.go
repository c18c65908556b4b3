package filters

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// Repetition drops documents that repeat their own lines, paragraphs or
// phrases. Each field is the highest share that passes, so 1 turns its rule off,
// and each rule's reason is its key. The rules hold for any language that has no limits of its own.
type Repetition struct {
	DuplicateLines          float64 `toml:"duplicate_lines" json:"duplicate_lines" comment:"Highest share of lines that repeat an earlier line. For each share here, 1 turns the rule off."`
	DuplicateParagraphs     float64 `toml:"duplicate_paragraphs" json:"duplicate_paragraphs" comment:"Highest share of paragraphs that repeat an earlier paragraph."`
	DuplicateLineChars      float64 `toml:"duplicate_line_chars" json:"duplicate_line_chars" comment:"Highest share of characters in repeated lines."`
	DuplicateParagraphChars float64 `toml:"duplicate_paragraph_chars" json:"duplicate_paragraph_chars" comment:"Highest share of characters in repeated paragraphs."`

	Top2Gram float64 `toml:"top_2_gram" json:"top_2_gram" comment:"Highest share of characters in the commonest 2-gram."`
	Top3Gram float64 `toml:"top_3_gram" json:"top_3_gram" comment:"Highest share of characters in the commonest 3-gram."`
	Top4Gram float64 `toml:"top_4_gram" json:"top_4_gram" comment:"Highest share of characters in the commonest 4-gram."`

	Duplicate5Grams  float64 `toml:"duplicate_5_grams" json:"duplicate_5_grams" comment:"Highest share of characters in repeated 5-grams."`
	Duplicate6Grams  float64 `toml:"duplicate_6_grams" json:"duplicate_6_grams" comment:"Highest share of characters in repeated 6-grams."`
	Duplicate7Grams  float64 `toml:"duplicate_7_grams" json:"duplicate_7_grams" comment:"Highest share of characters in repeated 7-grams."`
	Duplicate8Grams  float64 `toml:"duplicate_8_grams" json:"duplicate_8_grams" comment:"Highest share of characters in repeated 8-grams."`
	Duplicate9Grams  float64 `toml:"duplicate_9_grams" json:"duplicate_9_grams" comment:"Highest share of characters in repeated 9-grams."`
	Duplicate10Grams float64 `toml:"duplicate_10_grams" json:"duplicate_10_grams" comment:"Highest share of characters in repeated 10-grams."`

	ProseOnly bool `toml:"prose_only" json:"prose_only,omitempty" comment:"Measure the prose, and pass over fenced code, TeX and the marks of tables and Markdown. The paper measures all of the text."`

	Language  string                        `toml:"language,omitempty" json:"language,omitempty" comment:"Language of documents that have no language field."`
	Languages map[string]map[string]float64 `toml:"languages,omitempty" json:"languages,omitempty" comment:"Other limits for single languages, by label and then by the keys above."`
}

// DefaultRepetition returns the limits of the Gopher paper, applied to the prose.
func DefaultRepetition() Repetition {
	return Repetition{
		DuplicateLines: 0.30, DuplicateParagraphs: 0.30,
		DuplicateLineChars: 0.20, DuplicateParagraphChars: 0.20,
		Top2Gram: 0.20, Top3Gram: 0.18, Top4Gram: 0.16,
		Duplicate5Grams: 0.15, Duplicate6Grams: 0.14, Duplicate7Grams: 0.13,
		Duplicate8Grams: 0.12, Duplicate9Grams: 0.11, Duplicate10Grams: 0.10,
		ProseOnly: true, Language: "en",
	}
}

// Validate reports the settings that are impossible.
func (r Repetition) Validate() error {
	var errs []error
	var rules []string
	for _, m := range r.measureAll(nil, "") {
		rules = append(rules, m.Rule)
		errs = append(errs, checkShare(m.Rule, m.Limit))
	}
	errs = append(errs, langtag.Validate(r.Languages, cmp.Or(r.Language, "en"), func(limits map[string]float64) error {
		for _, rule := range slices.Sorted(maps.Keys(limits)) {
			if !slices.Contains(rules, rule) {
				return fmt.Errorf("%s is no rule: want one of %s", rule, strings.Join(rules, ", "))
			}
			if err := checkShare(rule, limits[rule]); err != nil {
				return err
			}
		}
		return nil
	}))
	return errors.Join(errs...)
}

// Check returns the reason to drop text, or "" to keep it.
func (r Repetition) Check(text string) string {
	return reason(r.measure(make([]refinedweb.Measure, 0, maxMeasures), text, r.Language))
}

// Measure returns every rule's reading of text, in the order that Check tries them.
func (r Repetition) Measure(text string) []refinedweb.Measure {
	return r.measure(nil, text, r.Language)
}

// Stage returns the filter as the stage "repetition".
func (r Repetition) Stage() refinedweb.Stage {
	const name = "repetition"
	if err := r.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	r.Languages = maps.Clone(r.Languages)
	if len(r.Languages) == 0 {
		r.Language = "" // it then changes nothing, and stays out of the fingerprint
	}
	step := textstage.Step(name, fingerprint.Of(r), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		label := r.Language
		if len(r.Languages) > 0 {
			label = cmp.Or(doc.Fields.Text(langtag.Field), label)
		}
		return judge(r.measure(make([]refinedweb.Measure, 0, maxMeasures), doc.Text, label), notes)
	})
	return declare(step, r.measureAll(nil, ""))
}

func (r *Repetition) measure(dst []refinedweb.Measure, text, label string) []refinedweb.Measure {
	limits, _ := langtag.Find(r.Languages, label)
	measure := func(dst []refinedweb.Measure, text string) []refinedweb.Measure {
		start := len(dst)
		dst = r.measureAll(dst, text)
		for i := start; i < len(dst); i++ {
			if limit, ok := limits[dst[i].Rule]; ok {
				dst[i].Limit = limit
			}
		}
		return dst
	}
	if r.ProseOnly {
		return measureProse(dst, verbatim.ProseWithStandIns(text), measure)
	}
	return measure(dst, text)
}

func (r *Repetition) measureAll(dst []refinedweb.Measure, text string) []refinedweb.Measure {
	f := finders.Get().(*finder)
	defer finders.Put(f)
	lines, paragraphs, chars := f.blocks(text)
	grams := f.nGrams(text)
	// Occurrences of the commonest n-gram may overlap, and so exceed the text.
	share := func(part int) float64 { return min(ratio(part, chars), 1) }
	return append(dst,
		atMost("duplicate_lines", ratio(lines.repeats, lines.total), r.DuplicateLines),
		atMost("duplicate_paragraphs", ratio(paragraphs.repeats, paragraphs.total), r.DuplicateParagraphs),
		atMost("duplicate_line_chars", share(lines.repeatChars), r.DuplicateLineChars),
		atMost("duplicate_paragraph_chars", share(paragraphs.repeatChars), r.DuplicateParagraphChars),
		atMost("top_2_gram", share(grams[2]), r.Top2Gram),
		atMost("top_3_gram", share(grams[3]), r.Top3Gram),
		atMost("top_4_gram", share(grams[4]), r.Top4Gram),
		atMost("duplicate_5_grams", share(grams[5]), r.Duplicate5Grams),
		atMost("duplicate_6_grams", share(grams[6]), r.Duplicate6Grams),
		atMost("duplicate_7_grams", share(grams[7]), r.Duplicate7Grams),
		atMost("duplicate_8_grams", share(grams[8]), r.Duplicate8Grams),
		atMost("duplicate_9_grams", share(grams[9]), r.Duplicate9Grams),
		atMost("duplicate_10_grams", share(grams[10]), r.Duplicate10Grams),
	)
}
