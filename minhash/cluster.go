package minhash

// Cluster joins the links into clusters, and picks each one's keeper. It holds
// 14 bytes for each member, which is a document with a link, and nothing for
// the others; names stay on disk.
//
// Its file has a section for each shard: the number of documents, and then
//
//	verdict = (position in the shard) flags cluster size (keeper's name)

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
	stays     = 1 << iota
	protected // the keeper is in the protected corpus
	speaks    // this member stands for the cluster in the report
)

// A clustering is the cluster task. It knows members by their rank.
type clustering struct {
	*phase.Task
	census
	members    *ranking
	firstInput int64         // the first member that is not protected
	parents    forest[int64] // with each cluster's keeper at the root
	merits     []uint32      // of each member's claim to stay
}

func (s *stage) cluster(t *phase.Task, census census) error {
	tasks, linked := s.linkTasks(t.Layout), roaring64.New()
	if err := readLinks(t, tasks, census, func(doc uint64, _ bool) { linked.Add(doc) }); err != nil {
		return err
	}
	c := &clustering{Task: t, census: census, members: newRanking(linked)}
	c.firstInput = c.members.rank(census.protected)
	c.parents, c.merits = newForest[int64](len(c.members.lows)), make([]uint32, len(c.members.lows))
	if err := c.weigh(s.keep, s.seed); err != nil {
		return err
	}

	var root int64 // of the group being read
	err := readLinks(t, tasks, census, func(doc uint64, first bool) {
		other := c.parents.root(c.members.rank(doc))
		if first || c.outranks(other, root) {
			root, other = other, root
		}
		if !first {
			c.parents.join(root, other)
		}
	})
	if err != nil {
		return err
	}

	keepers, err := createShelf(t.TempDir())
	if err != nil {
		return err
	}
	defer keepers.close()
	if err := c.shelveKeepers(keepers); err != nil {
		return err
	}
	return c.writeVerdicts(keepers)
}

// weigh fills merits.
func (c *clustering) weigh(keep Keep, seed uint64) error {
	switch keep {
	case Longest:
		return c.readRosters(func(member int64, length uint64, _ []byte) {
			c.merits[member] = uint32(min(length, math.MaxUint32))
		})
	case Random:
		var place [8]byte
		for member, doc := range c.members.between(c.protected, c.total) {
			binary.LittleEndian.PutUint64(place[:], doc-c.protected)
			c.merits[member] = uint32(xxh3.HashSeed(place[:], seed))
		}
	}
	return nil
}

// outranks reports whether member a has a better claim to stay than b.
func (c *clustering) outranks(a, b int64) bool {
	if min(a, b) < c.firstInput || c.merits[a] == c.merits[b] {
		return a < b
	}
	return c.merits[a] > c.merits[b]
}

// readRosters visits the length and name of each member, in order.
func (c *clustering) readRosters(visit func(member int64, length uint64, name []byte)) error {
	var name []byte
	for shard, end := range c.starts[1:] {
		next := c.starts[shard]
		if c.members.rank(next) == c.members.rank(end) {
			continue
		}
		err := readSections(c.Task, rosterKind, shard, namesSection, namesSection+1, func(in *spill.Stream) error {
			for member, doc := range c.members.between(next, end) {
				var length uint64
				for ; next <= doc; next++ {
					length, name = in.Uvarint(), readString(name[:0], in)
				}
				if visit(member, length, name); member%checkEvery == 0 && c.Err() != nil {
					return c.Err()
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

// shelveKeepers numbers the clusters from 1, and puts the part of the verdict
// that their members share on the shelf. Its place replaces the root's size.
func (c *clustering) shelveKeepers(keepers *shelf) error {
	var clusters uint64
	var record []byte
	err := c.readRosters(func(member int64, _ uint64, name []byte) {
		if size := -c.parents[member]; size > 0 {
			clusters++
			record = appendString(appendNumbers(record[:0], clusters, uint64(size)), name)
			c.parents[member] = ^keepers.put(record)
		}
	})
	if err != nil {
		return err
	}
	return keepers.flush()
}

func (c *clustering) writeVerdicts(keepers *shelf) error {
	out, err := c.Create(verdictsKind, c.Layout.Shards, min(c.Memory()/4, 16<<20))
	if err != nil {
		return err
	}
	defer out.Abort()
	spoken := c.merits // which have served their purpose
	clear(spoken)
	var record []byte
	for shard := c.Layout.Protected; shard < c.Layout.Shards; shard++ {
		start, end := c.starts[shard], c.starts[shard+1]
		out.Append(shard, binary.AppendUvarint(record[:0], end-start))
		for member, doc := range c.members.between(start, end) {
			keeper, flags := c.parents.root(member), uint64(0)
			switch {
			case keeper == member:
				flags = stays | speaks
			case keeper < c.firstInput && spoken[keeper] == 0:
				flags, spoken[keeper] = protected|speaks, 1
			case keeper < c.firstInput:
				flags = protected
			}
			shared, err := keepers.get(^c.parents[keeper])
			if err != nil {
				return err
			}
			record = append(appendNumbers(record[:0], doc-start, flags), shared...)
			if out.Append(shard, record); member%checkEvery == 0 && c.Err() != nil {
				return c.Err()
			}
		}
	}
	return out.Commit()
}
