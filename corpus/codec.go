package corpus

import (
	"errors"
	"io"
	"iter"
	"sync"

	"github.com/refinedweb-go/refinedweb"
)

// A Codec reads and writes a format whose dependencies live in a package of
// their own. There is one such format: [Parquet].
type Codec struct {
	// Read yields the documents of a file, with their Origin, and reports to run
	// as a [refinedweb.Source] does. The caller sets any empty URL from the fields.
	Read func(run *refinedweb.Run, c Config, file File) iter.Seq[refinedweb.Document]
	// NewWriter returns a sink that writes a whole file to w, and does not close
	// it. Each document that it gets has no Page, and one field for its text.
	NewWriter func(w io.Writer) refinedweb.Sink
}

// A File is an input that can be read in any order. One that came as a stream
// has been copied to the run's temporary folder.
type File struct {
	io.ReaderAt
	Name string
	Size int64
}

var codecs sync.Map // Format to Codec

// Register makes this package read and write a format. The package that
// implements the format calls it from init, so that importing it is enough:
//
//	import _ "github.com/refinedweb-go/refinedweb/corpus/parquet"
func Register(format Format, codec Codec) { codecs.Store(format, codec) }

func parquetCodec() (Codec, error) {
	if codec, ok := codecs.Load(Parquet); ok {
		return codec.(Codec), nil
	}
	return Codec{}, errors.New(`this program needs import _ "github.com/refinedweb-go/refinedweb/corpus/parquet" for Parquet`)
}
