package suffixarray

// Sieve sorts a partition's seeds, which brings together first the segments with
// one minimizer, a group, and within it the equal ones, a class. Equal segments
// are marked at once, so a million copies cost no more than their seeds. Only
// where a group has several classes may parts of them be equal, and then it asks
// for the tokens of each class's first segment.
//
// A protected window must be marked in every copy, so in a group that may have
// a protected segment it asks for each segment of the input.
//
// Requests are written as marks, whose verdicts give the copies in the class.

import (
	"cmp"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

type siever struct {
	policy
	task            *phase.Task
	marks, requests markWriter
	numbers         numbering
	protectedGroups minimizerSet
	group           group
}

func (s stage) sieve(t *phase.Task) error {
	if s.AgainstOnly && t.Layout.Protected == 0 {
		return errNoProtected
	}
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

	v := siever{policy: s.policy(t.Layout), task: t, marks: marks, requests: requests}
	if err := v.readSeeds(sorter); err != nil {
		return err
	}
	if err := classes(t, sorter, segmentBits, v.laterSegment, v.firstSegment); err != nil {
		return err
	}
	return cmp.Or(marks.Commit(), requests.Commit())
}

// readSeeds hands the sorter the partition's seeds, numbered across all shards.
func (v *siever) readSeeds(sorter *spill.Sorter) error {
	t := v.task
	width := maxPartitions / partitions(t.Layout)
	err := t.Gather(seedFiles, t.Layout.Shards, t.Index*width, (t.Index+1)*width, func(shard int, in *spill.Stream) error {
		for seed := range in.Pairs {
			segment := seed.Value % maxSegments
			at := newPlace(shard, segment)
			if v.protects(at) { // protected shards come first
				v.protectedGroups.add(minimizerOf(seed))
			} else if v.againstOnly && !v.protectedGroups.mayHave(minimizerOf(seed)) {
				continue
			}
			seed.Value += v.numbers.number(at) - segment
			sorter.Add(seed)
		}
		return nil
	})
	if err == nil && v.numbers.end > maxSegments {
		return errTooLarge
	}
	return err
}

// minimizerOf returns the bits of its minimizer that a seed holds.
func minimizerOf(seed spill.Pair) uint32 { return uint32(seed.Key >> 32) }

// nearProtected reports whether a class of the input may share windows with a protected one.
func (v *siever) nearProtected(c class) bool {
	return v.protectedGroups.mayHave(minimizerOf(c.hash)) && !v.protects(v.numbers.place(c.first))
}

func (v *siever) laterSegment(c class, number uint64) {
	if v.nearProtected(c) {
		v.offer(class{hash: c.hash, first: number, copies: 1}, true)
		return
	}
	_, onLater := v.verdicts(v.numbers.place(c.first), c.copies)
	v.marks.mark(v.numbers.place(number), 0, maxWindows, onLater)
}

func (v *siever) firstSegment(c class) {
	if v.nearProtected(c) {
		c.copies = 1
	}
	// Most classes are a single segment, whose place is not worth looking up.
	if c.copies == 1 && v.task.Layout.Protected == 0 {
		v.offer(c, true)
		return
	}
	first := v.numbers.place(c.first)
	onFirst, _ := v.verdicts(first, c.copies)
	v.marks.mark(first, 0, maxWindows, onFirst)
	v.offer(c, !onFirst.duplicate() && first.shard() >= v.task.Layout.Protected)
}

// A group is the classes of one minimizer that the sieve has met so far.
type group struct {
	minimizer uint32
	classes   int
	undecided bool    // one of them has windows that may yet prove duplicates
	waiting   []class // not yet requested
}

// maxWaiting bounds memory: a larger group is requested whether undecided or not.
const maxWaiting = 4096

// offer adds a class to its group. The group's classes are requested once there
// are several, and one is undecided.
func (v *siever) offer(c class, undecided bool) {
	g := &v.group
	if minimizer := minimizerOf(c.hash); minimizer != g.minimizer {
		*g = group{minimizer: minimizer, waiting: g.waiting[:0]}
	}
	g.classes++
	g.waiting = append(g.waiting, c)
	g.undecided = g.undecided || undecided || g.classes > maxWaiting
	if !g.undecided || g.classes < 2 {
		return
	}
	for _, c := range g.waiting {
		v.requests.write(newMark(v.numbers.place(c.first), 0, maxWindows, copiesVerdict(c.copies)))
	}
	g.waiting = g.waiting[:0]
}

// A minimizerSet is a Bloom filter with one hash. Its zero value is empty.
type minimizerSet []uint64

const minimizerSetBits = 1 << 24

func (s *minimizerSet) add(minimizer uint32) {
	if *s == nil {
		*s = make(minimizerSet, minimizerSetBits/64)
	}
	(*s)[minimizer%minimizerSetBits/64] |= 1 << (minimizer % 64)
}

func (s minimizerSet) mayHave(minimizer uint32) bool {
	return s != nil && s[minimizer%minimizerSetBits/64]&(1<<(minimizer%64)) != 0
}
