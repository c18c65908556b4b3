package suffixarray

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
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
	end    uint64 // past the last number; the caller checks that it is at most maxSegments
}

func (n *numbering) number(p place) uint64 {
	if len(n.shards) == 0 || n.shards[len(n.shards)-1] != p.shard() {
		n.shards = append(n.shards, p.shard())
		n.starts = append(n.starts, n.end)
	}
	number := n.starts[len(n.starts)-1] + p.segment()
	n.end = max(n.end, number+1)
	return number
}

func (n *numbering) place(number uint64) place {
	after, _ := slices.BinarySearch(n.starts, number+1)
	return newPlace(n.shards[after-1], number-n.starts[after-1])
}

// A class is a set of equal segments or windows, met in sorted pairs.
type class struct {
	hash   spill.Pair // the pairs, without their numbers
	first  uint64     // the least number
	copies uint64
}

// classes divides sorted pairs, which end in numbers of the given width, into
// classes. It calls later on each member but the first, with the class so far,
// and then done on the whole class.
func classes(t *phase.Task, sorter *spill.Sorter, width int, later func(c class, number uint64), done func(class)) error {
	const checkEvery = 1 << 16
	var current class
	seen := 0
	for pair := range sorter.Sorted {
		seen++
		if seen%checkEvery == 0 && t.Err() != nil {
			return t.Err()
		}
		number := pair.Value & (1<<width - 1)
		pair.Value -= number
		if current.copies > 0 && pair == current.hash {
			current.copies++
			later(current, number)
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
