package suffixarray

// Match finds the equal windows among a partition's candidates. Those with one
// minimizer must meet, in input order; which others they meet does not matter.
// So it splits each of its bins by further bits of the minimizer, until each part
// fits in a batch or has only one minimizer.

import (
	"path/filepath"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

type matcher struct {
	stage
	task   *phase.Task
	marks  markWriter
	batch  batch
	frames frameReader
}

// A candidateSeq calls use on each of some candidates, in input order.
type candidateSeq func(use func(candidate)) error

func (s stage) match(t *phase.Task) error {
	marks, err := createMarks(t, matchFiles)
	if err != nil {
		return err
	}
	defer marks.Abort()
	m := matcher{stage: s, task: t, marks: marks, batch: batch{policy: s.policy(t.Layout), length: s.MinTokens}}
	width := bins(t.Layout) / partitions(t.Layout)
	top := m.newSplit(0)
	for bin := t.Index * width; bin < (t.Index+1)*width; bin++ {
		if err := m.matchAll(top, m.fetched(bin)); err != nil {
			return err
		}
	}
	m.batch.flush(m.marks)
	return marks.Commit()
}

// fetched returns the candidates in a bin.
func (m *matcher) fetched(bin int) candidateSeq {
	return func(use func(candidate)) error {
		return m.task.Gather(candidateFiles, bandsOf(m.task.Layout).count, bin, bin+1, func(_ int, in *spill.Stream) error {
			for in.More() {
				records, err := m.frames.next(in)
				if err != nil {
					return err
				}
				eachCandidate(records, m.MinTokens, use)
			}
			return nil
		})
	}
}

// newSplit gives each depth half the memory of the one above.
func (m *matcher) newSplit(depth int) *split {
	return &split{
		depth:  depth,
		length: m.MinTokens,
		path:   filepath.Join(m.task.Dir, "split-"+strconv.Itoa(depth)),
		memory: sorterBytes(m.task) / 4 >> depth,
	}
}

// matchAll splits candidates, and deals with each part.
func (m *matcher) matchAll(s *split, candidates candidateSeq) error {
	defer s.reset()
	if err := s.fill(candidates); err != nil {
		return err
	}
	for i := range s.parts {
		err := m.task.Err()
		switch p := &s.parts[i]; {
		case err != nil || p.tokens == 0:
		case p.tokens <= m.batchTokens:
			if m.batch.tokens+p.tokens > m.batchTokens {
				m.batch.flush(m.marks)
			}
			err = s.candidates(i)(m.batch.add)
		case p.mixed:
			err = m.matchAll(m.newSplit(s.depth+1), s.candidates(i))
		default:
			err = m.sortWindows(s.candidates(i))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sortWindows deals with a minimizer that has too many different surroundings
// for any batch, such as one in a footer that follows a million articles. It
// sorts 83-bit hashes of the windows, which takes any number in fixed memory.
func (m *matcher) sortWindows(candidates candidateSeq) error {
	const width = segmentBits + windowBits
	sorter := spill.NewSorter(m.task.Dir, sorterBytes(m.task))
	defer sorter.Close()
	var numbers numbering
	err := candidates(func(c candidate) {
		number := numbers.number(c.place()) << windowBits
		for i := range c.windows() {
			hash := xxh3.Hash128(c.window(i, m.MinTokens))
			sorter.Add(spill.Pair{Key: hash.Hi, Value: hash.Lo<<width | number | uint64(i)})
		}
	})
	if err != nil {
		return err
	}
	placeOf := func(number uint64) place { return numbers.place(number >> windowBits) }
	later := func(c class, number uint64) {
		_, onLater := m.batch.verdicts(placeOf(c.first), c.copies)
		m.marks.mark(placeOf(number), int(number%maxWindows), 1, onLater)
	}
	first := func(c class) {
		if c.copies > 1 {
			onFirst, _ := m.batch.verdicts(placeOf(c.first), c.copies)
			m.marks.mark(placeOf(c.first), int(c.first%maxWindows), 1, onFirst)
		}
	}
	return classes(m.task, sorter, width, later, first)
}
