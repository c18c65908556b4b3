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
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/sentence"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// Quality drops documents whose words and lines are unlike those of prose.
type Quality struct {
	MinWords           int     `toml:"min_words" json:"min_words" comment:"Fewest words in a document."`
	MaxWords           int     `toml:"max_words" json:"max_words" comment:"Most words in a document."`
	MaxHashesPerWord   float64 `toml:"max_hashes_per_word" json:"max_hashes_per_word" comment:"Most # signs for each word."`
	MaxEllipsesPerWord float64 `toml:"max_ellipses_per_word" json:"max_ellipses_per_word" comment:"Most ellipses for each word."`
	MaxBulletLines     float64 `toml:"max_bullet_lines" json:"max_bullet_lines" comment:"Highest share of lines that start with a bullet."`
	MaxEllipsisLines   float64 `toml:"max_ellipsis_lines" json:"max_ellipsis_lines" comment:"Highest share of lines that end in an ellipsis."`
	MinAlphabeticWords float64 `toml:"min_alphabetic_words" json:"min_alphabetic_words" comment:"Lowest share of words that hold a letter."`
	MinStopWords       int     `toml:"min_stop_words" json:"min_stop_words" comment:"Fewest different stop words."`
	CountPunctuation   bool    `toml:"count_punctuation" json:"count_punctuation" comment:"Count punctuation marks as words in the hash, ellipsis and letter ratios, as FineWeb does."`
	ProseOnly          bool    `toml:"prose_only" json:"prose_only,omitempty" comment:"Measure the prose, and pass over fenced code, TeX and the marks of tables and Markdown. The paper measures all of the text."`

	Language  string                     `toml:"language" json:"language" comment:"Language of documents that have no language field."`
	Languages map[string]QualityLanguage `toml:"languages" json:"languages" comment:"Stop words and the range of the mean word length, by language label. Other languages skip these rules."`
}

// QualityLanguage holds the settings of [Quality] that depend on the language.
// A field left at zero turns its rule off.
type QualityLanguage struct {
	MinMeanWordLength float64 `toml:"min_mean_word_length" json:"min_mean_word_length"`
	MaxMeanWordLength float64 `toml:"max_mean_word_length" json:"max_mean_word_length"`
	// StopWords match as they are written, letter case included.
	StopWords []string `toml:"stop_words" json:"stop_words"`
	// StopWordsAnywhere lets them match inside words, for languages that put
	// no space around them.
	StopWordsAnywhere bool `toml:"stop_words_anywhere,omitempty" json:"stop_words_anywhere,omitempty"`
	// MinAlphabeticWords, if not zero, replaces the limit for all languages.
	MinAlphabeticWords float64 `toml:"min_alphabetic_words,omitempty" json:"min_alphabetic_words,omitempty"`
}

// DefaultQuality returns the limits of the Gopher paper, which are for English,
// and settings for 31 more languages. It applies them to the prose.
func DefaultQuality() Quality {
	return Quality{
		MinWords: 50, MaxWords: 100_000,
		MaxHashesPerWord: 0.1, MaxEllipsesPerWord: 0.1,
		MaxBulletLines: 0.9, MaxEllipsisLines: 0.3,
		MinAlphabeticWords: 0.8, MinStopWords: 2,
		ProseOnly: true,
		Language:  "en", Languages: shipped(language.quality),
	}
}

// Validate reports the settings that are impossible.
func (q Quality) Validate() error {
	return errors.Join(
		checkAtLeast("min_words", q.MinWords, 0),
		checkAtLeast("max_words", q.MaxWords, max(q.MinWords, 1)),
		checkAtLeast("max_hashes_per_word", q.MaxHashesPerWord, 0),
		checkAtLeast("max_ellipses_per_word", q.MaxEllipsesPerWord, 0),
		checkShare("max_bullet_lines", q.MaxBulletLines),
		checkShare("max_ellipsis_lines", q.MaxEllipsisLines),
		checkShare("min_alphabetic_words", q.MinAlphabeticWords),
		checkAtLeast("min_stop_words", q.MinStopWords, 0),
		langtag.Validate(q.Languages, q.Language, q.validateLanguage),
	)
}

func (q Quality) validateLanguage(l QualityLanguage) error {
	for _, word := range l.StopWords {
		if prose.Trim(word) == "" || !prose.IsOneToken(word) && !l.StopWordsAnywhere {
			return fmt.Errorf("stop_words has %q: want single words, or stop_words_anywhere", word)
		}
	}
	if n := len(slices.Compact(slices.Sorted(slices.Values(l.StopWords)))); n > 0 && n < q.MinStopWords {
		return fmt.Errorf("stop_words has %d words: want none, or at least min_stop_words (%d)", n, q.MinStopWords)
	}
	if err := checkShare("min_alphabetic_words", l.MinAlphabeticWords); err != nil {
		return err
	}
	if err := checkAtLeast("min_mean_word_length", l.MinMeanWordLength, 0); err != nil || l.MaxMeanWordLength == 0 {
		return err
	}
	return checkAtLeast("max_mean_word_length", l.MaxMeanWordLength, l.MinMeanWordLength)
}

