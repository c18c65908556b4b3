package mdr

import (
	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/linefix"
)

func init() {
	define(definition[linefix.Config]{
		defaults:  linefix.Default,
		paperRate: 0.2259,
		language:  func(c *linefix.Config) *string { return &c.Language },
		load:      loadLines,
	})
	define(definition[linefix.PII]{defaults: linefix.DefaultPII})
}

func loadLines(c linefix.Config) (loaded, error) {
	explain := func(doc refinedweb.Document, f *Finding) {
		rules := c
		rules.Language = langtag.Of(c.Languages, c.Language, &doc, &refinedweb.Notes{})
		f.Lines = rules.Explain(doc.Text)
	}
	return loaded{stage: c.Stage(), explain: explain}, nil
}
