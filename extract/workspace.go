package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/fast"
	"github.com/refinedweb-go/refinedweb/extract/internal/meta"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/render"
	"github.com/refinedweb-go/refinedweb/internal/text/htmltext"
)

// A workspace holds the buffers for one page at a time.
type workspace struct {
	parser   outline.Parser
	judge    fast.Judge
	renderer render.Renderer
	keep     []bool
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// release ends the use of w for a page of a size. The buffers of a rare huge page are not kept.
func (w *workspace) release(pageSize int) {
	const (
		maxPooledBytes = 4 << 20
		maxPooledLines = 10_000
	)
	if pageSize <= maxPooledBytes && len(w.keep) <= maxPooledLines {
		w.parser.Forget()
		workspaces.Put(w)
	}
}

const badEncoding = "bad_encoding"

var errUndecodable = errors.New("the main text is not in the encoding that the page declares")

func (w *workspace) extract(c Config, engine Engine, body []byte, contentType, url string) (string, *PageError) {
	if len(body) > c.MaxBytes {
		return "", &PageError{Reason: "page_too_large", Err: fmt.Errorf("the page has %d bytes, and max_bytes is %d", len(body), c.MaxBytes)}
	}
	body, err := htmltext.Decode(body, contentType)
	if err != nil {
		return "", &PageError{Reason: badEncoding, Err: err}
	}
	// Every page is parsed, so that no engine sees one that is past a limit.
	page, refusal := w.parse(c, body, strings.Contains(contentType, "xhtml+xml"))
	if refusal != nil {
		return "", refusal
	}
	var text string
	if engine.Name == Fast {
		text, refusal = w.fastText(c, page, url)
	} else {
		text, refusal = w.engineText(c, engine, body, url)
	}
	if refusal == nil && !utf8.ValidString(text) {
		return "", &PageError{Reason: badEncoding, Err: errUndecodable}
	}
	return text, refusal
}

// fastText returns the lines that the fast engine chooses. A page that is built
// in the browser has next to none, but may carry its article as linked data.
func (w *workspace) fastText(c Config, page *outline.Page, url string) (string, *PageError) {
	const shortestArticle = 400
	w.keep = w.judge.Choose(page, url, c.FavorPrecision, w.keep[:0])
	text := w.renderer.Text(page, w.keep, c.Markup == Markdown)
	if len(text) >= shortestArticle {
		return text, nil
	}
	article := meta.ArticleBody(page.LinkedData)
	if len(article) <= 2*len(text) {
		return text, nil
	}
	return w.wholeText(c, article)
}

// undecodable stands for bytes that are not UTF-8 while an engine has the page.
// It is a noncharacter, which Unicode sets aside for such uses.
const undecodable = "\ufdd0"

func (w *workspace) engineText(c Config, engine Engine, body []byte, url string) (string, *PageError) {
	isDamaged := !utf8.Valid(body)
	if isDamaged {
		body = []byte(strings.ToValidUTF8(string(body), undecodable))
	}
	content, refusal := engine.run(Page{HTML: body, URL: url, FavorPrecision: c.FavorPrecision})
	if refusal != nil {
		return "", refusal
	}
	text, refusal := w.wholeText(c, content)
	if isDamaged && strings.Contains(text, undecodable) {
		return "", &PageError{Reason: badEncoding, Err: errUndecodable}
	}
	return text, refusal
}

// wholeText returns all the text of some HTML.
func (w *workspace) wholeText(c Config, html []byte) (string, *PageError) {
	page, refusal := w.parse(c, html, false)
	if refusal != nil {
		return "", refusal
	}
	w.keep = slices.Repeat([]bool{true}, len(page.Lines))
	return w.renderer.Text(page, w.keep, c.Markup == Markdown), nil
}

func (w *workspace) parse(c Config, src []byte, isXHTML bool) (*outline.Page, *PageError) {
	w.parser.XHTML = isXHTML
	page, err := w.parser.Parse(src, outline.Limits{Nodes: c.MaxNodes, Depth: c.MaxDepth})
	switch {
	case errors.Is(err, outline.ErrNodes):
		return nil, &PageError{Reason: "too_many_nodes", Err: fmt.Errorf("%w: max_nodes is %d", err, c.MaxNodes)}
	case errors.Is(err, outline.ErrDepth):
		return nil, &PageError{Reason: "too_deep", Err: fmt.Errorf("%w: max_depth is %d", err, c.MaxDepth)}
	}
	return page, nil
}
