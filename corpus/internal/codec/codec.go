// Package codec lets package corpus use Parquet without linking it.
package codec

import (
	"errors"
	"io"
	"iter"

	"github.com/refinedweb-go/refinedweb"
)

// A Codec reads and writes a format.
type Codec struct {
	// Read yields the documents of a file, with their Origin, and reports to run
	// as a [refinedweb.Source] does. The caller sets any empty URL from the fields.
	Read func(run *refinedweb.Run, file File) iter.Seq[refinedweb.Document]
	// NewWriter returns a sink that writes a whole file to w, and does not close
	// it. Each document that it gets has no Page, one field for its text, and
	// valid JSON in the others.
	NewWriter func(w io.Writer) refinedweb.Sink
}

// A File is an input that can be read in any order, and the settings to read it by.
type File struct {
	io.ReaderAt
	Name string
	Size int64

	TextFields  []string // the preferred one first
	MaxRowBytes int
}

var parquet *Codec

// RegisterParquet is for the init function of the package that implements it.
func RegisterParquet(c Codec) { parquet = &c }

// Parquet returns that codec, if the program links it.
func Parquet() (*Codec, error) {
	if parquet == nil {
		return nil, errors.New(`this program needs import _ "github.com/refinedweb-go/refinedweb/corpus/parquet" for Parquet`)
	}
	return parquet, nil
}

// TooBad reports whether so many bad records make a file damaged, in any format.
func TooBad(bad, total int64) bool { return 2*bad > total || bad > max(10, total/100) }
