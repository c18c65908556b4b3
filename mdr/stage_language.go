package mdr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
	"github.com/refinedweb-go/refinedweb/langid"
)

func init() {
	define(definition[langid.Config]{defaults: langid.Default, paperRate: 0.5066, load: loadLanguage})
}

func loadLanguage(c langid.Config) (loaded, error) {
	filter, err := c.Load()
	if err != nil {
		return loaded{}, err
	}
	model := filter.Model()
	about := fmt.Sprintf("%s, %d labels, SHA-256 %s", cmp.Or(c.Model, "embedded"), len(model.Labels()), model.SHA256())
	return loaded{
		stage: filter.Stage(),
		used:  map[string]string{"Language model": about},
		explain: func(doc refinedweb.Document, f *Finding) {
			text := doc.Text
			if c.ProseOnly {
				text = verbatim.ProseOf(text).Text
			}
			f.Languages = model.Predict(text, 5)
		},
	}, nil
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
	for _, p := range c.parts() {
		if p.language != nil && *p.language == "en" {
			*p.language = label
		}
	}
}

// known is false for a label that only a model of the caller's has.
func known(label string) bool {
	code := langtag.Canonical(label)
	return code != "" && code != langtag.Other
}
