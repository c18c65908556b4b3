package suffixarray

// Sieve and match leave marks for apply, in one section for each shard:
//
//	mark = uvarint(segment<<5 | first window) uvarint(verdict<<5 | windows-1)

import (
	"encoding/binary"
	"slices"

	"github.com/refinedweb-go/refinedweb/internal/phase"
	"github.com/refinedweb-go/refinedweb/internal/spill"
)

// A place names a segment: its shard, then its number. Places sort in input order.
type place uint64

const (
	segmentBits = 40
	maxSegments = 1 << segmentBits
)

func newPlace(shard int, segment uint64) place { return place(shard)<<segmentBits | place(segment) }

func (p place) shard() int      { return int(p >> segmentBits) }
func (p place) segment() uint64 { return uint64(p) % maxSegments }

// A numbering packs places into 40 bits, in order, so that they fit in a pair
// beside a hash. It must be given them shard by shard.
type numbering struct {
	shards []int
	starts []uint64
	end    uint64 // check that it is at most maxSegments
}

func (n *numbering) number(p place) uint64 {
	if len(n.shards) == 0 || n.shards[len(n.shards)-1] != p.shard() {
		n.shards, n.starts = append(n.shards, p.shard()), append(n.starts, n.end)
	}
	number := n.starts[len(n.starts)-1] + p.segment()
	n.end = max(n.end, number+1)
	return number
}

func (n *numbering) place(number uint64) place {
	after, _ := slices.BinarySearch(n.starts, number+1)
	return newPlace(n.shards[after-1], number-n.starts[after-1])
}

// A markWriter writes a task's marks.
type markWriter struct {
	*spill.Writer
	protected int
}

func createMarks(t *phase.Task, kind string) (markWriter, error) {
	w, err := t.Create(kind, t.Layout.Shards, bufferBytes(t))
	return markWriter{w, t.Layout.Protected}, err
}

// mark gives a verdict on some windows of a segment, unless it is protected.
func (w markWriter) mark(p place, first, windows int, v verdict) {
	if v != 0 && p.shard() >= w.protected {
		var buf [2 * binary.MaxVarintLen64]byte
		record := binary.AppendUvarint(buf[:0], p.segment()<<windowBits|uint64(first))
		w.Append(p.shard(), binary.AppendUvarint(record, uint64(v)<<windowBits|uint64(windows-1)))
	}
}

// A mark is a verdict on windows that follow each other, as apply sorts it.
type mark spill.Pair

func readMark(in *spill.Stream) mark { return mark{Key: in.Uvarint(), Value: in.Uvarint()} }

func (m mark) segment() uint64  { return m.Key >> windowBits }
func (m mark) first() int       { return int(m.Key % maxWindows) }
func (m mark) windows() int     { return int(m.Value%maxWindows) + 1 } // or fewer, if the segment ends
func (m mark) verdict() verdict { return verdict(m.Value >> windowBits) }

// A class is a set of equal segments or windows, met in sorted pairs.
type class struct {
	hash   spill.Pair // the pairs, without their numbers
	first  uint64     // the least number
	copies uint64
}

// classes divides sorted pairs, which end in numbers of the given width, into
// classes. It calls later on each member but the first, and then done.
func classes(t *phase.Task, sorter *spill.Sorter, width int, later func(number uint64), done func(class)) error {
	var current class
	var seen uint16
	for pair := range sorter.Sorted {
		if seen++; seen == 0 && t.Err() != nil {
			return t.Err()
		}
		number := pair.Value & (1<<width - 1)
		pair.Value -= number
		if current.copies > 0 && pair == current.hash {
			current.copies++
			later(number)
			continue
		}
		if current.copies > 0 {
			done(current)
		}
		current = class{pair, number, 1}
	}
	if current.copies > 0 {
		done(current)
	}
	return sorter.Err()
}

// verdictOnFirst returns the verdict on the first member of a class.
func (c class) verdictOnFirst(keepFirst bool) verdict {
	if c.copies == 1 {
		return 0
	}
	return newVerdict(!keepFirst, c.copies)
}
