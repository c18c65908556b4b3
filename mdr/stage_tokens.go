package mdr

import (
	"fmt"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
	"github.com/refinedweb-go/refinedweb/tokenizer"
)

func init() {
	define(definition[Tokens]{load: Tokens.load, unannotated: true}) // it must count the text that is written
}

// Tokens is the stage "tokens", which sets the field token_count to the number
// of tokens in the text, and sums them in its notes.
type Tokens struct {
	Tokenizer string `toml:"tokenizer" comment:"A Hugging Face tokenizer.json. Empty: GPT-2."`
}

// TokenCount returns the stage "tokens" with GPT-2's tokenizer.
func TokenCount() refinedweb.Stage { return Tokens{}.Stage() }

// Validate finds nothing wrong, as it reads no file.
func (Tokens) Validate() error { return nil }

// Stage loads the tokenizer and returns the stage.
func (t Tokens) Stage() refinedweb.Stage {
	l, err := t.load()
	if err != nil {
		return refinedweb.Invalid("tokens", err)
	}
	return l.stage
}

func (t Tokens) load() (loaded, error) {
	const field = "token_count"
	tok, err := tokenizer.Load(t.Tokenizer)
	if err != nil {
		return loaded{}, err
	}
	stage := textstage.Step("tokens", tok.Fingerprint(), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		count := int64(tok.Count(doc.Text))
		doc.Fields.SetInt(field, count)
		notes.Count("tokens", count)
		return nil
	})
	l := loaded{stage: refinedweb.Adding(stage, refinedweb.Column{Name: field, Kind: refinedweb.KindInt})}
	if t.Tokenizer != "" {
		l.used = map[string]string{"Tokenizer": fmt.Sprintf("%s, %s", t.Tokenizer, tok)}
	}
	return l, nil
}
