package textstage

import (
	"slices"

	"github.com/refinedweb-go/refinedweb"
)

// The fields by which deduplicating stages that annotate mark a whole document
// as a copy of another. Later stages heed them, in the same run or the next.
const (
	CopyMark          = "copies_duplicate"
	NearDuplicateMark = "minhash_duplicate"
	AllRepeatedMark   = "paragraphs_duplicate"
)

// IsMarkedDuplicate reports whether doc has one of those marks. Such a document
// is not compared, as it would make a duplicate of all of its survivor.
func IsMarkedDuplicate(doc refinedweb.Document) bool {
	return slices.ContainsFunc([]string{CopyMark, NearDuplicateMark, AllRepeatedMark}, func(mark string) bool {
		return isMarked(doc, mark)
	})
}

// VerdictOf returns a [refinedweb.Info.Verdict] that gives a reason to the
// documents whose field mark is true.
func VerdictOf(mark, reason string) func(refinedweb.Document) string {
	return func(doc refinedweb.Document) string {
		if isMarked(doc, mark) {
			return reason
		}
		return ""
	}
}

func isMarked(doc refinedweb.Document, mark string) bool {
	value, _ := doc.Fields.Get(mark)
	return value == "true"
}
