package main

import (
	"cmp"
	"fmt"
	"iter"
	"net/url"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// PerDomain returns a stage that keeps the first limit documents of each domain.
func PerDomain(limit int) refinedweb.Stage {
	return phase.New(refinedweb.Info{Name: "per_domain", Fingerprint: fmt.Sprint(limit)}, perDomain{limit})
}

type perDomain struct{ limit int }

const (
	partitions   = 4  // tasks that share the domains
	positionBits = 40 // a document's number is its shard, and then its position there
)

func (perDomain) Plan(phase.Layout) phase.Plan {
	count := phase.Round{Name: "count", Tasks: partitions, Reads: []string{"domains"}, Writes: []string{"drops"}}
	return phase.Plan{ScanWrites: count.Reads, Rounds: []phase.Round{count}, ApplyReads: count.Writes}
}

// Scan sends each document's domain and position to the task for that domain.
func (perDomain) Scan(t *phase.Task, in iter.Seq[refinedweb.Document]) error {
	return t.Write("domains", partitions, func(out *spill.Writer) error {
		var position uint64
		for doc := range in {
			if address, err := url.Parse(doc.URL); err == nil && address.Host != "" {
				key := xxh3.HashString(t.Group(doc) + " " + strings.ToLower(address.Hostname()))
				out.AppendPair(int(key%partitions), spill.Pair{Key: key, Value: position})
			}
			position++
		}
		return nil
	})
}

// Reduce sorts its documents by domain, and tells each shard which are too many.
func (p perDomain) Reduce(t *phase.Task, _ int) error {
	sorter := t.Sorter()
	defer sorter.Close()
	err := t.Gather("domains", t.Layout.Shards, t.Index, t.Index+1, func(shard int, in *spill.Stream) error {
		for doc := range in.Pairs {
			sorter.Add(spill.Pair{Key: doc.Key, Value: uint64(shard)<<positionBits | doc.Value})
		}
		return nil
	})
	return t.Write("drops", t.Layout.Shards, func(out *spill.Writer) error {
		domain, seen := uint64(0), 0
		for doc := range sorter.Sorted {
			if doc.Key != domain {
				domain, seen = doc.Key, 0
			}
			seen++
			if seen > p.limit {
				out.AppendPair(int(doc.Value>>positionBits), spill.Pair{Key: doc.Value % (1 << positionBits)})
			}
		}
		return cmp.Or(err, sorter.Err())
	})
}

// Apply rejects the documents at the positions that Reduce named.
func (perDomain) Apply(t *phase.Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return phase.RejectListed(t, in, "drops", partitions, "domain_limit")
}
