package mdr

import (
	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// TokenCount returns the stage "tokens", which sets the field token_count to
// the number of GPT-2 tokens in the text, and sums them in its notes.
func TokenCount() refinedweb.Stage { return tokenCount{}.Stage() }

type tokenCount struct{}

func (tokenCount) Validate() error { return nil }

func (tokenCount) Stage() refinedweb.Stage {
	const field = "token_count"
	stage := textstage.Step("tokens", "gpt2", func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		count := int64(tokens.Count(doc.Text))
		doc.Fields.SetInt(field, count)
		notes.Count("tokens", count)
		return nil
	})
	return refinedweb.Adding(stage, refinedweb.Column{Name: field, Kind: refinedweb.KindInt})
}
