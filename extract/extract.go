// Package extract finds the main text of HTML pages.
//
// The text has one line for each paragraph, heading, list item and table row.
// Menus, adverts and reader comments are left out. As in the RefinedWeb paper,
// URLs are deleted and runs of newlines are capped at two.
//
// Two engines choose the lines: go-trafilatura, a port of the paper's
// extractor, and a much faster one of this package's own.
package extract

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/extract/internal/fast"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/htmltext"
)

// The values of [Config.Engine].
const (
	Trafilatura = "trafilatura"
	Fast        = "fast"
)

// Config holds the settings of extraction. Start from [Default].
type Config struct {
	Engine         string `toml:"engine" json:"engine" comment:"What chooses the main text: trafilatura or fast."`
	FavorPrecision bool   `toml:"favor_precision" json:"favor_precision" comment:"Leave out doubtful text, at the cost of some good text."`
	MaxBytes       int    `toml:"max_bytes" json:"max_bytes" comment:"Refuse a page of more bytes."`
	MaxNodes       int    `toml:"max_nodes" json:"max_nodes" comment:"Refuse a page with more elements, or more lines."`
	MaxDepth       int    `toml:"max_depth" json:"max_depth" comment:"Refuse a page whose elements nest deeper."`
}

// Default returns the paper's extractor, with limits far above ordinary pages.
func Default() Config {
	return Config{Engine: Trafilatura, MaxBytes: 32 << 20, MaxNodes: 250_000, MaxDepth: 10_000}
}

// Validate reports the first setting that is out of range.
func (c Config) Validate() error {
	const maxBytes = 512 << 20 // sizes are counted in 32 bits
	switch {
	case c.Engine != Trafilatura && c.Engine != Fast:
		return fmt.Errorf("engine is %q: want %q or %q", c.Engine, Trafilatura, Fast)
	case c.MaxBytes < 1 || c.MaxBytes > maxBytes:
		return fmt.Errorf("max_bytes is %d: want 1 to %d", c.MaxBytes, maxBytes)
	case c.MaxNodes < 1 || c.MaxNodes > maxLines:
		return fmt.Errorf("max_nodes is %d: want 1 to %d", c.MaxNodes, maxLines)
	case c.MaxDepth < 1:
		return fmt.Errorf("max_depth is %d: want 1 or more", c.MaxDepth)
	}
	return nil
}

// A PageError says why a page was refused.
type PageError struct {
	// Reason is what the stage counts the page under: "page_too_large",
	// "too_many_nodes", "too_deep", "bad_encoding" or "extractor_panic".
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
// only names the page in errors; either may be empty. A page that is refused
// gives a [*PageError].
func (c Config) Text(page []byte, contentType, url string) (string, error) {
	if err := c.Validate(); err != nil {
		return "", err
	}
	w := workspaces.Get().(*workspace)
	text, err := w.extract(c, page, contentType)
	if len(page) <= maxPooledBytes && len(w.keep) <= maxPooledLines {
		w.parser.Forget()
		workspaces.Put(w)
	}
	if err != nil {
		err.URL = url
		return "", err
	}
	return text, nil
}

// Stage returns the stage "extract", which replaces each document's Page with
// its Text. A document without a Page passes untouched. A page without main
// text is dropped as "no_text", and one that is refused is a bad record.
func (c Config) Stage() refinedweb.Stage {
	const name = "extract"
	if err := c.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	return refinedweb.Step(name, fingerprint.Of(c), func(doc *refinedweb.Document, _ *refinedweb.Notes) error {
		if doc.Page == nil {
			return nil
		}
		text, err := c.Text(doc.Page.Body, doc.Page.ContentType, doc.URL)
		if refused, ok := errors.AsType[*PageError](err); ok {
			return refinedweb.Bad(refused.Reason, err)
		}
		if text == "" {
			return refinedweb.Drop("no_text")
		}
		doc.Text, doc.Page = text, nil
		return nil
	})
}

// A workspace holds the buffers for one page at a time.
type workspace struct {
	parser outline.Parser
	judge  fast.Judge
	keep   []bool
	lines  []byte
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// The buffers of a rare huge page are not kept.
const (
	maxPooledBytes = 4 << 20
	maxPooledLines = 10_000
)

func (w *workspace) extract(c Config, body []byte, contentType string) (string, *PageError) {
	refuse := func(reason string, err error) (string, *PageError) { return "", &PageError{Reason: reason, Err: err} }
	if len(body) > c.MaxBytes {
		return refuse("page_too_large", fmt.Errorf("the page has %d bytes, and max_bytes is %d", len(body), c.MaxBytes))
	}
	body, err := htmltext.Decode(body, contentType)
	if err != nil {
		return refuse("bad_encoding", err)
	}
	page, err := w.parser.Parse(body, outline.Limits{Nodes: c.MaxNodes, Depth: c.MaxDepth})
	switch {
	case errors.Is(err, outline.ErrNodes):
		return refuse("too_many_nodes", fmt.Errorf("%w: max_nodes is %d", err, c.MaxNodes))
	case errors.Is(err, outline.ErrDepth):
		return refuse("too_deep", fmt.Errorf("%w: max_depth is %d", err, c.MaxDepth))
	case len(page.Lines) == 0:
		return "", nil
	}
	w.keep = slices.Grow(w.keep[:0], len(page.Lines))[:len(page.Lines)]
	clear(w.keep)
	if c.Engine == Fast {
		w.judge.Choose(page, c.FavorPrecision, w.keep)
	} else if err := chooseByTrafilatura(page, c.FavorPrecision, w.keep); err != nil {
		return refuse("extractor_panic", err)
	}
	w.lines = page.AppendLines(w.lines[:0], w.keep)
	return format(w.lines), nil
}