// Check returns the reason to drop text, or "" to keep it.
func (q Quality) Check(text string) string {
	return reason(q.measure(make([]refinedweb.Measure, 0, maxMeasures), text, q.Language))
}

// Measure returns the reading of each rule that applies to q.Language, in the
// order that Check tries them.
func (q Quality) Measure(text string) []refinedweb.Measure { return q.measure(nil, text, q.Language) }

// Stage returns the filter as the stage "quality".
func (q Quality) Stage() refinedweb.Stage {
	const name = "quality"
	if err := q.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	q.Languages = maps.Clone(q.Languages)
	step := textstage.Step(name, fingerprint.Of(q), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		label := langtag.Of(q.Languages, q.Language, doc, notes)
		return judge(q.measure(make([]refinedweb.Measure, 0, maxMeasures), doc.Text, label), notes)
	})
	step = declare(step, q.measure(nil, "", "en"))
	return refinedweb.Versioned(2, suspectLanguage(langtag.Advise(step)))
}

// suspectLanguage adds a hint for when most documents lack their stop words.
func suspectLanguage(stage refinedweb.Stage) refinedweb.Stage {
	const hint = "most documents lack the stop words of the language that they were taken for: if they are in another, name it with --lang"
	return refinedweb.With(stage, func(info *refinedweb.Info) {
		advice := info.Advice
		info.Advice = func(report *refinedweb.StageReport) []string {
			if 2*report.Rejected["few_stop_words"] > report.DocsIn {
				return append(advice(report), hint)
			}
			return advice(report)
		}
	})
}

func (q *Quality) measure(dst []refinedweb.Measure, text, label string) []refinedweb.Measure {
	lang, _ := langtag.Find(q.Languages, label)
	if !q.ProseOnly {
		return q.measureAll(dst, text, lang)
	}
	return measureProse(dst, verbatim.ProseOf(text), func(dst []refinedweb.Measure, text string) []refinedweb.Measure {
		return q.measureAll(dst, text, lang)
	})
}

func (q *Quality) measureAll(dst []refinedweb.Measure, text string, lang QualityLanguage) []refinedweb.Measure {
	c := countWords(text, lang)
	words := c.words
	if q.CountPunctuation {
		words = c.tokens
	}
	var lines, bulleted, trailing int
	for line := range prose.Lines(text) {
		s := prose.Trim(line.Text)
		lines++
		bulleted += oneIf(q.isBulletLine(s))
		trailing += oneIf(endsInEllipsis(s))
	}

	dst = append(dst,
		atLeast("too_few_words", float64(c.words), float64(q.MinWords)),
		atMost("too_many_words", float64(c.words), float64(q.MaxWords)),
	)
	if lang.MinMeanWordLength > 0 {
		dst = append(dst, atLeast("short_words", ratio(c.wordChars, c.words), lang.MinMeanWordLength))
	}
	if lang.MaxMeanWordLength > 0 {
		dst = append(dst, atMost("long_words", ratio(c.wordChars, c.words), lang.MaxMeanWordLength))
	}
	dst = append(dst,
		atMost("hashes", ratio(strings.Count(text, "#"), words), q.MaxHashesPerWord),
		atMost("ellipses", ratio(strings.Count(text, "...")+strings.Count(text, "…"), words), q.MaxEllipsesPerWord),
		atMost("bullet_lines", ratio(bulleted, lines), q.MaxBulletLines),
		atMost("ellipsis_lines", ratio(trailing, lines), q.MaxEllipsisLines),
		atLeast("few_alphabetic_words", ratio(c.alphabetic, words), cmp.Or(lang.MinAlphabeticWords, q.MinAlphabeticWords)),
	)
	if len(lang.StopWords) > 0 {
		dst = append(dst, atLeast("few_stop_words", float64(c.stopWords), float64(q.MinStopWords)))
	}
	return dst
}

// isBulletLine takes a long item in whole sentences for a paragraph of prose.
func (q *Quality) isBulletLine(line string) bool {
	const paragraphWords = 25
	if line[0] != '-' && !strings.HasPrefix(line, "•") {
		return false
	}
	if !q.ProseOnly || !sentence.Ends(line) {
		return true
	}
	words, _ := prose.Count(line)
	return words < paragraphWords
}

func endsInEllipsis(s string) bool { return strings.HasSuffix(s, "...") || strings.HasSuffix(s, "…") }
