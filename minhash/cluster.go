package minhash

// Cluster joins the links into clusters, and picks each one's keeper. It holds
// 10 bytes for each member, which is a document with a link, and nothing for the
// others. A keeper other than the first takes 8 more, and so do counts.
//
// Its file has a section for each shard: the number of documents, and then
//
//	verdict = (position in the shard) flags cluster size (keeper's name) [count]

import (
	"encoding/binary"
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// The flags of a verdict.
const (
	isKeeper          = 1 << iota
	keeperIsProtected // so the whole cluster goes
	isRepresentative  // this member stands for the cluster in the report
)

// A clustering is the cluster task. It knows members by their rank.
type clustering struct {
	*stage
	task       *phase.Task
	docs       numbering
	members    *ranking
	firstInput int64            // the first member that is not protected
	clusters   unionFind[int64] // with each cluster's keeper at the root
	priorities []uint64         // the highest stays; nil if all are equal
	counts     []uint64         // of each member, and at a root of its cluster; nil unless asked for
}

func (s *stage) cluster(t *phase.Task, docs numbering) error {
	tasks := s.linkTasks(t.Layout)
	if s.verifies() {
		tasks = verifyTasks(t.Layout)
	}
	linked := roaring64.New()
	if err := readLinks(t, tasks, docs, func(doc uint64, _ bool) { linked.Add(doc) }); err != nil {
		return err
	}
	c := &clustering{stage: s, task: t, docs: docs, members: newRanking(linked)}
	c.firstInput = c.members.rank(docs.protected)
	c.clusters = newUnionFind[int64](c.members.size())
	if err := c.readMembers(); err != nil {
		return err
	}

	var root int64 // of the group being read
	err := readLinks(t, tasks, docs, func(doc uint64, isFirst bool) {
		other := c.clusters.root(c.members.rank(doc))
		if isFirst {
			root = other
		}
		root = c.join(root, other)
	})
	if err != nil {
		return err
	}

	descriptions := newRecordStore(t.TempDir(), t.Memory()/8)
	defer descriptions.close()
	if err := c.describeClusters(descriptions); err != nil {
		return err
	}
	return t.Write(verdictsKind, t.Layout.Shards, func(out *spill.Writer) error { return c.writeVerdicts(out, descriptions) })
}

// readMembers fills priorities and counts, as far as the settings need them.
func (c *clustering) readMembers() error {
	if c.Keep == First && !c.Counts {
		return nil
	}
	if c.Keep != First {
		c.priorities = make([]uint64, c.members.size())
	}
	if c.Counts {
		c.counts = make([]uint64, c.members.size())
	}
	sections := []int{namesSection}
	if c.ranksByFields() {
		sections = append(sections, fieldsSection)
	}
	catalog := readCatalogs(c.task, c.docs, sections...)
	defer catalog.close()
	for member, doc := range c.members.between(c.docs.protected, c.docs.total) {
		if err := catalog.seek(doc); err != nil {
			return err
		}
		if c.Counts {
			c.counts[member] = catalog.count
		}
		if c.priorities != nil {
			c.priorities[member] = c.priority(doc, catalog)
		}
	}
	return nil
}

func (c *clustering) priority(doc uint64, catalog *catalogReader) uint64 {
	switch c.Keep {
	case Longest:
		return catalog.length
	case Newest:
		return catalog.date
	default:
		var place [8]byte
		binary.LittleEndian.PutUint64(place[:], doc-c.docs.protected)
		return xxh3.HashSeed(place[:], c.Seed) & math.MaxUint32
	}
}

// join merges the clusters of two roots, and returns the keeper of both.
func (c *clustering) join(a, b int64) int64 {
	if a == b {
		return a
	}
	keeper, other := min(a, b), max(a, b)
	if c.priorities != nil && keeper >= c.firstInput && c.priorities[other] > c.priorities[keeper] {
		keeper, other = other, keeper
	}
	c.clusters.join(keeper, other)
	if c.Counts {
		c.counts[keeper] = min(c.counts[keeper]+c.counts[other], maxCount)
	}
	return keeper
}

// describeClusters numbers the clusters from 1, and stores the part of the
// verdict that their members share. Its place replaces the size at the root.
func (c *clustering) describeClusters(descriptions *recordStore) error {
	catalog := readCatalogs(c.task, c.docs, namesSection)
	defer catalog.close()
	var number uint64
	var record []byte
	for member, doc := range c.members.between(0, c.docs.total) {
		size := -c.clusters[member]
		if size <= 0 {
			continue
		}
		if err := catalog.seek(doc); err != nil {
			return err
		}
		number++
		record = appendString(appendNumbers(record[:0], number, uint64(size)), catalog.name)
		if c.Counts {
			record = appendNumbers(record, c.counts[member])
		}
		place, err := descriptions.add(record)
		if err != nil {
			return err
		}
		c.clusters[member] = ^place
	}
	return descriptions.flush()
}

func (c *clustering) writeVerdicts(out *spill.Writer, descriptions *recordStore) error {
	represented := roaring64.New() // the protected keepers
	var record []byte
	for shard := c.task.Layout.Protected; shard < c.task.Layout.Shards; shard++ {
		start, end := c.docs.starts[shard], c.docs.starts[shard+1]
		out.Append(shard, appendNumbers(record[:0], end-start))
		for member, doc := range c.members.between(start, end) {
			keeper := c.clusters.root(member)
			var flags uint64
			switch {
			case keeper == member:
				flags = isKeeper | isRepresentative
			case keeper >= c.firstInput: // a plain duplicate
			case represented.Contains(uint64(keeper)):
				flags = keeperIsProtected
			default:
				flags = keeperIsProtected | isRepresentative
				represented.Add(uint64(keeper))
			}
			description, err := descriptions.get(^c.clusters[keeper])
			if err != nil {
				return err
			}
			record = append(appendNumbers(record[:0], doc-start, flags), description...)
			out.Append(shard, record)
			if member%checkEvery == 0 && c.task.Err() != nil {
				return c.task.Err()
			}
		}
	}
	return nil
}
