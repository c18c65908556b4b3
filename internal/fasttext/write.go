package fasttext

import (
	"bufio"
	"encoding/binary"
	"io"
)

// Write writes the model as fastText stores it.
func (f *File) Write(w io.Writer) error {
	e := encoder{bufio.NewWriterSize(w, 1<<20)}
	c := counts{int32(len(f.Words) + len(f.Labels)), int32(len(f.Words)), int32(len(f.Labels)), f.Tokens, -1}
	if f.Pruned {
		c.Kept = int64(len(f.Kept))
	}
	e.put(int32(magic), int32(version), f.Args, c)
	for kind, entries := range [][]Entry{f.Words, f.Labels} {
		for _, entry := range entries {
			e.put([]byte(entry.Text), byte(0), entry.Count, byte(kind))
		}
	}
	e.put(f.Kept)
	e.matrix(&f.Input, int(f.Args.Dim))
	e.matrix(&f.Output, int(f.Args.Dim))
	return e.w.Flush()
}

// An encoder leaves its first error to Flush.
type encoder struct{ w *bufio.Writer }

func (e encoder) put(values ...any) {
	for _, v := range values {
		data, _ := binary.Append(e.w.AvailableBuffer(), binary.LittleEndian, v) // fails only for types without a fixed size
		_, _ = e.w.Write(data)
	}
}

func (e encoder) matrix(m *Matrix, dim int) {
	size := []int64{int64(m.Rows), int64(dim)}
	q := m.Quantised
	if q == nil {
		e.put(false, size)
		for row := range m.Rows {
			e.put(m.Dense[row*Stride(dim):][:dim])
		}
		return
	}
	e.put(true, m.Norms != nil, size, int32(len(q.Codes)), q.Codes, q.Shape, q.Centroids)
	if n := m.Norms; n != nil {
		e.put(n.Codes, n.Shape, n.Centroids)
	}
}
