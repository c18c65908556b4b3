package suffixarray

// Sieve sorts a partition's seeds, which brings together first the segments with
// one minimizer, a group, and within it the equal ones, a class. Equal segments
// are marked at once, so a million copies cost no more than their seeds. Only
// where a group has several classes may parts of them be equal, and then it asks
// for the tokens of each class's first segment.
//
// Requests are pairs, in one section for each band of shards:
//
//	place, then 32 bits of the minimizer, 8 of the partition and 24 of copies

import (
	"cmp"

	"github.com/refinedweb-go/refinedweb/internal/phase"
	"github.com/refinedweb-go/refinedweb/internal/spill"
)

const copiesBits = 24

func (s stage) sieve(t *phase.Task) error {
	marks, err := createMarks(t, copyFiles)
	if err != nil {
		return err
	}
	defer marks.Abort()
	bands := bandsOf(t.Layout)
	requests, err := t.Create(requestFiles, bands.count, bufferBytes(t))
	if err != nil {
		return err
	}
	defer requests.Abort()
	sorter := spill.NewSorter(t.Dir, sorterBytes(t))
	defer sorter.Close()

	var numbers numbering
	width := maxPartitions / partitions(t.Layout)
	err = gather(t, seedFiles, t.Layout.Shards, t.Index*width, (t.Index+1)*width, func(shard int, in *spill.Stream) {
		for pair := range in.Pairs {
			segment := pair.Value % maxSegments
			pair.Value += numbers.number(newPlace(shard, segment)) - segment
			sorter.Add(pair)
		}
	})
	if err != nil {
		return err
	}
	if numbers.end > maxSegments {
		return errTooLarge
	}

	g := group{request: func(c class) {
		p := numbers.place(c.first)
		requests.AppendPair(bands.of(p.shard()), spill.Pair{
			Key:   uint64(p),
			Value: c.hash.Key>>32<<32 | uint64(t.Index)<<copiesBits | min(c.copies, 1<<copiesBits-1),
		})
	}}
	later := func(number uint64) { marks.mark(numbers.place(number), 0, maxWindows, newVerdict(true, 0)) }
	err = classes(t, sorter, segmentBits, later, func(c class) {
		first, v := numbers.place(c.first), c.verdictOnFirst(s.KeepFirst)
		marks.mark(first, 0, maxWindows, v)
		g.add(c, !v.duplicate() && first.shard() >= t.Layout.Protected)
	})
	if err != nil {
		return err
	}
	return cmp.Or(marks.Commit(), requests.Commit())
}

// A group requests the classes of one minimizer after another, provided that
// there are several and the fate of one is still open.
type group struct {
	request   func(class)
	minimizer uint64
	classes   int
	open      bool
	waiting   []class
}

// maxWaiting bounds memory: a larger group is requested whether open or not.
const maxWaiting = 4096

func (g *group) add(c class, open bool) {
	if minimizer := c.hash.Key >> 32; minimizer != g.minimizer {
		g.minimizer, g.classes, g.open, g.waiting = minimizer, 0, false, g.waiting[:0]
	}
	g.classes++
	g.waiting = append(g.waiting, c)
	if g.open = g.open || open || g.classes > maxWaiting; g.open && g.classes > 1 {
		for _, c := range g.waiting {
			g.request(c)
		}
		g.waiting = g.waiting[:0]
	}
}
