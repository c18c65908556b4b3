package mdr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
	"github.com/refinedweb-go/refinedweb/internal/tokens"
	"github.com/refinedweb-go/refinedweb/langid"
	"github.com/refinedweb-go/refinedweb/urlfilter"
)

// A part is a stage's name and settings.
type part struct {
	name     string
	settings interface {
		Validate() error
		Stage() refinedweb.Stage
	}
}

// parts lists every stage, whether it runs or not, in order.
func (c Config) parts() []part {
	parts := []part{
		{"url", c.URL}, {"extract", c.Extract}, {"language", c.Language},
		{"repetition", c.Repetition}, {"quality", c.Quality}, {"lines", c.Lines},
	}
	for _, classifier := range c.Classifiers {
		parts = append(parts, part{classifier.Name, classifier})
	}
	// No edit may follow exact, whose spans are offsets into the text.
	return append(parts, []part{
		{"copies", c.Copies}, {"minhash", c.MinHash}, {"c4", c.C4}, {"fineweb", c.FineWeb},
		{"pii", c.PII}, {"exact", c.Exact}, {"tokens", tokenCount{}},
	}...)
}

// StageNames returns the names that Config.Stages may hold, in the order in
// which the stages run.
func StageNames() (names []string) {
	for _, part := range (Config{}).parts() {
		names = append(names, part.name)
	}
	return names
}

// A Recipe is a config with its models and lists loaded.
type Recipe struct {
	Stages []refinedweb.Stage
	// Used describes the language model and the blocklist, with their hashes.
	Used map[string]string

	parts    []part // one for each stage
	urls     *urlfilter.Filter
	language *langid.Filter
}

// Stage returns the whole recipe as one stage. With bad settings, that stage
// fails a run before it reads anything.
func (c Config) Stage() refinedweb.Stage {
	recipe, err := c.Load()
	if err != nil {
		return refinedweb.Invalid("recipe", err)
	}
	return refinedweb.Chain(recipe.Stages...)
}

// Load checks the settings, and reads the models and lists that they name.
func (c Config) Load() (*Recipe, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if err := c.checkLanguages(); err != nil {
		return nil, err
	}
	c.followLanguage()
	r := &Recipe{Used: map[string]string{}}
	for _, part := range c.parts() {
		if _, own := part.settings.(langid.Classifier); !own && !slices.Contains(c.Stages, part.name) {
			continue
		}
		stage, err := r.load(part)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", part.name, err)
		}
		r.Stages, r.parts = append(r.Stages, stage), append(r.parts, part)
	}
	if err := refinedweb.New(r.Stages...).Validate(); err != nil {
		return nil, err
	}
	return r, nil
}

// checkLanguages catches a mistyped label when no language stage runs to refuse
// it, as it would turn the rules of the intended language off.
func (c Config) checkLanguages() error {
	c.Language.Languages = slices.DeleteFunc(slices.Clone(c.Language.Languages), func(label string) bool {
		_, ok := langtag.Find(c.Quality.Languages, label)
		return ok
	})
	if slices.Contains(c.Stages, "language") || c.Language.Model != "" || len(c.Language.Languages) == 0 {
		return nil
	}
	_, err := c.Language.Load()
	return err
}

// followLanguage keeps English rules off unlabelled documents when the recipe
// is for other languages: they get the rules of the one language that is
// wanted, or, among several, those that hold for any.
func (c *Config) followLanguage() {
	label := "mul" // ISO 639 for "multiple languages"
	if wanted := c.Language.Languages; len(wanted) == 1 && wanted[0] != langid.Any && known(wanted[0]) {
		label = wanted[0]
	}
	for _, language := range []*string{&c.Quality.Language, &c.Lines.Language, &c.C4.Language, &c.FineWeb.Language} {
		if *language == "en" {
			*language = label
		}
	}
}

// known is false for a label that only a model of the caller's has.
func known(label string) bool {
	code := langtag.Canonical(label)
	return code != "" && code != langtag.Other
}

func (r *Recipe) load(p part) (stage refinedweb.Stage, err error) {
	switch settings := p.settings.(type) {
	case urlfilter.Config:
		if r.urls, err = settings.Load(); err != nil {
			return nil, err
		}
		r.Used["Blocklist"] = describeBlocklist(r.urls.Blocklist())
		return r.urls.Stage(), nil
	case langid.Config:
		if r.language, err = settings.Load(); err != nil {
			return nil, err
		}
		model := r.language.Model()
		r.Used["Language model"] = fmt.Sprintf("%s, %d labels, SHA-256 %s", cmp.Or(settings.Model, "embedded"), len(model.Labels()), model.SHA256())
		return r.language.Stage(), nil
	case langid.Classifier:
		hash, err := fingerprint.File(settings.Model)
		if err != nil {
			return nil, err
		}
		r.Used["Classifier "+settings.Name] = fmt.Sprintf("%s, SHA-256 %s", settings.Model, hash)
	}
	return p.settings.Stage(), nil
}

func describeBlocklist(list urlfilter.Blocklist) string {
	if list.Path == "" {
		return "none, so no domain was blocked for its content (see --blocklist)"
	}
	text := fmt.Sprintf("%s, %s entries, SHA-256 %s", list.Path, display.Count(int64(list.Entries)), list.SHA256)
	if list.Missing != nil {
		text += "; it lacks these categories: " + strings.Join(list.Missing, ", ")
	}
	return text
}

// PaperRates returns the share that each stage removed in the paper: of
// documents up to "language", and of tokens after it.
func PaperRates() map[string]float64 {
	return map[string]float64{
		"url": 0.0224, "extract": 0.0149, "language": 0.5066, "repetition": 0.2428,
		"quality": 0.1619, "lines": 0.2259, "minhash": 0.3788, "exact": 0.1847,
	}
}

// TokenCount returns the stage "tokens", which sets the field token_count to
// the number of GPT-2 tokens in the text, and sums them in its notes.
func TokenCount() refinedweb.Stage { return tokenCount{}.Stage() }

type tokenCount struct{}

func (tokenCount) Validate() error { return nil }

func (tokenCount) Stage() refinedweb.Stage {
	return textstage.Step("tokens", "gpt2", func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		count := int64(tokens.Count(doc.Text))
		doc.Fields.SetInt("token_count", count)
		notes.Count("tokens", count)
		return nil
	})
}
