package sample

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"slices"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const (
	bucketBytes = 8 << 20
	// maxBuckets keeps the pieces that a large corpus is read in from getting tiny.
	maxBuckets = 1024
	// sortBytes is the memory that sorting takes for each item.
	sortBytes = 32
)

// bucketsFor returns the power of two that divides bytes into buckets of at most each.
func bucketsFor(bytes, each int64) int {
	return min(1<<bits.Len64(uint64(max(bytes-1, 0)/max(each, 1))), maxBuckets)
}

// bucketOf goes by the first bits of a key after those that have been used.
func bucketOf(key uint64, used, buckets int) int {
	bucket, _ := bits.Mul64(key<<used, uint64(buckets))
	return int(bucket)
}

// A volume sums up the items of a bucket or, without a shuffle, of a shard.
type volume struct {
	Items int64 `json:"i,omitempty"`
	Size  int64 `json:"s,omitempty"` // in the unit that shards are cut by
	Bytes int64 `json:"b,omitempty"` // as stored
}

func (v *volume) add(other volume) {
	v.Items += other.Items
	v.Size += other.Size
	v.Bytes += other.Bytes
}

// size is at least 1, so that every item has a place of its own.
func (m *mixer) size(e entry) int64 {
	if m.ShardTokens > 0 {
		return max(e.tokens, 1)
	}
	return max(e.bytes, 1)
}

// A stored item is its key, its size and the length of its record, and then that record.
const itemHeader = 3 * 8

var le = binary.LittleEndian

func appendItem(dst []byte, key uint64, size int64, record []byte) []byte {
	dst = le.AppendUint64(dst, key)
	dst = le.AppendUint64(dst, uint64(size))
	dst = le.AppendUint64(dst, uint64(len(record)))
	return append(dst, record...)
}

// nextItem appends a stream's next item to dst.
func nextItem(dst []byte, in *spill.Stream) ([]byte, error) {
	dst = in.Next(dst, itemHeader)
	if in.Err() == nil {
		dst = in.Next(dst, int(le.Uint64(dst[len(dst)-8:])))
	}
	return dst, in.Err()
}

func parseItem(stored []byte) (key uint64, size int64, record []byte) {
	return le.Uint64(stored), int64(le.Uint64(stored[8:])), stored[itemHeader:][:le.Uint64(stored[16:])]
}

// scatter puts what goes out of a shard into buckets, and counts it. Without a
// shuffle it only counts.
func (m *mixer) scatter(t *phase.Task) error {
	plan, err := readSummary[mixPlan](t, m.planKind(), 0)
	if err != nil {
		return err
	}
	kind, buckets := packedKind, plan.Buckets
	if m.NoShuffle {
		kind, buckets = entriesKind, 1
	}
	volumes := make([]volume, splits*buckets)
	w, err := t.Create(bucketsKind, len(volumes)+1, min(t.Memory()/4, int64(buckets)<<19))
	if err != nil {
		return err
	}
	defer w.Abort()

	var counts mixCounts
	var stored []byte
	err = m.choose(t, kind, t.Index, plan, counts.offer, func(it item) error {
		counts.take(it.entry)
		section := it.split*buckets + bucketOf(it.key, 0, buckets)
		volumes[section].add(volume{1, m.size(it.entry), itemHeader + it.data})
		if !m.NoShuffle {
			stored = appendItem(stored[:0], it.key, m.size(it.entry), it.record)
			w.Append(section, stored)
		}
		return w.Err()
	})
	if err != nil {
		return err
	}
	if err := writeSummary(w, len(volumes), volumes); err != nil {
		return err
	}
	counts.report(t.Notes())
	return w.Commit()
}

// A bucket is items that wait on disk, whose keys start with the same bits.
type bucket struct {
	volume
	used int // the number of those bits
	// read calls its argument with each stream that holds some, in input order.
	read func(func(*spill.Stream) error) error
}

// An emitFunc takes the next item of the output. It must not keep the record.
type emitFunc func(size int64, record []byte) error

// A bucketSorter puts buckets in the order of their keys, within a task's memory.
type bucketSorter struct {
	task         *phase.Task
	items        []byte
	order, spare []spill.Pair // keys, and offsets in items
}

func (s *bucketSorter) memory() int64 { return max(s.task.Memory()/4, 4<<10) }

// sort emits a bucket's items. Those with equal keys stay in input order.
func (s *bucketSorter) sort(b bucket, emit emitFunc) error {
	if b.Bytes+b.Items*sortBytes > s.memory() && b.Items > 1 && b.used < 64 {
		return s.divide(b, emit)
	}
	s.items = slices.Grow(s.items[:0], int(b.Bytes))
	s.order = slices.Grow(s.order[:0], int(b.Items))
	err := b.read(func(in *spill.Stream) (err error) {
		for in.More() {
			start := len(s.items)
			s.items, err = nextItem(s.items, in)
			if err != nil {
				return err
			}
			s.order = append(s.order, spill.Pair{Key: le.Uint64(s.items[start:]), Value: uint64(start)})
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.spare = slices.Grow(s.spare[:0], len(s.order))[:len(s.order)]
	spill.Sort(s.order, s.spare)
	for _, pair := range s.order {
		_, size, record := parseItem(s.items[pair.Value:])
		if err := emit(size, record); err != nil {
			return err
		}
	}
	return nil
}

// divide scatters a bucket that is too large by the next bits of its keys, and
// sorts the parts in turn.
func (s *bucketSorter) divide(b bucket, emit emitFunc) error {
	parts := bucketsFor(min(b.Bytes+b.Items*sortBytes, b.Items*s.memory()), s.memory()/2)
	path := filepath.Join(s.task.TempDir(), fmt.Sprint("bucket-", b.used))
	volumes, err := s.scatter(b, parts, path)
	if err != nil {
		return err
	}
	defer os.Remove(path)
	file, err := spill.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for part, volume := range volumes {
		read := func(use func(*spill.Stream) error) error {
			in := file.Section(part)
			err := use(in)
			return cmp.Or(err, in.Err())
		}
		if err := s.sort(bucket{volume, b.used + bits.TrailingZeros(uint(parts)), read}, emit); err != nil {
			return err
		}
	}
	return nil
}

func (s *bucketSorter) scatter(b bucket, parts int, path string) ([]volume, error) {
	w, err := spill.Create(path, parts, s.memory()/2)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	volumes := make([]volume, parts)
	var stored []byte
	err = b.read(func(in *spill.Stream) (err error) {
		for in.More() && w.Err() == nil && s.task.Err() == nil {
			stored, err = nextItem(stored[:0], in)
			if err != nil {
				return err
			}
			key, size, _ := parseItem(stored)
			part := bucketOf(key, b.used, parts)
			volumes[part].add(volume{1, size, int64(len(stored))})
			w.Append(part, stored)
		}
		return s.task.Err()
	})
	if err != nil {
		return nil, err
	}
	return volumes, w.Commit()
}
