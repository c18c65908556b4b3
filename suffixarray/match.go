package suffixarray

// Match finds the equal windows among a partition's candidates. Those with one
// minimizer must meet, in input order; which others they meet does not matter.
// So it splits each of its bins by further bits of the minimizer, until each part
// fits in a batch or has only one minimizer.

import (
	"cmp"
	"os"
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

// A supply calls use on each of some candidates.
type supply func(use func(candidate)) error

func (s stage) match(t *phase.Task) error {
	marks, err := createMarks(t, matchFiles)
	if err != nil {
		return err
	}
	defer marks.Abort()
	m := matcher{stage: s, task: t, marks: marks, batch: batch{Config: s.Config}}
	width := bins(t.Layout) / partitions(t.Layout)
	for bin := t.Index * width; bin < (t.Index+1)*width; bin++ {
		if err := m.split(0, m.fetched(bin)); err != nil {
			return err
		}
	}
	m.batch.flush(m.marks)
	return marks.Commit()
}

// fetched supplies the candidates in a bin.
func (m *matcher) fetched(bin int) supply {
	return func(use func(candidate)) error {
		return gather(m.task, candidateFiles, bandsOf(m.task.Layout).count, bin, bin+1, func(_ int, in *spill.Stream) error {
			for in.More() {
				records, err := m.frames.next(in)
				if err != nil {
					return err
				}
				for len(records) > 0 {
					size := candidate(records).size(m.MinTokens)
					use(records[:size])
					records = records[size:]
				}
			}
			return nil
		})
	}
}

// spilled supplies the candidates in a section that split wrote.
func (m *matcher) spilled(file *spill.File, section int) supply {
	return func(use func(candidate)) error {
		in := file.Section(section)
		for c := candidate(nil); in.More(); use(c) {
			if c = in.Next(c[:0], candidateHeader); in.Err() == nil {
				c = in.Next(c, c.size(m.MinTokens)-len(c))
			}
			if in.Err() != nil {
				break
			}
		}
		return cmp.Or(in.Err(), m.task.Err())
	}
}

// A part is the candidates that agree in one more byte of the minimizer.
type part struct {
	tokens    int
	minimizer uint64
	mixed     bool // there are other minimizers too
}

// split spills candidates by the byte of the minimizer at the given depth, and
// deals with each part.
func (m *matcher) split(depth int, candidates supply) error {
	var parts [256]part
	path := filepath.Join(m.task.Dir, "split-"+strconv.Itoa(depth))
	out, err := spill.Create(path, len(parts), sorterBytes(m.task)/2)
	if err != nil {
		return err
	}
	defer out.Abort()
	err = candidates(func(c candidate) {
		minimizer := c.minimizer(m.MinTokens)
		section := uint8(minimizer >> (8 * depth))
		p := &parts[section]
		p.mixed = p.mixed || p.tokens > 0 && p.minimizer != minimizer
		p.tokens, p.minimizer = p.tokens+len(c.tokens())/2, minimizer
		out.Append(int(section), c)
	})
	defer os.Remove(path)
	if err := cmp.Or(err, out.Commit()); err != nil {
		return err
	}
	file, err := spill.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	for section, p := range parts {
		candidates := m.spilled(file, section)
		switch {
		case p.tokens == 0:
		case p.tokens <= m.batchTokens:
			if m.batch.tokens+p.tokens > m.batchTokens {
				m.batch.flush(m.marks)
			}
			err = candidates(m.batch.add)
		case p.mixed:
			err = m.split(depth+1, candidates)
		default:
			err = m.sortWindows(candidates)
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
func (m *matcher) sortWindows(candidates supply) error {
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
	mark := func(number uint64, v verdict) {
		if v != 0 {
			m.marks.mark(numbers.place(number>>windowBits), int(number%maxWindows), 1, v)
		}
	}
	later := func(number uint64) { mark(number, newVerdict(true, 0)) }
	return classes(m.task, sorter, width, later, func(c class) { mark(c.first, c.verdictOnFirst(m.KeepFirst)) })
}
