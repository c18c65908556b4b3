package minhash

// Link finds the documents with equal keys in a task's share of the bands.
//
// Its file has one section, of groups of linked documents in rising order:
//
//	group = (first<<1 | 1) ((next - previous) << 1)*
//
// Which links it writes depends on the memory, but the clusters they form do not.

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A linker is one link task.
type linker struct {
	*phase.Task
	census
	out         *spill.Writer
	first, last uint64 // of the group being written
	record      []byte
}

func (s *stage) link(t *phase.Task, c census) error {
	out, err := t.Create(linksKind, 1, smallBuffer)
	if err != nil {
		return err
	}
	defer out.Abort()
	l, tasks := &linker{Task: t, census: c, out: out, last: math.MaxUint64}, s.linkTasks(t.Layout)
	lo, hi := t.Index*s.bands/tasks, (t.Index+1)*s.bands/tasks

	// For each document, a table takes up to four slots, and a forest one.
	const overhead = 4*4 + 4
	memory := t.Memory() / 2 // the rest is for garbage, and for the stages around
	if fit := (memory/int64(c.total+1) - overhead) / keySize; fit > 0 && c.total < math.MaxInt32 {
		err = l.linkInMemory(lo, hi, int(min(fit, int64(l.worthLoading()), int64(hi-lo))))
	} else {
		for band := lo; band < hi && err == nil; band++ {
			err = l.linkBySorting(band, memory)
		}
	}
	if err != nil {
		return err
	}
	return out.Commit()
}

// worthLoading returns how many bands make a read long enough that the cost of
// opening a shard's file is small. More would only be more memory to touch.
func (l *linker) worthLoading() uint64 {
	return uint64(len(l.starts))*(256<<10)/(keySize*l.total+1) + 1
}

// linkInMemory loads so many bands at a time, and finds equal keys by hashing.
// Near-duplicates meet in many bands, so it writes only a spanning forest.
func (l *linker) linkInMemory(lo, hi, step int) error {
	var (
		n       = int(l.total)
		keys    = make([]uint64, step*n)
		width   = bits.Len(uint(n)) + 1
		table   = make([]int32, 1<<width) // the first document with a key, plus one
		parents = newForest[int32](n)
	)
	for ; lo < hi; lo += step {
		bands := min(step, hi-lo)
		err := l.readKeys(lo, lo+bands, func(band int, doc uint64, chunk []uint64) {
			copy(keys[(band-lo)*n+int(doc):], chunk)
		})
		if err != nil {
			return err
		}
		for band := range bands {
			clear(table)
			linkBand(keys[band*n:][:n], table, parents, int(l.protected))
		}
	}
	for doc := range int32(n) {
		if root := parents.root(doc); root != doc {
			l.write(uint64(root), uint64(doc))
		}
	}
	return nil
}

// linkBand joins each unprotected document to the first one with its key.
func linkBand(keys []uint64, table []int32, parents forest[int32], protected int) {
	mask := uint64(len(table) - 1)
	for doc, key := range keys {
		slot := key & mask
		for table[slot] != 0 && keys[table[slot]-1] != key {
			slot = (slot + 1) & mask
		}
		if table[slot] == 0 {
			table[slot] = int32(doc + 1)
		} else if doc >= protected {
			a, b := parents.root(table[slot]-1), parents.root(int32(doc))
			parents.join(min(a, b), max(a, b))
		}
	}
}

// linkBySorting does the same for a band that may not fit in memory.
func (l *linker) linkBySorting(band int, memory int64) error {
	sorter := spill.NewSorter(l.TempDir(), memory)
	defer sorter.Close()
	err := l.readKeys(band, band+1, func(_ int, doc uint64, chunk []uint64) {
		for i, key := range chunk {
			sorter.Add(spill.Pair{Key: key, Value: doc + uint64(i)})
		}
	})
	if err != nil {
		return err
	}
	first, seen := spill.Pair{}, 0
	for p := range sorter.Sorted {
		if seen == 0 || p.Key != first.Key {
			first = p
		} else if p.Value >= l.protected {
			l.write(first.Value, p.Value)
		}
		if seen++; seen%checkEvery == 0 && l.Err() != nil {
			return l.Err()
		}
	}
	return sorter.Err()
}

// checkEvery is how many turns a long loop takes between looks at the run.
const checkEvery = 1 << 16

// readKeys visits the keys of bands lo to hi-1, a chunk at a time, with the
// number of each chunk's first document.
func (l *linker) readKeys(lo, hi int, visit func(band int, doc uint64, chunk []uint64)) error {
	var (
		next  = make([]uint64, hi-lo) // document, for each band
		data  []byte
		chunk [chunkKeys]uint64
	)
	for shard, end := range l.starts[1:] {
		err := readSections(l.Task, keysKind, shard, lo, hi, func(in *spill.Stream) error {
			for chunks := 1; in.More(); chunks++ {
				i, count := in.Uvarint()-uint64(lo), in.Uvarint()
				if i >= uint64(len(next)) || count > min(chunkKeys, end-next[i]) {
					return mismatch(l.Task, keysKind, shard)
				}
				data = in.Next(data[:0], keySize*int(count))
				for k := range len(data) / keySize {
					chunk[k] = binary.LittleEndian.Uint64(data[keySize*k:])
				}
				visit(lo+int(i), next[i], chunk[:count])
				if next[i] += count; chunks%(checkEvery/chunkKeys) == 0 && l.Err() != nil {
					return l.Err()
				}
			}
			if slices.Min(next) < end {
				return mismatch(l.Task, keysKind, shard)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// write links doc to an earlier document.
func (l *linker) write(first, doc uint64) {
	l.record = l.record[:0]
	if first != l.first || doc <= l.last {
		l.record = binary.AppendUvarint(l.record, first<<1|1)
		l.first, l.last = first, first
	}
	l.record, l.last = binary.AppendUvarint(l.record, (doc-l.last)<<1), doc
	l.out.Append(0, l.record)
}

// readLinks visits the linked documents of all link tasks, group by group.
func readLinks(t *phase.Task, tasks int, c census, visit func(doc uint64, first bool)) error {
	for task := range tasks {
		err := readSections(t, linksKind, task, 0, 1, func(in *spill.Stream) error {
			for doc, seen := uint64(0), 1; in.More(); seen++ {
				v := in.Uvarint()
				if v&1 == 1 {
					doc = 0
				}
				if doc += v >> 1; doc >= c.total {
					return mismatch(t, linksKind, task)
				}
				if visit(doc, v&1 == 1); seen%checkEvery == 0 && t.Err() != nil {
					return t.Err()
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
