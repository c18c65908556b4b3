package suffixarray

// Sieve and match write marks in one section for each band of shards. Collect
// sorts a band's marks into one section for each shard, so that apply need not
// open a file of every partition.
//
//	mark = uvarint(shard) uvarint(segment) uvarint(first window) uvarint(verdict<<5 | windows-1)

import (
	"encoding/binary"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A mark is a verdict on some windows of a segment. Marks sort in input order.
type mark spill.Pair

const firstShift = 56

func newMark(p place, first, windows int, v verdict) mark {
	return mark{Key: uint64(p), Value: uint64(first)<<firstShift | uint64(v)<<windowBits | uint64(windows-1)}
}

func (m mark) place() place     { return place(m.Key) }
func (m mark) first() int       { return int(m.Value >> firstShift) }
func (m mark) windows() int     { return int(m.Value%maxWindows) + 1 } // or fewer, if the segment ends
func (m mark) verdict() verdict { return verdict(m.Value % (1 << firstShift) >> windowBits) }

func (m mark) write(out *spill.Writer, section int) {
	record := make([]byte, 0, 3*binary.MaxVarintLen64)
	record = binary.AppendUvarint(record, uint64(m.place().shard()))
	record = binary.AppendUvarint(record, m.place().segment())
	record = append(record, byte(m.first()))
	out.Append(section, binary.AppendUvarint(record, m.Value%(1<<firstShift)))
}

// readMark reports false at the end of the stream, and after an error.
func readMark(in *spill.Stream) (m mark, ok bool) {
	if !in.More() {
		return m, false
	}
	m.Key = uint64(newPlace(int(in.Uvarint()), in.Uvarint()))
	m.Value = in.Uvarint()<<firstShift | in.Uvarint()
	return m, in.Err() == nil
}

// A markWriter writes the marks of a task of sieve or match.
type markWriter struct {
	*spill.Writer
	bands     bands
	protected int
}

func createMarks(t *phase.Task, kind string) (markWriter, error) {
	bands := bandsOf(t.Layout)
	w, err := t.Create(kind, bands.count, bufferBytes(t))
	return markWriter{w, bands, t.Layout.Protected}, err
}

// mark gives a verdict on some windows of a segment, unless it is protected.
func (w markWriter) mark(p place, first, windows int, v verdict) {
	if v != 0 && p.shard() >= w.protected {
		w.write(newMark(p, first, windows, v))
	}
}

func (w markWriter) write(m mark) { m.write(w.Writer, w.bands.of(m.place().shard())) }

// gatherMarks hands a sorter the marks of one kind on the task's band of shards.
func gatherMarks(t *phase.Task, kind string, sorter *spill.Sorter) error {
	return t.Gather(kind, partitions(t.Layout), t.Index, t.Index+1, func(_ int, in *spill.Stream) error {
		for m, ok := readMark(in); ok; m, ok = readMark(in) {
			sorter.Add(spill.Pair(m))
		}
		return nil
	})
}

func collect(t *phase.Task) error {
	sorter := spill.NewSorter(t.Dir, sorterBytes(t))
	defer sorter.Close()
	for _, kind := range []string{copyFiles, matchFiles} {
		if err := gatherMarks(t, kind, sorter); err != nil {
			return err
		}
	}
	bands := bandsOf(t.Layout)
	first := bands.firstShard(t.Index)
	out, err := t.Create(markFiles, bands.firstShard(t.Index+1)-first, bufferBytes(t))
	if err != nil {
		return err
	}
	defer out.Abort()
	for pair := range sorter.Sorted {
		mark(pair).write(out, mark(pair).place().shard()-first)
	}
	if err := sorter.Err(); err != nil {
		return err
	}
	return out.Commit()
}
