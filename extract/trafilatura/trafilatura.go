// Package trafilatura adds the engine "trafilatura" to package extract:
//
//	import _ "github.com/refinedweb-go/refinedweb/extract/trafilatura"
//
// The engine is go-trafilatura, a port of the RefinedWeb paper's extractor. It
// runs on the whole page, without reader comments, and with its fallback
// extractors on, as Python's trafilatura has them by default.
package trafilatura

import (
	"bytes"
	"net/url"

	"github.com/markusmobius/go-trafilatura"
	"golang.org/x/net/html"

	"github.com/refinedweb-go/refinedweb/extract"
)

func init() {
	extract.Register(extract.Engine{Name: extract.Trafilatura, Version: 1, Content: content})
}

func content(page extract.Page) ([]byte, error) {
	root, err := html.Parse(bytes.NewReader(page.HTML))
	if err != nil {
		// The parser's only limit is on depth.
		return nil, &extract.PageError{Reason: "too_deep", Err: err}
	}
	// Under these options, the library's only error is that it found no text.
	result, _ := trafilatura.ExtractDocument(root, options(page))
	if result == nil {
		return nil, nil
	}
	var out bytes.Buffer
	err = html.Render(&out, result.ContentNode)
	return out.Bytes(), err
}

func options(page extract.Page) trafilatura.Options {
	options := trafilatura.Options{EnableFallback: true, ExcludeComments: true, HtmlDateMode: trafilatura.Disabled}
	if page.FavorPrecision {
		options.Focus = trafilatura.FavorPrecision
	}
	if address, err := url.ParseRequestURI(page.URL); err == nil {
		options.OriginalURL = address
	}
	return options
}
