package parquet

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/internal/tempfile"
)

// A row group ends with the row that brings it to either size.
const (
	groupBytes = 16 << 20
	groupRows  = 50_000
)

// A writer is a sink that writes one file. Any document can still change the
// schema, so the rows wait until Commit: the last row group in memory, and those
// before it in a scratch file.
type writer struct {
	out   *corpus.Output
	table *table

	rows     []byte // of the last group, as table.add appends them
	rowCount int
	scratch  *tempfile.File
	stored   []*io.SectionReader // the earlier groups
	size     int64               // of scratch
}

func newWriter(out *corpus.Output) (refinedweb.Sink, error) {
	w := &writer{out: out, table: newTable(out.Columns)}
	return w, w.table.setOrigin(out.Schema)
}

func (w *writer) Write(doc refinedweb.Document) (err error) {
	if w.rowCount == groupRows || len(w.rows) >= groupBytes {
		if err := w.storeGroup(); err != nil {
			return err
		}
	}
	w.rowCount++
	if w.rows, err = w.table.add(w.rows, doc); err != nil {
		return fmt.Errorf("%s: %w", doc.Name(), err)
	}
	return nil
}

func (w *writer) storeGroup() (err error) {
	if w.scratch == nil {
		if w.scratch, err = tempfile.Create(w.out.TempDir()); err != nil {
			return err
		}
	}
	n, err := w.scratch.Write(w.rows)
	w.stored = append(w.stored, io.NewSectionReader(w.scratch, w.size, int64(n)))
	w.size += int64(n)
	w.rows = w.rows[:0]
	w.rowCount = 0
	return err
}

func (w *writer) Commit() error {
	defer w.Abort()
	s, columns, err := w.table.schema()
	if err != nil {
		return err
	}
	groups := len(w.stored)
	if w.rowCount > 0 {
		groups++
	}
	return encode(w.out, s, columns, groups, w.group)
}

// group returns the rows of a row group, in buffer if they have to be read.
func (w *writer) group(index int, buffer []byte) ([]byte, error) {
	if index == len(w.stored) {
		return w.rows, nil
	}
	buffer = grown(buffer, int(w.stored[index].Size()))
	_, err := io.ReadFull(w.stored[index], buffer)
	return buffer, err
}

func (w *writer) Abort() {
	if w.scratch != nil {
		w.scratch.Discard()
	}
	*w = writer{}
}

// appendCell appends one value of a waiting row: its column's number from 1, its
// length and its bytes. A zero ends the row.
func appendCell(row []byte, column int, value string) []byte {
	row = binary.AppendUvarint(row, uint64(column)+1)
	row = binary.AppendUvarint(row, uint64(len(value)))
	return append(row, value...)
}

// splitRow sets the value of each column, nil if absent, from the row at the
// start of rows, and returns the rows after it.
func splitRow(cells [][]byte, rows []byte) []byte {
	clear(cells)
	for rows[0] != 0 {
		column, n := binary.Uvarint(rows)
		length, m := binary.Uvarint(rows[n:])
		rows = rows[n+m:]
		cells[column-1] = rows[:length]
		rows = rows[length:]
	}
	return rows[1:]
}
