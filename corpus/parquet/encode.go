package parquet

import (
	"bufio"
	"fmt"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// An encoder lays out a file, once its schema is known.
type encoder struct {
	out    *bufio.Writer // it remembers an error until Flush
	offset int64
	schema *schema
	text   *node // nil in a file without rows
	footer format.FileMetaData

	shredder *shredder
	chunks   []chunk // of the current row group, one for each leaf
}

type chunk struct {
	packed []byte
	size   chunkSize
}

func newEncoder(out io.Writer, s *schema, text *column) *encoder {
	e := &encoder{
		out: bufio.NewWriterSize(out, 256<<10), offset: int64(len(magic)), schema: s,
		footer:   format.FileMetaData{Version: 1, Schema: s.root.elements, KeyValueMetadata: s.hints, CreatedBy: "refinedweb version 1"},
		shredder: newShredder(s), chunks: make([]chunk, len(s.leaves)),
	}
	if text != nil {
		e.text = s.root.children[text.index]
	}
	_, _ = e.out.WriteString(magic)
	return e
}

func (e *encoder) writeGroup(g group, scratch io.ReaderAt) error {
	fields := make([]byte, g.fieldsSize)
	if _, err := scratch.ReadAt(fields, g.start+g.text.packed); err != nil {
		return err
	}
	fields, err := s2.Decode(nil, fields)
	if err != nil {
		return err
	}
	if err := e.encodeRows(fields); err != nil {
		return err
	}
	meta := format.RowGroup{NumRows: g.rows, FileOffset: e.offset, Ordinal: int16(len(e.footer.RowGroups))}
	for i, leaf := range e.schema.leaves {
		c := &e.chunks[i]
		if leaf.node == e.text {
			c.size = g.text
			_, err = io.CopyN(e.out, io.NewSectionReader(scratch, g.start, g.text.packed), g.text.packed)
		} else {
			_, err = e.out.Write(c.packed)
		}
		if err != nil {
			return err
		}
		meta.Columns = append(meta.Columns, describeChunk(leaf, c.size, e.offset))
		meta.TotalByteSize += c.size.unpacked
		meta.TotalCompressedSize += c.size.packed
		e.offset += c.size.packed
		*c = chunk{packed: c.packed[:0]}
	}
	e.footer.NumRows += g.rows
	e.footer.RowGroups = append(e.footer.RowGroups, meta)
	return nil
}

// encodeRows fills the chunks of all columns but the text.
func (e *encoder) encodeRows(rows []byte) error {
	values := make([][]byte, len(e.schema.root.children))
	for len(rows) > 0 {
		rows = splitRow(values, rows)
		for i, column := range e.schema.root.children {
			if column != e.text && !e.shredder.value(column, values[i], 0) {
				return fmt.Errorf("column %q cannot hold %.40q", column.name(), values[i])
			}
		}
		if err := e.packPages(len(rows) == 0); err != nil {
			return err
		}
	}
	return nil
}

// packPages packs the pages that are full, or at the end of a row group all.
func (e *encoder) packPages(all bool) (err error) {
	for i := range e.chunks {
		if p, c := &e.shredder.pages[i], &e.chunks[i]; p.full() || all && len(p.defs) > 0 {
			var size chunkSize
			if c.packed, size, err = p.pack(c.packed, e.schema.leaves[i].node); err != nil {
				return err
			}
			c.size.add(size)
		}
	}
	return nil
}

func describeChunk(l leaf, size chunkSize, offset int64) format.ColumnChunk {
	return format.ColumnChunk{MetaData: format.ColumnMetaData{
		Type:                  l.elements[0].Type.V,
		Encoding:              []format.Encoding{format.Plain, format.RLE},
		PathInSchema:          l.path,
		Codec:                 format.Zstd,
		NumValues:             size.entries,
		TotalUncompressedSize: size.unpacked,
		TotalCompressedSize:   size.packed,
		DataPageOffset:        offset,
		Statistics:            format.Statistics{NullCount: size.nulls},
	}}
}

func (e *encoder) writeFooter() error {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &e.footer)
	if err != nil {
		return err
	}
	_, _ = e.out.Write(append(le.AppendUint32(footer, uint32(len(footer))), magic...))
	return e.out.Flush()
}
