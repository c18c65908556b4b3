package filters

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
)

// C4 cleans pages as the C4 dataset did: it removes the lines that are not
// sentences, and then judges what is left. Unlike the other filters it changes
// the text that it keeps.
type C4 struct {
	RequireEndMark    bool     `toml:"require_end_mark" json:"require_end_mark" comment:"Remove lines that lack final punctuation or end in an ellipsis."`
	MinLineWords      int      `toml:"min_line_words" json:"min_line_words" comment:"Remove lines with fewer words."`
	MaxWordChars      int      `toml:"max_word_chars" json:"max_word_chars" comment:"Remove lines that have a longer word."`
	StripCitations    bool     `toml:"strip_citations" json:"strip_citations" comment:"Strip [12], [edit] and [citation needed]."`
	DropLoremIpsum    bool     `toml:"drop_lorem_ipsum" json:"drop_lorem_ipsum" comment:"Drop pages with placeholder text."`
	DropCurlyBrackets bool     `toml:"drop_curly_brackets" json:"drop_curly_brackets" comment:"Drop pages with a { in a kept line."`
	MinSentences      int      `toml:"min_sentences" json:"min_sentences" comment:"Drop pages with fewer sentences left."`
	BadWords          []string `toml:"bad_words" json:"bad_words" comment:"Drop pages with one of these words or phrases, in any letter case. None are shipped."`

	Language  string                `toml:"language" json:"language" comment:"Language of documents that have no language field."`
	Languages map[string]C4Language `toml:"languages" json:"languages" comment:"The marks that may end a line, and the phrases that remove one, by language label. Other languages skip these rules."`
}

// C4Language holds the settings of [C4] that depend on the language.
// A field left empty turns its rule off.
type C4Language struct {
	// EndMarks are the characters in which a line may end.
	EndMarks string `toml:"end_marks" json:"end_marks"`
	// Boilerplate are phrases, in lower case, that remove a line wherever they stand.
	Boilerplate []string `toml:"boilerplate" json:"boilerplate"`
}

// DefaultC4 returns the rules of C4, which are for English, and settings for 31
// more languages. It has no bad words.
func DefaultC4() C4 {
	return C4{
		RequireEndMark: true, MinLineWords: 5, MaxWordChars: 1000, StripCitations: true,
		DropLoremIpsum: true, DropCurlyBrackets: true, MinSentences: 3,
		Language: "en", Languages: shipped(language.c4),
	}
}

// FineWebC4 returns the variant of the rules that FineWeb uses: lines need no
// final punctuation and only 3 words, but pages need 5 sentences.
func FineWebC4() C4 {
	c := DefaultC4()
	c.RequireEndMark = false
	c.MinLineWords = 3
	c.MinSentences = 5
	return c
}

// Validate reports the settings that are impossible.
func (c C4) Validate() error {
	return errors.Join(
		checkAtLeast("min_line_words", c.MinLineWords, 0),
		checkAtLeast("max_word_chars", c.MaxWordChars, 1),
		checkAtLeast("min_sentences", c.MinSentences, 0),
		langtag.Validate(c.Languages, c.Language, func(l C4Language) error {
			for _, phrase := range l.Boilerplate {
				if prose.Trim(phrase) == "" || phrase != strings.ToLower(phrase) {
					return fmt.Errorf("boilerplate has %q: want phrases in lower case", phrase)
				}
			}
			return nil
		}),
	)
}

// Clean returns the lines of text that stay, and the reason to drop the page,
// or "" to keep it. It indexes BadWords on each call, where a stage does so once.
func (c C4) Clean(text string) (cleaned, why string) {
	page := c.clean(text, c.Language, newPhraseSet(c.BadWords))
	return page.text, reason(page.measures)
}

// Check returns the reason to drop text, or "" to keep what [C4.Clean] leaves of it.
func (c C4) Check(text string) string { return reason(c.Measure(text)) }

// Measure returns the reading of each rule that drops pages, in the order that
// Check tries them.
func (c C4) Measure(text string) []refinedweb.Measure {
	return c.clean(text, c.Language, newPhraseSet(c.BadWords)).measures
}

