package textstage

import (
	"slices"

	"github.com/refinedweb-go/refinedweb"
)

// IsMarkedDuplicate reports whether an earlier stage has annotated doc as a copy
// of another. Such a document is not compared, as it would make a duplicate of
// all of its survivor.
func IsMarkedDuplicate(doc refinedweb.Document) bool {
	return slices.ContainsFunc([]string{"copies_duplicate", "minhash_duplicate", "paragraphs_duplicate"}, func(field string) bool {
		value, _ := doc.Fields.Get(field)
		return value == "true"
	})
}
