package extract

import (
	"fmt"

	"github.com/markusmobius/go-trafilatura"
	"golang.org/x/net/html"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// chooseByTrafilatura sets keep for the lines that go-trafilatura takes for the main text.
func chooseByTrafilatura(page *outline.Page, favorPrecision bool, keep []bool) error {
	options := trafilatura.Options{ExcludeComments: true, HtmlDateMode: trafilatura.Disabled}
	if favorPrecision {
		options.Focus = trafilatura.FavorPrecision
	}
	content, err := contentNode(skeleton(page), options)
	if content == nil {
		return err
	}
	for node := range content.Descendants() {
		if node.Type == html.TextNode {
			markLines(node.Data, keep)
		}
	}
	for i := range keep {
		if follows(page, i) {
			keep[i] = keep[i-1]
		}
	}
	return nil
}

// contentNode runs the library. It returns nil if the page has no main text.
func contentNode(root *html.Node, options trafilatura.Options) (content *html.Node, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("go-trafilatura panicked: %v", cause)
		}
	}()
	// Under these options, the library's only error is that it found no text.
	if result, _ := trafilatura.ExtractDocument(root, options); result != nil {
		content = result.ContentNode
	}
	return content, nil
}
