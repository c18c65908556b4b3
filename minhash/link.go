package minhash

// Link finds the documents with equal keys, a bucket, in a task's share of the
// bands. Without verification, it links each to the first of its bucket.
//
// With verification, comparing all pairs of a bucket would take quadratic time,
// and a shared template can put a million documents in one. So each document is
// a candidate only with the first of its bucket and with the one before it.
// Near-duplicates meet in several bands, and a band that takes in any of their
// own text has no strangers in their bucket.
//
// The candidates file has a section for each fetch task, with the pairs
// (document, partner) of its documents. Each pair is there both ways round.
// How often it is repeated depends on the memory, but the set of pairs does not.

import (
	"math/bits"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A linker is one link task.
type linker struct {
	*stage
	task  *phase.Task
	docs  numbering
	write func(earlier, later uint64)
	// recent holds pairs that were written, by hash. Near-duplicates meet in many bands.
	recent []spill.Pair
}

func (s *stage) link(t *phase.Task, docs numbering) error {
	const pairSize = 16
	slots := max(min(4*docs.total, uint64(t.Memory()/16/pairSize)), 1)
	l := &linker{stage: s, task: t, docs: docs, recent: make([]spill.Pair, 1<<(bits.Len64(slots)-1))}
	if !s.verifies() {
		return t.Write(linksKind, 1, func(out *spill.Writer) error {
			l.write = newLinksWriter(out).write
			return l.linkBands()
		})
	}
	starts := fetchStarts(t.Layout, docs)
	return t.Write(candidatesKind, len(starts), func(out *spill.Writer) error {
		var record []byte
		l.write = func(earlier, later uint64) {
			record = appendNumbers(record[:0], earlier, later)
			out.Append(rangeOf(starts, earlier), record)
			record = appendNumbers(record[:0], later, earlier)
			out.Append(rangeOf(starts, later), record)
		}
		return l.linkBands()
	})
}

func (l *linker) linkBands() error {
	for _, family := range l.families(l.task) {
		lo, hi := share(family.hi-family.lo, l.task.Index, l.linkTasks(l.task.Layout))
		if err := l.linkRange(family.lo+lo, family.lo+hi); err != nil {
			return err
		}
	}
	return nil
}

// linkRange links bands of one family, as many at a time as is worth it and fits.
func (l *linker) linkRange(lo, hi int) error {
	const overhead = 8 + 8 // bytes a document: its number, and its part of the sieve
	total := int64(l.docs.total) + 1
	fit := (l.task.Memory()/4/total - overhead) / keySize
	if fit < 1 {
		return l.linkOnDisk(lo, hi)
	}
	// Enough to make a read long beside the cost of opening a shard's file.
	worthLoading := int64(len(l.docs.starts))*(256<<10)/(keySize*total) + 1
	keys := make([][]uint64, min(fit, worthLoading, int64(hi-lo)))
	for i := range keys {
		keys[i] = make([]uint64, 0, total)
	}
	docs := make([]uint64, 0, total)
	var repeats sieve
	for ; lo < hi; lo += len(keys) {
		keys = keys[:min(len(keys), hi-lo)]
		docs = docs[:0]
		err := readKeys(l.task, l.docs, lo, lo+len(keys), func(c *chunk) {
			keys[c.band-lo] = c.appendKeys(keys[c.band-lo])
			if c.band == lo {
				docs = c.appendDocuments(docs)
			}
		})
		if err != nil {
			return err
		}
		for i, band := range keys {
			if err := l.linkLoaded(band, docs, &repeats); err != nil {
				return err
			}
			keys[i] = band[:0]
		}
	}
	return nil
}

// linkLoaded sorts only the keys that may occur twice, which most do not.
func (l *linker) linkLoaded(keys, docs []uint64, repeats *sieve) error {
	sorter := l.task.Sorter()
	defer sorter.Close()
	repeats.fill(keys)
	for i, key := range keys {
		if repeats.mayRepeat(key) {
			sorter.Add(spill.Pair{Key: key, Value: docs[i]})
		}
	}
	return l.pairUp(sorter)
}

func (l *linker) linkOnDisk(lo, hi int) error {
	var keys, docs []uint64
	for band := lo; band < hi; band++ {
		sorter := l.task.Sorter()
		err := readKeys(l.task, l.docs, band, band+1, func(c *chunk) {
			keys = c.appendKeys(keys[:0])
			docs = c.appendDocuments(docs[:0])
			for i, key := range keys {
				sorter.Add(spill.Pair{Key: key, Value: docs[i]})
			}
		})
		if err == nil {
			err = l.pairUp(sorter)
		}
		sorter.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

// pairUp goes through the buckets of a band, given as pairs (key, document).
func (l *linker) pairUp(band *spill.Sorter) error {
	var key, first, previous uint64
	seen := 0
	for p := range band.Sorted {
		doc := p.Value
		if seen == 0 || p.Key != key {
			key = p.Key
			first = doc
		} else if l.mayPair(first, doc) {
			l.pair(first, doc)
			if l.verifies() && previous != first {
				l.pair(previous, doc)
			}
		}
		if !l.AgainstOnly || doc < l.docs.protected {
			previous = doc
		}
		seen++
		if seen%checkEvery == 0 && l.task.Err() != nil {
			return l.task.Err()
		}
	}
	return band.Err()
}

func (l *linker) mayPair(earlier, later uint64) bool {
	return later >= l.docs.protected && (!l.AgainstOnly || earlier < l.docs.protected)
}

func (l *linker) pair(earlier, later uint64) {
	slot := &l.recent[(later+mix(earlier))&uint64(len(l.recent)-1)]
	if p := (spill.Pair{Key: earlier, Value: later}); *slot != p {
		*slot = p
		l.write(earlier, later)
	}
}

// A sieve tells which keys of a band occur more than once, and a few that do
// not. Each word has 32 slots: a low bit for seen once, and a high one for twice.
type sieve struct{ words []uint64 }

func (s *sieve) fill(keys []uint64) {
	if size := 1 << bits.Len(uint(len(keys)/2)); size == len(s.words) {
		clear(s.words)
	} else {
		s.words = make([]uint64, size)
	}
	words := s.words
	for _, key := range keys {
		word := &words[key&uint64(len(words)-1)]
		once := uint64(1) << (key >> 59)
		*word |= (*word&once)<<32 | once
	}
}

func (s *sieve) mayRepeat(key uint64) bool {
	return s.words[key&uint64(len(s.words)-1)]>>(32+key>>59)&1 != 0
}
