package sample

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// maxEpochs bounds how often a mix repeats an input.
const maxEpochs = 1000

// A mixPlan is what the whole corpus decides for each shard.
type mixPlan struct {
	Before  []totals // the sum of the shards before each; without tags
	Quotas  []quota  // by pool
	Buckets int      // of each split: a power of two
	Tags    []string
}

// A quota is how much of a pool goes out: all of it so many times, and then a part.
type quota struct {
	Epochs int64
	Rest   int64  // the most tokens of that part
	Cutoff uint64 // in a shuffle, the part is the copies with a lower key
}

// count sums the shards' totals, and sets the quotas.
func (m *mixer) count(t *phase.Task) error {
	var plan mixPlan
	sum := totals{Tokens: make([]int64, m.pools())}
	for shard := range t.Layout.Shards {
		plan.Before = append(plan.Before, totals{Documents: sum.Documents, Tokens: slices.Clone(sum.Tokens)})
		c, err := readSummary[totals](t, entriesKind, shard)
		if err != nil {
			return err
		}
		sum.Documents += c.Documents
		sum.Data += c.Data
		sum.Repeats = sum.Repeats || c.Repeats
		sum.tag(c.Tags)
		for pool, tokens := range c.Tokens {
			sum.Tokens[pool] += tokens
		}
	}
	if m.repeats != nil && sum.Documents > 0 && !sum.Repeats {
		return fmt.Errorf("repeat_by has a value for no document: it reads %q, and deduplication adds duplicate_count only with --counts", m.repeats.fields)
	}
	shares, err := m.shares(sum.Tokens)
	if err != nil {
		return err
	}
	var available, taken float64
	for pool, tokens := range sum.Tokens {
		q := quota{Epochs: 1}
		if tokens > 0 {
			q = quota{Epochs: shares[pool] / tokens, Rest: shares[pool] % tokens}
		}
		if q.Epochs > maxEpochs {
			return fmt.Errorf("input %d has %d tokens, and its share of %d would repeat it over %d times", pool+1, tokens, shares[pool], maxEpochs)
		}
		plan.Quotas = append(plan.Quotas, q)
		available += float64(tokens)
		taken += float64(shares[pool])
	}
	plan.Tags = sum.Tags
	plan.Buckets = bucketsFor(int64(float64(sum.Data)*taken/max(available, 1)), bucketBytes)
	return savePlan(t, quotasKind, plan)
}

func savePlan(t *phase.Task, kind string, plan mixPlan) error {
	return t.Write(kind, 1, func(w *spill.Writer) error { return writeSummary(w, 0, plan) })
}

// shares returns the tokens to take of each pool, given those that it has.
func (m *mixer) shares(available []int64) ([]int64, error) {
	if len(m.Weights) == 0 {
		return []int64{min(available[0], cmp.Or(m.MaxTokens, math.MaxInt64))}, nil
	}
	// Scaled, so that no sum overflows.
	weights, sum := make([]float64, len(m.Weights)), 0.0
	scarcest := 0
	for pool, tokens := range available {
		if tokens == 0 {
			return nil, fmt.Errorf("input %d has a weight, but no tokens for training", pool+1)
		}
		weights[pool] = m.Weights[pool] / slices.Max(m.Weights)
		sum += weights[pool]
		if float64(tokens)/weights[pool] < float64(available[scarcest])/weights[scarcest] {
			scarcest = pool
		}
	}
	shares := make([]int64, len(weights))
	for pool, weight := range weights {
		if m.MaxTokens > 0 {
			shares[pool] = int64(float64(m.MaxTokens) * (weight / sum))
		} else {
			shares[pool] = min(int64(math.Round(float64(available[scarcest])*(weight/weights[scarcest]))), available[pool])
		}
	}
	return shares, nil
}

// key is the place in the shuffle of one copy of a document, in one epoch.
func (m *mixer) key(document, nth, epoch int64) uint64 {
	key := m.Seed
	for _, n := range [...]int64{document, nth, epoch} {
		key = splitMix(splitMix(key) + uint64(n))
	}
	return key
}

// splitMix is a step of the generator SplitMix64, as a one-to-one hash.
func splitMix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// walk calls visit for each document of a shard, with its number in the corpus.
// It gives the data only for packedKind, and reuses it.
func walk(t *phase.Task, kind string, shard int, plan mixPlan, visit func(document int64, e entry, data []byte) error) error {
	return t.Read(kind, shard, 0, 1, func(in *spill.Stream) error {
		var data []byte
		for document := plan.Before[shard].Documents; in.More(); document++ {
			e := readEntry(in)
			if kind == packedKind {
				data = in.Next(data[:0], int(e.data))
			}
			if err := cmp.Or(in.Err(), t.Err()); err != nil {
				return err
			}
			if err := visit(document, e, data); err != nil {
				return err
			}
		}
		return nil
	})
}

