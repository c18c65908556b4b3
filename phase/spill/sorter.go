package spill

import (
	"cmp"
	"crypto/rand"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// fanIn is the most runs that are merged at once.
const fanIn = 64

// A Sorter sorts any number of pairs in fixed memory: it sorts what fits,
// spills that as a run, and merges the runs. Check Err after reading Sorted.
type Sorter struct {
	dir          string
	limit        int
	pairs, spare []Pair
	runs         []string // oldest first
	err          error
}

// NewSorter returns a sorter that holds about memory bytes, and spills to dir.
func NewSorter(dir string, memory int64) *Sorter {
	return &Sorter{dir: dir, limit: int(max(memory/(2*pairSize), 256))}
}

// Add adds a pair.
func (s *Sorter) Add(p Pair) {
	if len(s.pairs) == cap(s.pairs) {
		s.makeRoom()
	}
	s.pairs = append(s.pairs, p)
}

func (s *Sorter) makeRoom() {
	if len(s.pairs) < s.limit {
		s.pairs = append(make([]Pair, 0, min(max(4*len(s.pairs), 256), s.limit)), s.pairs...)
		return
	}
	s.sort()
	s.spill(slices.Values(s.pairs))
	s.pairs = s.pairs[:0]
}

func (s *Sorter) sort() {
	if len(s.spare) < len(s.pairs) {
		s.spare = make([]Pair, len(s.pairs))
	}
	Sort(s.pairs, s.spare)
}

func (s *Sorter) spill(sorted iter.Seq[Pair]) {
	if s.err != nil {
		return
	}
	path := filepath.Join(s.dir, "sort-"+rand.Text())
	w, err := Create(path, 1, 8*blockSize)
	if err != nil {
		s.err = err
		return
	}
	for p := range sorted {
		w.AppendPair(0, p)
	}
	s.runs = append(s.runs, path)
	s.fail(w.Commit())
}

func (s *Sorter) fail(err error) { s.err = cmp.Or(s.err, err) }

// Sorted yields the pairs in order. It can be ranged over more than once, but
// Add must not be called afterwards.
func (s *Sorter) Sorted(yield func(Pair) bool) {
	if s.sort(); len(s.runs) == 0 && s.err == nil {
		s.spare = nil
		slices.Values(s.pairs)(yield)
		return
	}
	if len(s.pairs) > 0 {
		s.spill(slices.Values(s.pairs))
	}
	s.pairs, s.spare = nil, nil
	for s.err == nil && len(s.runs) > fanIn {
		oldest := s.runs[:min(fanIn, len(s.runs)-fanIn+1)]
		s.spill(s.merge(oldest))
		remove(oldest)
		s.runs = s.runs[len(oldest):]
	}
	s.merge(s.runs)(yield)
}

// A head is the least unread pair of a run.
type head struct {
	Pair
	rest *Stream
}

func (s *Sorter) merge(runs []string) iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		var heap []head
		for _, path := range runs {
			f, err := Open(path)
			if err != nil {
				s.fail(err)
				return
			}
			defer f.Close()
			rest := f.Section(0)
			heap = append(heap, head{rest.Pair(), rest}) // no run is empty
			s.fail(rest.Err())
		}
		for i := len(heap)/2 - 1; i >= 0; i-- {
			siftDown(heap, i)
		}
		for s.err == nil && len(heap) > 0 && yield(heap[0].Pair) {
			rest := heap[0].rest
			if rest.More() {
				heap[0].Pair = rest.Pair()
			} else {
				heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
			}
			if rest.err != nil {
				s.fail(rest.err)
			}
			siftDown(heap, 0)
		}
	}
}

func siftDown(heap []head, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].less(heap[child].Pair) {
			child++
		}
		if !heap[child].less(heap[i].Pair) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

// Err returns the first error. After one, Sorted has ended early.
func (s *Sorter) Err() error { return s.err }

// Close frees the sorter's memory and files.
func (s *Sorter) Close() {
	remove(s.runs)
	s.pairs, s.spare, s.runs = nil, nil, nil
}

func remove(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path) // the task's folder goes in the end anyway
	}
}
