// Package textstage keeps crawled pages out of stages that judge text. Until it
// is extracted a page has none, so they would drop every page as empty.
package textstage

import (
	"errors"

	"github.com/refinedweb-go/refinedweb"
)

// ErrPage is the error for a document that still has a Page.
var ErrPage = errors.New("it is a crawled page with no text yet: the extract stage must come first")

// Step is [refinedweb.Step] for a function that needs text.
func Step(name, fingerprint string, do func(*refinedweb.Document, *refinedweb.Notes) error) refinedweb.Stage {
	return refinedweb.Step(name, fingerprint, func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		if doc.Page != nil {
			return ErrPage
		}
		return do(doc, notes)
	})
}
