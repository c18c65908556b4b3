// Package parquet makes package corpus read and write Apache Parquet. Importing
// it is enough:
//
//	import _ "github.com/refinedweb-go/refinedweb/corpus/parquet"
//
// A row becomes a document whose fields hold the columns as JSON, without loss,
// and whose Schema holds their types, from which the writer restores them. For
// any other field the writer infers a type from all its values.
//
// The reader holds one page of each column at a time, and the writer one row
// group. Until the last document has settled the schema, the writer keeps the
// compressed rows in a temporary file beside the output.
package parquet

import (
	"context"
	"fmt"
	"io"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/internal/codec"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

func init() {
	codec.RegisterParquet(codec.Codec{
		Read:      read,
		NewWriter: func(w io.Writer) refinedweb.Sink { return newWriter(w) },
	})
}

// CreateLike is [corpus.Create] for the output of one input. If path is Parquet
// and gets no document, it still has the columns of the input, if that is
// Parquet too, so that readers can take it together with its neighbours.
func CreateLike(ctx context.Context, path string, like corpus.Input) refinedweb.Sink {
	if format, _ := corpus.FormatOf(path); format != corpus.Parquet {
		return corpus.Create(path)
	}
	return &likeSink{Sink: corpus.Create(path), writeEmpty: func() error { return writeEmpty(ctx, path, like) }}
}

type likeSink struct {
	refinedweb.Sink
	writeEmpty func() error // nil once that is out of the question
}

func (s *likeSink) Write(doc refinedweb.Document) error {
	s.writeEmpty = nil
	return s.Sink.Write(doc)
}

func (s *likeSink) Commit() error {
	writeEmpty := s.writeEmpty
	if writeEmpty == nil {
		return s.Sink.Commit()
	}
	s.Abort()
	return writeEmpty()
}

func (s *likeSink) Abort() {
	s.writeEmpty = nil
	s.Sink.Abort()
}

func writeEmpty(ctx context.Context, path string, like corpus.Input) error {
	out, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer out.Abort()
	declared, err := schemaOf(ctx, like, scratchDir(out))
	if err != nil {
		return fmt.Errorf("%s: %w", like.Name, err)
	}
	w := newWriter(out)
	defer w.Abort()
	if err = w.table.declare(declared); err == nil {
		err = w.Commit()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return out.Commit()
}

// schemaOf returns nil for an input that is not Parquet, or is damaged: the run
// that read it has dealt with that.
func schemaOf(ctx context.Context, input corpus.Input, tempDir string) (*schema, error) {
	if input.Size < 0 && input.Version == "" {
		return nil, nil // it may be a pipe, which cannot be read again
	}
	stream, err := input.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	head, err := io.ReadAll(io.LimitReader(stream, int64(len(magic))))
	if err != nil || string(head) != magic {
		return nil, err
	}
	at, seekable := stream.(io.ReaderAt)
	size := input.Size
	if !seekable || size < 0 {
		copied, err := newScratch(tempDir)
		if err != nil {
			return nil, err
		}
		defer copied.discard()
		if _, err := copied.Write(head); err != nil {
			return nil, err
		}
		if _, err := io.Copy(copied, stream); err != nil {
			return nil, err
		}
		at, size = copied, copied.size
	}
	f := &file{at: at, size: size, limit: corpus.Default().MaxLineBytes}
	if err := f.open(); err != nil {
		return nil, f.failure
	}
	return f.schema, nil
}
