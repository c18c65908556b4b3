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
	"golang.org/x/net/html/atom"

	"github.com/refinedweb-go/refinedweb/extract"
)

func init() { extract.Register(DefaultLimits().Engine(extract.Trafilatura)) }

// Engine returns the library as an engine with these limits. Register it under
// a name of your own to use other limits than the default ones.
func (l Limits) Engine(name string) extract.Engine {
	return extract.Engine{Name: name, Version: 1, Content: l.content}
}

func (l Limits) content(page extract.Page) ([]byte, error) {
	root, err := l.parse(page.HTML)
	if err != nil {
		return nil, err
	}
	// Under these options, the library's only error is that it found no text.
	result, _ := trafilatura.ExtractDocument(root, options(page))
	if result == nil {
		return nil, nil
	}
	// The library names a block of code as it does a word of code.
	for node := range result.ContentNode.ChildNodes() {
		if node.Type == html.ElementNode && node.Data == "code" {
			node.Data = "pre"
			node.DataAtom = atom.Pre
		}
	}
	var out bytes.Buffer
	err = html.Render(&out, result.ContentNode)
	return out.Bytes(), err
}

func options(page extract.Page) trafilatura.Options {
	options := trafilatura.Options{
		EnableFallback:  true,
		ExcludeComments: true,
		HtmlDateMode:    trafilatura.Disabled, // the date is slow to find, and has no effect on the text
	}
	if page.FavorPrecision {
		options.Focus = trafilatura.FavorPrecision
	}
	if address, err := url.ParseRequestURI(page.URL); err == nil {
		options.OriginalURL = address
	}
	return options
}
