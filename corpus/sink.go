package corpus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/blockzip"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

// An Output is where a [Codec] writes. The codec flushes what it has buffered
// when it commits, and closes nothing.
type Output struct {
	// Writer takes the main file's bytes, and compresses them if the format says so.
	io.Writer
	// Files are the main file and then one for each of the codec's Companions,
	// under temporary names. There are none when the output is a stream. A codec
	// that is not Compressible may write to the main file at any offset.
	Files []*os.File
	// Columns are the fields that the pipeline's stages add. A format with types
	// gives them these, even in a file where no document has them.
	Columns []refinedweb.Column
	// Schema is for an output that gets no documents: the Schema that they
	// would have had, or "".
	Schema string
}

// TempDir returns a folder for the codec's scratch files: the output's own,
// since the system's is often small, or is memory. As for [os.CreateTemp], ""
// stands for the system's.
func (o *Output) TempDir() string {
	if len(o.Files) == 0 {
		return ""
	}
	return filepath.Dir(o.Files[0].Name())
}

// Create returns a sink that writes a file in the format of its extension, and
// makes its folder if need be. Nothing touches the disk before the first
// document, and the file gets its name only on Commit, even if it holds none.
// It replaces an older file. A run refuses the sink at its start if the format
// is unknown, and fails if it also reads the file.
func Create(path string) refinedweb.Sink { return create(path) }

func create(path string) *sink {
	name := parseName(path)
	if name.format() == "" {
		return &sink{err: fmt.Errorf("%s: the name must end in the extension of a format: %s", path, listFormats())}
	}
	s := &sink{path: path, codec: name.codec, compression: name.compression}
	s.fail(name.codec.linked())
	return s
}

// CreateLike is [Create] for the documents of one input. If there are none, and
// both files are of one [Format.Typed] format, the output has the input's columns.
func CreateLike(ctx context.Context, path string, like Input) refinedweb.Sink {
	s := create(path)
	if s.err == nil && s.codec.Schema != nil {
		codec := s.codec
		s.schema = func() (string, error) { return schemaOf(ctx, like, codec, filepath.Dir(path)) }
	}
	return s
}

// schemaOf returns "" for an input of another format, and for a damaged one,
// which the run that read it has reported.
func schemaOf(ctx context.Context, input Input, codec *Codec, tempDir string) (string, error) {
	if input.Size < 0 && input.Version == "" {
		return "", nil // it may be a pipe, which cannot be read again
	}
	f := &File{Config: Default(), ctx: ctx, tempDir: tempDir}
	if err := f.open(input); err != nil {
		return "", fmt.Errorf("%s: %w", input.Name, err)
	}
	defer f.close()
	if found, _ := f.detect(); found != codec {
		return "", nil
	}
	schema, err := codec.Schema(f)
	if err := f.judge(err); err != nil && !f.damaged {
		return "", fmt.Errorf("%s: %w", input.Name, err)
	}
	return schema, nil
}

// NewWriter returns a sink that writes to w, and does not close it. What it has
// written before an Abort stays, but a compressed stream then lacks its last block.
func NewWriter(w io.Writer, format Format) refinedweb.Sink {
	if err := format.Validate(); err != nil {
		return &sink{err: err}
	}
	name := format.parse()
	if len(name.codec.Companions) > 0 {
		return &sink{err: fmt.Errorf("the format %s has several files, so it cannot go to a stream", format)}
	}
	return &sink{stream: w, codec: name.codec, compression: name.compression}
}

// A sink starts its codec's writer when it is first needed, and remembers any error.
type sink struct {
	codec       *Codec
	compression *compression
	path        string    // of the file to make, or else
	stream      io.Writer // where to write
	schema      func() (string, error)

	out     Output
	files   []*atomicfile.File
	blocks  *blockzip.Writer // if the codec is Compressible
	writer  refinedweb.Sink
	records recordMaker
	err     error
}

// Begin refuses a bad name, and keeps the run from reading the files that it replaces.
func (s *sink) Begin(run *refinedweb.Run, columns []refinedweb.Column) error {
	s.out.Columns = columns
	if s.err != nil || s.path == "" {
		return s.err
	}
	for _, path := range s.codec.Format.Files(s.path) {
		if err := run.Replaces(path); err != nil {
			return err
		}
	}
	return nil
}

var errClosed = errors.New("the sink has been committed or aborted")

func (s *sink) Write(doc refinedweb.Document) error {
	if s.writer == nil && s.err == nil {
		s.fail(s.start())
	}
	if s.err == nil {
		s.fail(s.write(doc))
	}
	return s.err
}

func (s *sink) write(doc refinedweb.Document) error {
	record, err := s.records.complete(doc)
	if err != nil {
		return fmt.Errorf("%s: %w", doc.Name(), err)
	}
	return s.writer.Write(record)
}

func (s *sink) Commit() error {
	defer s.Abort()
	if s.writer == nil && s.err == nil {
		s.fail(s.startEmpty())
	}
	if s.err == nil {
		s.fail(s.finish())
	}
	return s.err
}

func (s *sink) finish() error {
	writer := s.writer
	s.writer = nil
	if err := writer.Commit(); err != nil {
		return err
	}
	if s.blocks != nil {
		if err := s.blocks.Close(); err != nil {
			return err
		}
	}
	// The main file comes last, so that it is never seen without its companions.
	for _, file := range slices.Backward(s.files) {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) Abort() {
	if s.writer != nil {
		s.writer.Abort()
	}
	if s.blocks != nil {
		s.blocks.Abort()
	}
	for _, file := range s.files {
		file.Abort()
	}
	*s = sink{err: errClosed}
}

func (s *sink) startEmpty() (err error) {
	if s.schema != nil {
		if s.out.Schema, err = s.schema(); err != nil {
			return err
		}
	}
	return s.start()
}

func (s *sink) start() error {
	out := &s.out
	out.Writer = s.stream
	if s.path != "" {
		for _, path := range s.codec.Format.Files(s.path) {
			file, err := atomicfile.Create(path)
			if err != nil {
				return err
			}
			s.files = append(s.files, file)
			out.Files = append(out.Files, file.File)
		}
		out.Writer = out.Files[0]
	}
	if s.codec.Compressible {
		method := blockzip.None
		if s.compression != nil {
			method = s.compression.method
		}
		s.blocks = blockzip.NewWriter(out.Writer, method)
		out.Writer = s.blocks
	}
	writer, err := s.codec.NewWriter(out)
	if err == nil {
		s.writer = writer
	}
	return err
}

// fail remembers err, unless it is nil.
func (s *sink) fail(err error) {
	switch {
	case err == nil:
	case s.path == "":
		s.err = err
	default:
		s.err = fmt.Errorf("%s: %w", s.path, err)
	}
}