// Keys fall into so many bins by their first bits, so that one task can find a
// cutoff by sorting a small part of them.
const (
	binBits = 8
	bins    = 1 << binBits
)

// draw files the keys of the last, partial epoch of each pool.
func (m *mixer) draw(t *phase.Task) error {
	plan, err := readSummary[mixPlan](t, quotasKind, 0)
	if err != nil {
		return err
	}
	tokens := make([]int64, m.pools()*bins)
	return t.Write(binsKind, len(tokens)+1, func(w *spill.Writer) error {
		err := walk(t, entriesKind, t.Index, plan, func(document int64, e entry, _ []byte) error {
			q := plan.Quotas[m.poolOf(e)]
			if e.split != train || q.Rest == 0 {
				return nil
			}
			for nth := range e.copies {
				key := m.key(document, nth, q.Epochs)
				bin := m.poolOf(e)*bins + int(key>>(64-binBits))
				w.AppendPair(bin, spill.Pair{Key: key, Value: uint64(e.tokens)})
				tokens[bin] += e.tokens
			}
			return w.Err()
		})
		if err != nil {
			return err
		}
		return writeSummary(w, len(tokens), tokens)
	})
}

// limit sets each quota's cutoff to the first key that no longer fits.
func (m *mixer) limit(t *phase.Task) error {
	plan, err := readSummary[mixPlan](t, quotasKind, 0)
	if err != nil {
		return err
	}
	tokens := make([]int64, m.pools()*bins)
	for shard := range t.Layout.Shards {
		own, err := readSummary[[]int64](t, binsKind, shard)
		if err != nil {
			return err
		}
		for bin := range own {
			tokens[bin] += own[bin]
		}
	}
	for pool, q := range plan.Quotas {
		if q.Rest == 0 {
			continue
		}
		bin, room := pool*bins, q.Rest
		for ; tokens[bin] <= room; bin++ { // the rest is less than the pool has
			room -= tokens[bin]
		}
		plan.Quotas[pool].Cutoff, err = cutoffIn(t, bin, room)
		if err != nil {
			return err
		}
	}
	return savePlan(t, limitsKind, plan)
}

// cutoffIn returns the key in a bin at which its tokens pass the given room.
func cutoffIn(t *phase.Task, bin int, room int64) (cutoff uint64, err error) {
	sorter := t.Sorter()
	defer sorter.Close()
	err = t.Gather(binsKind, t.Layout.Shards, bin, bin+1, func(_ int, in *spill.Stream) error {
		for pair := range in.Pairs {
			sorter.Add(pair)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	for pair := range sorter.Sorted {
		cutoff = pair.Key
		room -= int64(pair.Value)
		if room < 0 {
			break
		}
	}
	return cutoff, sorter.Err()
}

// An item is a copy of a document that goes out.
type item struct {
	entry
	key    uint64 // means nothing without a shuffle
	record []byte
}

// choose calls take for each copy that goes out of a shard's documents, in their
// order. It tells seen, unless that is nil, of each document.
func (m *mixer) choose(t *phase.Task, kind string, shard int, plan mixPlan, seen func(entry), take func(item) error) error {
	passed := slices.Clone(plan.Before[shard].Tokens) // by pool
	return walk(t, kind, shard, plan, func(document int64, e entry, data []byte) error {
		if seen != nil {
			seen(e)
		}
		if e.split == validation {
			return take(item{e, m.key(document, 0, 0), data})
		}
		pool := m.poolOf(e)
		q := plan.Quotas[pool]
		for nth := range e.copies {
			for epoch := range q.Epochs {
				if err := take(item{e, m.key(document, nth, epoch), data}); err != nil {
					return err
				}
			}
			passed[pool] += e.tokens
			key := m.key(document, nth, q.Epochs)
			switch {
			case m.NoShuffle && q.Rest > 0 && passed[pool] <= q.Rest:
			case key < q.Cutoff:
				// Stretched over all keys, or the part would crowd the start of the shuffle.
				key, _ = bits.Div64(key, 0, q.Cutoff)
			default:
				continue
			}
			if err := take(item{e, key, data}); err != nil {
				return err
			}
		}
		return nil
	})
}
