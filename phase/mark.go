package phase

import "github.com/refinedweb-go/refinedweb"

// A mark is a field that a stage sets to true on a document that it would drop,
// when it is to annotate instead. These say that the whole document repeats
// another. They are part of the data, and hold in later runs too.
const (
	CopyMark          = "copies_duplicate"
	NearDuplicateMark = "minhash_duplicate"
	AllRepeatedMark   = "paragraphs_duplicate"
)

// IsMarkedDuplicate reports whether doc has one of those marks. A stage that
// cuts repeated text must pass over such a document, which would otherwise make
// a repeat of all of its survivor.
func IsMarkedDuplicate(doc refinedweb.Document) bool {
	return isMarked(doc, CopyMark) || isMarked(doc, NearDuplicateMark) || isMarked(doc, AllRepeatedMark)
}

// VerdictOf returns a [refinedweb.Info.Verdict] that gives a reason to the
// documents with a mark.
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
