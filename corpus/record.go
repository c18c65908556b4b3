package corpus

import (
	"errors"
	"fmt"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
	"github.com/refinedweb-go/refinedweb/internal/text/htmltext"
)

// A recordMaker turns any document into one that a codec can write.
type recordMaker struct {
	urls urlFinder
}

// complete returns doc without a Page, and with fields for its text and URL.
// It refuses fields that would spoil the file, or be lost.
func (m *recordMaker) complete(doc refinedweb.Document) (refinedweb.Document, error) {
	if doc.Page != nil && doc.Text == "" { // it was never extracted
		html, err := htmltext.Decode(doc.Page.Body, doc.Page.ContentType)
		if err != nil {
			return doc, err
		}
		doc.Text = jsonl.ValidUTF8(string(html))
	}
	doc.Page = nil
	for _, field := range doc.Fields {
		if field.IsText() {
			continue
		}
		if err := jsonl.Check(jsonl.Bytes(field.JSON())); err != nil {
			return doc, fmt.Errorf("the field %q is not JSON (for a string, use SetText): %w", field.Name, err)
		}
	}
	if doc.URL != doc.ReadURL {
		doc.Fields = m.urls.store(doc)
	}
	if slices.ContainsFunc(doc.Fields, refinedweb.Field.IsText) {
		return doc, nil
	}
	if value, set := doc.Fields.Get("text"); set && value != "null" && doc.Fields.Text("text") != doc.Text {
		return doc, errors.New(`the field "text" differs from Text: to change the text, set Text`)
	}
	fields := append(make(refinedweb.Fields, 0, len(doc.Fields)+1), refinedweb.TextField("text"))
	for _, field := range doc.Fields {
		if field.Name != "text" {
			fields = append(fields, field)
		}
	}
	doc.Fields = fields
	return doc, nil
}
