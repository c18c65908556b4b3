package sample

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// maxShards is the most that five digits can number, so that names sort in order.
const maxShards = 100_000

// write makes the task's share of each split's shards.
func (m *mixer) write(t *phase.Task) error {
	plan, err := readSummary[mixPlan](t, m.planKind(), 0)
	if err != nil {
		return err
	}
	parts, err := m.partsOf(t, plan)
	if err != nil {
		return err
	}
	sorter := bucketSorter{task: t}
	for split, volumes := range parts {
		err := m.writeSplit(t, plan, split, volumes, func(part int, emit emitFunc) error {
			if m.NoShuffle {
				return m.choose(t, packedKind, part, plan, nil, func(it item) error {
					if it.split != split {
						return nil
					}
					return emit(m.size(it.entry), it.record)
				})
			}
			section := split*plan.Buckets + part
			read := func(use func(*spill.Stream) error) error {
				return t.Gather(bucketsKind, t.Layout.Shards, section, section+1, func(_ int, in *spill.Stream) error { return use(in) })
			}
			return sorter.sort(bucket{volumes[part], bits.TrailingZeros(uint(plan.Buckets)), read}, emit)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// partsOf returns the volumes of the parts that each split is read in: its buckets
// or, without a shuffle, the shards of the input.
func (m *mixer) partsOf(t *phase.Task, plan mixPlan) (parts [splits][]volume, err error) {
	for split := range parts {
		parts[split] = make([]volume, plan.Buckets)
		if m.NoShuffle {
			parts[split] = make([]volume, t.Layout.Shards)
		}
	}
	for shard := range t.Layout.Shards {
		volumes, err := readSummary[[]volume](t, bucketsKind, shard)
		if err != nil {
			return parts, err
		}
		for section, volume := range volumes {
			if m.NoShuffle {
				parts[section][shard] = volume
			} else {
				parts[section/plan.Buckets][section%plan.Buckets].add(volume)
			}
		}
	}
	return parts, nil
}

// errPastEnd stops the reading of a part whose remaining items are another task's.
var errPastEnd = errors.New("past the task's last shard")

// writeSplit lays a split's items end to end, cuts that line into equal lengths,
// and puts each item in the shard where it starts. It reads only the parts that
// reach into the task's own shards.
func (m *mixer) writeSplit(t *phase.Task, plan mixPlan, split int, parts []volume, read func(part int, emit emitFunc) error) error {
	var total volume
	for _, part := range parts {
		total.add(part)
	}
	if total.Items == 0 {
		return nil
	}
	shards := (total.Size-1)/cmp.Or(m.ShardTokens, m.ShardBytes) + 1
	if shards > maxShards {
		return fmt.Errorf("the split %s would have %d shards, and the limit is %d: make them larger", splitNames[split], shards, maxShards)
	}
	tasks := int64(writeTasks(t.Layout))
	w := shardWriter{
		length: (total.Size-1)/shards + 1,
		create: func(number int64) (Shard, error) {
			return m.format.Create(t, fmt.Sprintf("%s/%05d", splitNames[split], number), plan.Tags)
		},
	}
	w.start = shards * int64(t.Index) / tasks * w.length
	w.end = shards * int64(t.Index+1) / tasks * w.length
	defer w.abort()

	var offset int64
	for part, volume := range parts {
		w.offset = offset
		offset += volume.Size
		if max(w.offset, w.start) >= min(offset, w.end) {
			continue
		}
		if err := read(part, w.emit); err != nil && !errors.Is(err, errPastEnd) {
			return err
		}
	}
	return w.commit()
}

// A shardWriter writes the items that start in a range of the line to their shards.
type shardWriter struct {
	start, end int64
	length     int64 // of a shard
	create     func(number int64) (Shard, error)

	offset int64 // of the next item
	shard  Shard // or nil
	number int64
}

func (w *shardWriter) emit(size int64, record []byte) error {
	at := w.offset
	w.offset += size
	switch {
	case at < w.start:
		return nil
	case at >= w.end:
		return errPastEnd
	case w.shard == nil || at/w.length != w.number:
		if err := w.commit(); err != nil {
			return err
		}
		w.number = at / w.length
		shard, err := w.create(w.number)
		if err != nil {
			return err
		}
		w.shard = shard
	}
	return w.shard.Write(record)
}

func (w *shardWriter) commit() error {
	shard := w.shard
	if shard == nil {
		return nil
	}
	w.shard = nil
	return shard.Commit()
}

func (w *shardWriter) abort() {
	if w.shard != nil {
		w.shard.Abort()
	}
}
