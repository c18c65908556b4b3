package parquet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"
)

const (
	pageBytes = 1 << 20
	// maxEncoders bounds the row groups that are encoded at once, and so the memory.
	maxEncoders = 4
	// batchValues is about how many values are shredded before parquet-go gets them.
	batchValues = 4096
)

// encode writes a file through parquet-go, from the waiting rows that load gives
// for each row group. The pages are version 1, PLAIN and zstd with a checksum,
// which every reader takes.
//
// The library is told only how values are stored, and its footer is replaced: it
// rewrites some types, and its statistics would quote whole texts.
func encode(out io.Writer, s *schema, columns []*column, groups int, load func(int, []byte) ([]byte, error)) error {
	physical, err := s.physical()
	if err != nil {
		return err
	}
	options := []pq.WriterOption{
		physical, pq.Compression(&pq.Zstd), pq.DataPageVersion(1), pq.PageBufferSize(pageBytes), pq.WriteBufferSize(0),
		pq.DefaultEncoding(&pq.Plain), pq.DataPageStatistics(false), pq.CreatedBy("refinedweb", "2", "parquet-go"),
	}
	for _, leaf := range s.leaves {
		options = append(options, pq.SkipPageBounds(leaf.path...))
	}
	buffered := bufio.NewWriterSize(out, 64<<10)
	body := &struct{ io.Writer }{buffered}
	w := pq.NewWriter(body, options...)

	encoders := make([]groupEncoder, min(groups, runtime.GOMAXPROCS(0), maxEncoders))
	for i := range encoders {
		encoders[i] = groupEncoder{schema: s, columns: columns, shredder: newShredder(s), out: w.BeginRowGroup()}
	}
	for first := 0; first < groups; first += len(encoders) {
		if err := encodeGroups(encoders[:min(len(encoders), groups-first)], first, load); err != nil {
			return err
		}
	}
	if groups == 0 {
		_, _ = buffered.WriteString(magic) // Flush reports any error
	}
	body.Writer = io.Discard
	if err := w.Close(); err != nil {
		return err
	}
	footer, err := exactFooter(w.File().Metadata(), s)
	_, _ = buffered.Write(footer)
	return errors.Join(err, buffered.Flush())
}

// encodeGroups encodes one row group with each encoder, and writes them in order.
func encodeGroups(encoders []groupEncoder, first int, load func(int, []byte) ([]byte, error)) error {
	var running errgroup.Group
	for i := range encoders {
		e := &encoders[i]
		running.Go(func() (err error) {
			if e.rows, err = load(first+i, e.rows); err != nil {
				return err
			}
			return e.encode()
		})
	}
	if err := running.Wait(); err != nil {
		return err
	}
	for _, e := range encoders {
		if _, err := e.out.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// A groupEncoder turns waiting rows into the pages of a row group.
type groupEncoder struct {
	schema   *schema
	columns  []*column // one for each child of the schema's root
	shredder *shredder
	out      *pq.ConcurrentRowGroupWriter
	rows     []byte
}

func (e *groupEncoder) encode() error {
	cells := make([][]byte, len(e.columns))
	batchStart := len(e.rows)
	for rows := e.rows; len(rows) > 0; {
		rows = splitRow(cells, rows)
		for i, n := range e.schema.root.children {
			cell := cells[e.columns[i].index]
			switch {
			case len(cell) > math.MaxInt32-2*pageBytes:
				return fmt.Errorf("a value of %q is too large for Parquet, whose pages hold 2 GiB", n.name())
			case e.columns[i].isText:
				e.shredder.add(n.first, pq.ByteArrayValue(cell), 0, n.def)
			case !e.shredder.value(n, cell, 0):
				return fmt.Errorf("column %q cannot hold %.40q", n.name(), cell)
			}
		}
		if e.shredder.count >= batchValues || batchStart-len(rows) >= pageBytes/8 || len(rows) == 0 {
			if err := e.writeBatch(); err != nil {
				return err
			}
			batchStart = len(rows)
		}
	}
	return e.out.Flush()
}

func (e *groupEncoder) writeBatch() error {
	for i, w := range e.out.ColumnWriters() {
		if _, err := w.WriteRowValues(e.shredder.leaves[i]); err != nil {
			return err
		}
	}
	e.shredder.reset(e.schema.root)
	return nil
}

// physical returns the schema without its annotations. The library's own groups
// sort their fields by name, so it gets the schema as that of an empty file.
func (s *schema) physical() (*pq.Schema, error) {
	var bare format.FileMetaData
	for _, e := range s.root.elements {
		bare.Schema = append(bare.Schema, format.SchemaElement{
			Name: e.Name, Type: e.Type, TypeLength: e.TypeLength, RepetitionType: e.RepetitionType, NumChildren: e.NumChildren,
		})
	}
	empty, err := appendFooter([]byte(magic), &bare)
	if err != nil {
		return nil, err
	}
	f, err := pq.OpenFile(bytes.NewReader(empty), int64(len(empty)))
	if err != nil {
		return nil, err
	}
	return f.Schema(), nil
}

// exactFooter returns the library's footer with the schema's own types, and
// without the page index, whose bounds are false since they were not kept.
func exactFooter(meta *format.FileMetaData, s *schema) ([]byte, error) {
	meta.Schema = s.root.elements
	meta.KeyValueMetadata = s.hints
	for _, group := range meta.RowGroups {
		for i, chunk := range group.Columns {
			group.Columns[i] = format.ColumnChunk{MetaData: chunk.MetaData}
		}
	}
	return appendFooter(nil, meta)
}

func appendFooter(dst []byte, meta *format.FileMetaData) ([]byte, error) {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), meta)
	dst = append(dst, footer...)
	dst = le.AppendUint32(dst, uint32(len(footer)))
	return append(dst, magic...), err
}
