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
func (d *dealer) write(t *phase.Task) error {
	plan, err := readSummary[dealPlan](t, d.planKind(), 0)
	if err != nil {
		return err
	}
	parts, err := d.partsOf(t, plan)
	if err != nil {
		return err
	}
	sorter := bucketSorter{task: t}
	for split, loads := range parts {
		err := d.writeSplit(t, plan, split, loads, func(part int, emit emitFunc) error {
			if d.NoShuffle {
				return d.choose(t, packedKind, part, plan, nil, func(it item) error {
					if it.split != split {
						return nil
					}
					return emit(d.size(it.entry), it.record)
				})
			}
			section := split*plan.Buckets + part
			read := func(use func(*spill.Stream) error) error {
				return t.Gather(dealtKind, t.Layout.Shards, section, section+1, func(_ int, in *spill.Stream) error { return use(in) })
			}
			return sorter.sort(bucket{loads[part], bits.TrailingZeros(uint(plan.Buckets)), read}, emit)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// partsOf returns the loads of the parts that each split is read in: its buckets
// or, without a shuffle, the shards of the input.
func (d *dealer) partsOf(t *phase.Task, plan dealPlan) (parts [splits][]load, err error) {
	for split := range parts {
		parts[split] = make([]load, plan.Buckets)
		if d.NoShuffle {
			parts[split] = make([]load, t.Layout.Shards)
		}
	}
	for shard := range t.Layout.Shards {
		loads, err := readSummary[[]load](t, dealtKind, shard)
		if err != nil {
			return parts, err
		}
		for section, load := range loads {
			if d.NoShuffle {
				parts[section][shard] = load
			} else {
				parts[section/plan.Buckets][section%plan.Buckets].add(load)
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
func (d *dealer) writeSplit(t *phase.Task, plan dealPlan, split int, parts []load, read func(part int, emit emitFunc) error) error {
	var total load
	for _, part := range parts {
		total.add(part)
	}
	if total.Items == 0 {
		return nil
	}
	shards := (total.Size-1)/cmp.Or(d.ShardTokens, d.ShardBytes) + 1
	if shards > maxShards {
		return fmt.Errorf("the split %s would have %d shards, and the limit is %d: make them larger", splitNames[split], shards, maxShards)
	}
	tasks := int64(writeTasks(t.Layout))
	c := cutter{
		length: (total.Size-1)/shards + 1,
		create: func(number int64) (Shard, error) {
			return d.format.Create(t, fmt.Sprintf("%s/%05d", splitNames[split], number), plan.Tags)
		},
	}
	c.start = shards * int64(t.Index) / tasks * c.length
	c.end = shards * int64(t.Index+1) / tasks * c.length
	defer c.abort()

	var offset int64
	for part, load := range parts {
		c.offset = offset
		offset += load.Size
		if max(c.offset, c.start) >= min(offset, c.end) {
			continue
		}
		if err := read(part, c.emit); err != nil && !errors.Is(err, errPastEnd) {
			return err
		}
	}
	return c.commit()
}

// A cutter writes the items that start in a range of the line to their shards.
type cutter struct {
	start, end int64
	length     int64 // of a shard
	create     func(number int64) (Shard, error)

	offset int64 // of the next item
	shard  Shard // or nil
	number int64
}

func (c *cutter) emit(size int64, record []byte) error {
	at := c.offset
	c.offset += size
	switch {
	case at < c.start:
		return nil
	case at >= c.end:
		return errPastEnd
	case c.shard == nil || at/c.length != c.number:
		if err := c.commit(); err != nil {
			return err
		}
		c.number = at / c.length
		shard, err := c.create(c.number)
		if err != nil {
			return err
		}
		c.shard = shard
	}
	return c.shard.Write(record)
}

func (c *cutter) commit() error {
	shard := c.shard
	if shard == nil {
		return nil
	}
	c.shard = nil
	return shard.Commit()
}

func (c *cutter) abort() {
	if c.shard != nil {
		c.shard.Abort()
	}
}
