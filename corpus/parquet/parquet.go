// Package parquet makes package corpus read and write Apache Parquet. Importing
// it is enough:
//
//	import _ "github.com/refinedweb-go/refinedweb/corpus/parquet"
//
// A row becomes a document whose fields hold the columns as JSON, without loss,
// and whose Schema holds their types, from which the writer restores them. For
// any other field the writer infers a type from all its values.
//
// The reader holds one page of each column at a time, and the writer a few row
// groups. Until the last document has settled the schema, the writer keeps the
// rows in a temporary file beside the output.
package parquet

import (
	"github.com/refinedweb-go/refinedweb/corpus"
)

func init() {
	corpus.RegisterFormat(corpus.Codec{
		Format:    corpus.Parquet,
		Magic:     []string{magic},
		Read:      read,
		Schema:    readSchema,
		TextRatio: 3,
		NewWriter: newWriter,
	})
}