// Stage returns the filter as the stage "c4".
func (c C4) Stage() refinedweb.Stage {
	const name = "c4"
	if err := c.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	c.Languages = maps.Clone(c.Languages)
	badWords := newPhraseSet(c.BadWords)
	step := textstage.Step(name, fingerprint.Of(c), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		page := c.clean(doc.Text, langtag.Of(c.Languages, c.Language, doc, notes), badWords)
		if err := judge(page.measures, notes); err != nil {
			return err
		}
		for why, lines := range page.removed {
			notes.Count("lines_"+why, lines)
		}
		if page.text != doc.Text {
			notes.Edit(*doc, doc.Text, page.text)
			doc.Text = page.text
		}
		return nil
	})
	step = declare(step, c.clean("", "en", badWords).measures)
	return refinedweb.Versioned(2, langtag.Advise(step))
}

type cleanedPage struct {
	text     string
	measures []refinedweb.Measure
	removed  map[string]int64 // lines, by reason
}

func (c *C4) clean(text, label string, badWords phraseSet) cleanedPage {
	lang, _ := langtag.Find(c.Languages, label)
	page := cleanedPage{removed: map[string]int64{}}
	var kept strings.Builder
	kept.Grow(len(text))
	var lower []byte
	var placeholders, brackets, bad, sentences int
	for line := range prose.Lines(text) {
		s := prose.Trim(line.Text)
		if c.StripCitations {
			s = stripCitations(s)
		}
		if why := c.lineFault(s, lang); why != "" {
			page.removed[why]++
			continue
		}
		lower = prose.AppendLower(lower[:0], s)
		placeholders += oneIf(contains(lower, "lorem ipsum"))
		if contains(lower, "javascript") || slices.ContainsFunc(lang.Boilerplate, func(p string) bool { return contains(lower, p) }) {
			page.removed["boilerplate"]++
			continue
		}
		brackets += strings.Count(s, "{")
		bad += badWords.count(lower)
		sentences += countSentences(s)
		if kept.Len() > 0 {
			kept.WriteByte('\n')
		}
		kept.WriteString(s)
	}

	page.text = kept.String()
	if c.DropLoremIpsum {
		page.measures = append(page.measures, atMost("lorem_ipsum", float64(placeholders), 0))
	}
	if c.DropCurlyBrackets {
		page.measures = append(page.measures, atMost("curly_bracket", float64(brackets), 0))
	}
	if len(badWords) > 0 {
		page.measures = append(page.measures, atMost("bad_word", float64(bad), 0))
	}
	page.measures = append(page.measures, atLeast("too_few_sentences", float64(sentences), float64(c.MinSentences)))
	return page
}

// lineFault returns the reason that a line's shape gives to remove it, or "".
func (c *C4) lineFault(line string, lang C4Language) string {
	last, _ := utf8.DecodeLastRuneInString(line)
	if c.RequireEndMark && lang.EndMarks != "" && (!strings.ContainsRune(lang.EndMarks, last) || endsInEllipsis(line)) {
		return "no_end_mark"
	}
	if words, _ := prose.Count(line); words < c.MinLineWords || line == "" {
		return "too_few_words"
	}
	if len(line) > c.MaxWordChars {
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return prose.IsSpace(r) || prose.Unspaced(r) }) {
			if len(word) > c.MaxWordChars && prose.Chars(word) > c.MaxWordChars {
				return "long_word"
			}
		}
	}
	return ""
}

// stripCitations removes the marks that come with text copied from Wikipedia.
func stripCitations(line string) string {
	if !strings.Contains(line, "[") {
		return line
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(line, "[")
		out.WriteString(before)
		if !found {
			return prose.Trim(out.String())
		}
		line, found = strings.CutPrefix(strings.TrimLeft(after, "0123456789"), "]")
		if !found {
			line, found = strings.CutPrefix(after, "edit]")
		}
		if !found {
			line, found = strings.CutPrefix(after, "citation needed]")
		}
		if !found {
			out.WriteByte('[')
		}
	}
}
