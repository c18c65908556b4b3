package suffixarray

// Sieve sorts a partition's seeds, which brings together first the segments with
// one minimizer, a group, and within it the equal ones, a class. Equal segments
// are marked at once, so a million copies cost no more than their seeds. Only
// where a group has several classes may parts of them be equal, and then it asks
// for the tokens of each class's first segment.
//
// Requests are written as marks, whose verdicts give the copies in the class.

import (
	"cmp"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

func (s stage) sieve(t *phase.Task) error {
	marks, err := createMarks(t, copyFiles)
	if err != nil {
		return err
	}
	defer marks.Abort()
	requests, err := createMarks(t, requestFiles)
	if err != nil {
		return err
	}
	defer requests.Abort()
	sorter := spill.NewSorter(t.Dir, sorterBytes(t))
	defer sorter.Close()

	var numbers numbering
	width := maxPartitions / partitions(t.Layout)
	err = gather(t, seedFiles, t.Layout.Shards, t.Index*width, (t.Index+1)*width, func(shard int, in *spill.Stream) error {
		for pair := range in.Pairs {
			segment := pair.Value % maxSegments
			pair.Value += numbers.number(newPlace(shard, segment)) - segment
			sorter.Add(pair)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if numbers.end > maxSegments {
		return errTooLarge
	}

	g := group{request: func(c class) {
		requests.write(newMark(numbers.place(c.first), 0, maxWindows, newVerdict(false, c.copies)))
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
