// Package extract finds the main text of HTML pages.
//
// The text has one line for each paragraph, heading, list item and table row.
// Menus, adverts and reader comments are left out. It keeps the marks that
// meaning needs: code stands between fences, byte for byte, formulas are TeX
// between dollars, and exponents, lists and tables stay what they are. Outside
// code, as in the RefinedWeb paper, URLs are deleted and runs of newlines are
// capped at two.
//
// An engine chooses the text. The default is this package's own, [Fast].
// Package trafilatura adds the paper's extractor, and [Register] adds yours.
package extract

import (
	"errors"
	"fmt"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
)

// The values of [Config.Markup].
const (
	// PlainText has only the marks that meaning needs.
	PlainText = "text"
	// Markdown adds headings, emphasis, inline code, the languages of code and
	// the headers of tables, as CommonMark with GitHub's tables.
	Markdown = "markdown"
)

// Config holds the settings of extraction. Start from [Default].
type Config struct {
	Engine         string `toml:"engine" json:"engine" comment:"What chooses the main text: fast or trafilatura."`
	Markup         string `toml:"markup" json:"markup,omitempty" comment:"How the text is written: text or markdown."`
	Metadata       bool   `toml:"metadata" json:"metadata,omitempty" comment:"Add what each page declares, as the fields title, published, license and opt_out."`
	FavorPrecision bool   `toml:"favor_precision" json:"favor_precision" comment:"Leave out doubtful text, at the cost of some good text."`
	MaxBytes       int    `toml:"max_bytes" json:"max_bytes" comment:"Refuse a page of more bytes."`
	MaxNodes       int    `toml:"max_nodes" json:"max_nodes" comment:"Refuse a page with more elements, or more lines."`
	MaxDepth       int    `toml:"max_depth" json:"max_depth" comment:"Refuse a page whose elements nest deeper."`
}

// Default returns the fast engine, with limits far above ordinary pages.
func Default() Config {
	return Config{Engine: Fast, Markup: PlainText, MaxBytes: 32 << 20, MaxNodes: 250_000, MaxDepth: 10_000}
}

// Validate reports the first setting that is out of range.
func (c Config) Validate() error {
	const (
		maxBytes = 512 << 20 // sizes are counted in 32 bits
		maxNodes = 1 << 20
	)
	if _, err := findEngine(c.Engine); err != nil {
		return err
	}
	switch {
	case c.Markup != PlainText && c.Markup != Markdown && c.Markup != "":
		return fmt.Errorf("markup is %q: want %q or %q", c.Markup, PlainText, Markdown)
	case c.MaxBytes < 1 || c.MaxBytes > maxBytes:
		return fmt.Errorf("max_bytes is %d: want 1 to %d", c.MaxBytes, maxBytes)
	case c.MaxNodes < 1 || c.MaxNodes > maxNodes:
		return fmt.Errorf("max_nodes is %d: want 1 to %d", c.MaxNodes, maxNodes)
	case c.MaxDepth < 1:
		return fmt.Errorf("max_depth is %d: want 1 or more", c.MaxDepth)
	}
	return nil
}

// A PageError says why a page was refused.
type PageError struct {
	// Reason is what the stage counts the page under: "page_too_large",
	// "too_many_nodes", "too_deep", "bad_encoding", "extractor_error",
	// "extractor_panic", or one that an engine has given.
	Reason string
	URL    string
	Err    error
}

func (e *PageError) Error() string {
	if e.URL == "" {
		return e.Err.Error()
	}
	return fmt.Sprintf("%s: %v", e.URL, e.Err)
}

// Unwrap returns the cause.
func (e *PageError) Unwrap() error { return e.Err }

// Text returns the main text of page, in valid UTF-8, or "" if it has none.
// contentType is the HTTP header, which may name the page's encoding, and url
// is the page's address; either may be empty. A page that is refused gives a
// [*PageError].
func (c Config) Text(page []byte, contentType, url string) (string, error) {
	if err := c.Validate(); err != nil {
		return "", err
	}
	engine, err := findEngine(c.Engine)
	if err != nil {
		return "", err
	}
	w := workspaces.Get().(*workspace)
	text, refusal := w.extract(c, engine, page, contentType, url)
	w.release(len(page))
	if refusal != nil {
		refusal.URL = url
		return "", refusal
	}
	return text, nil
}

// Stage returns the stage "extract", which replaces each document's Page with
// its Text. A document without a Page passes untouched. A page without main
// text is dropped as "no_text", and one whose main text does not decode as
// "bad_encoding". One that is refused for another reason is a bad record.
func (c Config) Stage() refinedweb.Stage {
	const name = "extract"
	if err := c.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	step := refinedweb.Step(name, fingerprint.Of(c), func(doc *refinedweb.Document, _ *refinedweb.Notes) error {
		if doc.Page == nil {
			if c.Metadata {
				addMetadata(doc)
			}
			return nil
		}
		text, err := c.Text(doc.Page.Body, doc.Page.ContentType, doc.URL)
		if refused, ok := errors.AsType[*PageError](err); ok {
			if refused.Reason == badEncoding {
				return refinedweb.Drop(badEncoding)
			}
			return refinedweb.Bad(refused.Reason, err)
		}
		if text == "" {
			return refinedweb.Drop("no_text")
		}
		if c.Metadata {
			addMetadata(doc)
		}
		if doc.Page.Release != nil {
			doc.Page.Release()
		}
		doc.Text = text
		doc.Page = nil
		return nil
	})
	if c.Metadata {
		step = refinedweb.Adding(step, metadataColumns...)
	}
	engine, _ := findEngine(c.Engine) // Validate has found it
	return refinedweb.With(step, func(info *refinedweb.Info) {
		info.Version = renderVersion + engine.Version
		info.Extracts = true
	})
}

// renderVersion counts the changes to parsing and rendering, which all engines share.
const renderVersion = 2
