package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/klauspost/compress/s2"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
	"github.com/refinedweb-go/refinedweb/corpus/internal/tempfile"
)

// A row group ends with the row that brings it to either size.
const (
	groupBytes = 16 << 20
	groupRows  = 50_000
)

// maxPacking bounds the pages that are compressed at once, and so the memory.
const maxPacking = 8

// A writer is a sink that writes one file.
//
// Any document can still change the schema, so nothing is written before Commit.
// But the text, which is most of the bytes, is always a string: its pages are
// compressed as they fill, on all cores, and wait in a scratch file. After each
// row group's pages come its other fields, as JSON, for Commit to encode.
//
// parquet-go's own writer does not serve: it needs the schema first, rewrites
// some types, and either copies whole texts into the footer as statistics or
// writes a page index with false bounds.
type writer struct {
	out     *corpus.Output
	table   *table
	scratch *tempfile.File
	err     error

	groups  []group // finished
	group   group
	fields  []byte // of the current group's rows
	text    *textPage
	packing []*textPage // oldest first
	spare   []*textPage
}

// A group says where a row group lies in the scratch file.
type group struct {
	rows       int64
	textBytes  int
	start      int64 // of the text's pages
	text       chunkSize
	fieldsSize int64
}

type textPage struct {
	page
	done   chan struct{}
	packed []byte
	size   chunkSize
	err    error
}

var errFinished = errors.New("the Parquet file has been committed or aborted")

func newWriter(out *corpus.Output) (refinedweb.Sink, error) {
	w := &writer{out: out, table: newTable(), text: new(textPage)}
	declared, err := decodeSchema(out.Schema)
	if declared != nil {
		err = w.table.declare(declared)
	}
	return w, err
}

func (w *writer) Write(doc refinedweb.Document) error {
	if w.err == nil {
		w.err = w.add(doc)
	}
	return w.err
}

func (w *writer) add(doc refinedweb.Document) (err error) {
	if w.scratch == nil {
		if w.scratch, err = tempfile.Create(w.out.TempDir()); err != nil {
			return err
		}
	}
	if w.fields, err = w.table.add(w.fields, doc); err != nil {
		return fmt.Errorf("%s: %w", doc.Name(), err)
	}
	text := jsonl.ValidUTF8(doc.Text)
	w.text.addLevels(0, w.table.text.declared.def)
	w.text.values = append(le.AppendUint32(w.text.values, uint32(len(text))), text...)
	w.group.rows++
	w.group.textBytes += len(text)
	switch {
	case w.group.rows == groupRows || w.group.textBytes+len(w.fields) >= groupBytes:
		return w.endGroup()
	case w.text.full():
		w.startPacking()
		return w.storePages(min(runtime.GOMAXPROCS(0), maxPacking))
	}
	return nil
}

func (w *writer) startPacking() {
	p, column := w.text, w.table.text.declared
	p.done = make(chan struct{})
	go func() {
		defer close(p.done)
		p.packed, p.size, p.err = p.pack(p.packed[:0], column)
	}()
	w.packing, w.text = append(w.packing, p), new(textPage)
	if last := len(w.spare) - 1; last >= 0 {
		w.text, w.spare = w.spare[last], w.spare[:last]
	}
}

// storePages waits for the oldest pages until few enough are left.
func (w *writer) storePages(leave int) error {
	for ; len(w.packing) > leave; w.packing = w.packing[1:] {
		p := w.packing[0]
		if <-p.done; p.err != nil {
			return p.err
		}
		if _, err := w.scratch.Write(p.packed); err != nil {
			return err
		}
		if w.group.text.add(p.size); cap(p.values) <= 4*pageBytes {
			w.spare = append(w.spare, p)
		}
	}
	return nil
}

func (w *writer) endGroup() error {
	if len(w.text.defs) > 0 {
		w.startPacking()
	}
	fields := s2.EncodeSnappy(nil, w.fields)
	if err := w.storePages(0); err != nil {
		return err
	}
	_, err := w.scratch.Write(fields)
	w.group.fieldsSize = int64(len(fields))
	w.groups = append(w.groups, w.group)
	w.group, w.fields = group{start: w.group.start + w.group.text.packed + w.group.fieldsSize}, w.fields[:0]
	return err
}

func (w *writer) Commit() error {
	defer w.Abort()
	if w.err == nil && w.group.rows > 0 {
		w.err = w.endGroup()
	}
	if w.err != nil {
		return w.err
	}
	s, err := w.table.schema()
	if err != nil {
		return err
	}
	e := newEncoder(w.out, s, w.table.text)
	for _, g := range w.groups {
		if err := e.writeGroup(g, w.scratch); err != nil {
			return err
		}
	}
	return e.writeFooter()
}

func (w *writer) Abort() {
	for _, p := range w.packing {
		<-p.done
	}
	if w.scratch != nil {
		w.scratch.Discard()
	}
	*w = writer{err: cmp.Or(w.err, errFinished)}
}
