package corpus

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/blockzip"
	"github.com/refinedweb-go/refinedweb/corpus/internal/codec"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/internal/text/htmltext"
)

// Create returns a sink that writes a file, in the format of its extension, and
// makes its folder if need be. Nothing touches the disk before the first
// document, and the file gets its name only on Commit, even if it holds none.
// It replaces an older file, but a run that also reads that file fails.
func Create(path string) refinedweb.Sink {
	format, ok := FormatOf(path)
	if !ok {
		return &sink{err: fmt.Errorf("%s: the name must end in .jsonl, .jsonl.gz, .jsonl.zst or .parquet", path)}
	}
	return &sink{format: format, path: path}
}

// NewWriter returns a sink that writes to w, and does not close it. What it has
// written before an Abort stays, but a compressed stream then lacks its last block.
func NewWriter(w io.Writer, format Format) refinedweb.Sink {
	return &sink{format: format, to: w, err: format.Validate()}
}

// A sink starts its encoder when it is first needed, and remembers any error.
type sink struct {
	format Format
	path   string // of the file to make, if to is nil
	to     io.Writer

	file    *atomicfile.File
	encoder refinedweb.Sink
	urls    urlFinder
	value   []byte
	err     error
}

// Begin refuses a bad name, and keeps the run from reading the file that it replaces.
func (s *sink) Begin(run *refinedweb.Run, _ []refinedweb.Column) error {
	if s.err != nil || s.path == "" {
		return s.err
	}
	return run.Replaces(s.path)
}

var errClosed = errors.New("the sink has been committed or aborted")

func (s *sink) Write(doc refinedweb.Document) error {
	if !s.open() {
		return s.err
	}
	if doc.Page != nil && doc.Text == "" { // it was never extracted
		html, err := htmltext.Decode(doc.Page.Body, doc.Page.ContentType)
		if err != nil {
			s.note(fmt.Errorf("%s: %w", doc.Origin, err))
			return s.err
		}
		doc.Text = strings.ToValidUTF8(string(html), "\uFFFD")
	}
	doc.Page = nil
	if err := s.check(doc); err != nil {
		s.note(fmt.Errorf("%s: %w", doc.Name(), err))
	} else {
		s.note(s.encoder.Write(s.complete(doc)))
	}
	return s.err
}

// check refuses fields that would spoil the file, or be lost.
func (s *sink) check(doc refinedweb.Document) error {
	for _, field := range doc.Fields {
		if field.IsText() {
			continue
		}
		s.value = append(s.value[:0], field.JSON()...)
		if err := jsonl.Check(s.value); err != nil {
			return fmt.Errorf("the field %q is not JSON (for a string, use SetText): %w", field.Name, err)
		}
	}
	if value, set := doc.Fields.Get("text"); set && value != "null" && !placesText(doc.Fields) && doc.Fields.Text("text") != doc.Text {
		return errors.New(`the field "text" differs from Text: to change the text, set Text`)
	}
	return nil
}

func placesText(fields refinedweb.Fields) bool {
	return slices.ContainsFunc(fields, refinedweb.Field.IsText)
}

func (s *sink) Commit() error {
	defer s.Abort()
	if s.open() {
		s.note(s.encoder.Commit())
		s.encoder = nil
	}
	if s.err == nil && s.file != nil {
		s.note(s.file.Commit())
		s.file = nil
	}
	return s.err
}

func (s *sink) Abort() {
	if s.encoder != nil {
		s.encoder.Abort()
	}
	if s.file != nil {
		s.file.Abort()
	}
	*s = sink{err: errClosed}
}

// open reports whether the encoder is ready.
func (s *sink) open() bool {
	if s.encoder == nil && s.err == nil {
		s.note(s.start())
	}
	return s.err == nil
}

func (s *sink) start() (err error) {
	var parquet *codec.Codec
	if s.format == Parquet {
		if parquet, err = codec.Parquet(); err != nil {
			return err
		}
	}
	if s.path != "" {
		if s.file, err = atomicfile.Create(s.path); err != nil {
			return err
		}
		s.to = s.file
	}
	switch s.format {
	case Parquet:
		s.encoder = parquet.NewWriter(s.to)
	case JSONLGzip:
		s.encoder = &lineWriter{out: blockzip.NewWriter(s.to, blockzip.Gzip)}
	case JSONLZstd:
		s.encoder = &lineWriter{out: blockzip.NewWriter(s.to, blockzip.Zstd)}
	default:
		s.encoder = &lineWriter{out: blockzip.NewWriter(s.to, blockzip.None)}
	}
	return nil
}

func (s *sink) note(err error) {
	if s.err = err; err != nil && s.path != "" {
		s.err = fmt.Errorf("%s: %w", s.path, err)
	}
}

// complete gives a document that a caller made fields for its text and URL.
func (s *sink) complete(doc refinedweb.Document) refinedweb.Document {
	if placesText(doc.Fields) {
		return doc
	}
	fields := append(make(refinedweb.Fields, 0, len(doc.Fields)+2), refinedweb.TextField("text"))
	if _, ok := doc.Fields.Get("url"); !ok && doc.URL != "" && s.urls.find(doc.Fields) != doc.URL {
		fields.SetText("url", doc.URL)
	}
	for _, field := range doc.Fields {
		if field.Name != "text" {
			fields = append(fields, field)
		}
	}
	doc.Fields = fields
	return doc
}

// A lineWriter writes JSON Lines.
type lineWriter struct {
	out  *blockzip.Writer
	line []byte
}

func (w *lineWriter) Write(doc refinedweb.Document) error {
	line, separator := w.line[:0], byte('{')
	for _, field := range doc.Fields {
		line = append(jsonl.AppendQuoted(append(line, separator), field.Name), ':')
		if separator = ','; field.IsText() {
			line = jsonl.AppendQuoted(line, doc.Text)
		} else {
			// A value may be indented JSON, where a newline is mere white space.
			line = append(line, strings.ReplaceAll(field.JSON(), "\n", " ")...)
		}
	}
	w.line = append(line, '}', '\n')
	_, err := w.out.Write(w.line)
	return err
}

func (w *lineWriter) Commit() error { return w.out.Close() }

func (w *lineWriter) Abort() { w.out.Abort() }
