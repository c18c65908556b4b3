package suffixarray

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/internal/reuse"
)

// A batch is as many candidates as one suffix array takes.
type batch struct {
	policy
	length int // of a window
	tokens int // in all

	stored  []byte // the candidates, end to end
	members []member

	hashes  []uint64 // of each window, above its member and its offset there
	table   []uint64 // of the first of each hash
	index   index
	decoded []uint16
}

// A member is a candidate in a batch.
type member struct {
	at       int // in stored
	from, to int // the windows that may have a copy
	start    int // of those in the index
}

// whereBits holds a window's member and offset, in a batch of up to 2¹⁹ tokens.
const whereBits = 19 + windowBits

func (b *batch) add(c candidate) {
	for i := range c.windows() {
		where := uint64(len(b.members))<<windowBits | uint64(i)
		b.hashes = append(b.hashes, (xxh3.Hash(c.window(i, b.length))|1)<<whereBits|where)
	}
	b.members = append(b.members, member{at: len(b.stored), from: maxWindows})
	b.stored = append(b.stored, c...)
	b.tokens += len(c.tokens()) / 2
}

// flush marks the equal windows in the batch, and empties it.
func (b *batch) flush(marks markWriter) {
	b.narrow()
	if len(b.members) > 0 {
		b.judge(marks)
	}
	b.tokens = 0
	b.stored = b.stored[:0]
	b.members = b.members[:0]
	b.hashes = b.hashes[:0]
}

// narrow trims the members to the windows whose hash is not unique. Most share
// only a phrase round the minimizer, so this spares SA-IS over half its work.
func (b *batch) narrow() {
	keep := func(hash uint64) {
		m := &b.members[hash%(1<<whereBits)>>windowBits]
		window := int(hash % maxWindows)
		m.from = min(m.from, window)
		m.to = max(m.to, window+1)
	}
	width := bits.Len(uint(len(b.hashes))) + 1
	b.table = reuse.Zeroed(b.table, 1<<width)
	for _, hash := range b.hashes {
		slot := hash >> (64 - width)
		for b.table[slot] != 0 && (b.table[slot]^hash)>>whereBits != 0 {
			slot = (slot + 1) & (1<<width - 1)
		}
		if first := b.table[slot]; first == 0 {
			b.table[slot] = hash
		} else {
			keep(first)
			keep(hash)
		}
	}
	b.members = slices.DeleteFunc(b.members, func(m member) bool { return m.to == 0 })
}

func (b *batch) judge(marks markWriter) {
	b.index.reset()
	for i, m := range b.members {
		c := b.candidate(m)
		b.decoded = appendLoaded(b.decoded[:0], c.tokens()[2*m.from:2*(m.to+b.length-1)])
		b.members[i].start = len(b.index.tokens)
		b.index.add(b.decoded, b.length, c.copies())
	}
	verdicts := b.index.judge(b.length, func(first int, copies uint64) (verdict, verdict) {
		return b.verdicts(b.placeAt(first), copies)
	})
	for _, m := range b.members {
		own := verdicts[m.start:][:m.to-m.from]
		for start := 0; start < len(own); {
			end := start + 1
			for end < len(own) && own[end] == own[start] {
				end++
			}
			marks.mark(b.candidate(m).place(), m.from+start, end-start, own[start])
			start = end
		}
	}
}

// candidate returns a member's candidate, with the later ones after it.
func (b *batch) candidate(m member) candidate { return b.stored[m.at:] }

// placeAt returns the place of the member at a position in the index. Places
// matter only beside a protected corpus, so without one it spares the search.
func (b *batch) placeAt(position int) place {
	if b.strictShards == 0 {
		return 0
	}
	after := sort.Search(len(b.members), func(i int) bool { return b.members[i].start > position })
	return b.candidate(b.members[after-1]).place()
}
