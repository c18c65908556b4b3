package suffixarray

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/internal/spill"
)

// A batch is as many candidates as one suffix array takes.
type batch struct {
	Config
	tokens int

	stored  []byte // the candidates, end to end
	members []member

	hashes, spare []spill.Pair // of each window; then its member and its offset there
	index         index
	decoded       []uint16
}

// A member is a candidate in a batch.
type member struct {
	at       int // in stored
	from, to int // the windows that may have a copy
	start    int // of those in the index
}

func (b *batch) add(c candidate) {
	for i := range c.windows() {
		where := uint64(len(b.members))<<windowBits | uint64(i)
		b.hashes = append(b.hashes, spill.Pair{Key: xxh3.Hash(c.window(i, b.MinTokens)), Value: where})
	}
	b.members = append(b.members, member{at: len(b.stored), from: maxWindows})
	b.stored = append(b.stored, c...)
	b.tokens += len(c.tokens()) / 2
}

// flush marks the equal windows in the batch, and empties it.
func (b *batch) flush(marks markWriter) {
	if b.narrow(); len(b.members) > 0 {
		b.judge(marks)
	}
	b.tokens, b.stored, b.members, b.hashes = 0, b.stored[:0], b.members[:0], b.hashes[:0]
}

// narrow trims the members to the windows whose hash is not unique. Most share
// only a phrase round the minimizer, so this spares SA-IS over half its work.
func (b *batch) narrow() {
	b.spare = slices.Grow(b.spare[:0], len(b.hashes))[:len(b.hashes)]
	spill.Sort(b.hashes, b.spare)
	for i := 1; i < len(b.hashes); i++ {
		if b.hashes[i-1].Key != b.hashes[i].Key {
			continue
		}
		for _, hash := range b.hashes[i-1 : i+1] {
			m, window := &b.members[hash.Value>>windowBits], int(hash.Value%maxWindows)
			m.from, m.to = min(m.from, window), max(m.to, window+1)
		}
	}
	b.members = slices.DeleteFunc(b.members, func(m member) bool { return m.to == 0 })
}

func (b *batch) judge(marks markWriter) {
	b.index.reset()
	for i, m := range b.members {
		c := candidate(b.stored[m.at:])
		b.decoded = b.decoded[:0]
		for token := m.from; token < m.to+b.MinTokens-1; token++ {
			b.decoded = append(b.decoded, le.Uint16(c.tokens()[2*token:]))
		}
		b.members[i].start = len(b.index.tokens)
		b.index.add(b.decoded, b.MinTokens, c.copies())
	}
	verdicts := b.index.judge(b.MinTokens, b.KeepFirst)
	for _, m := range b.members {
		own := verdicts[m.start:][:m.to-m.from]
		for start, end := 0, 1; start < len(own); start, end = end, end+1 {
			for end < len(own) && own[end] == own[start] {
				end++
			}
			marks.mark(candidate(b.stored[m.at:]).place(), m.from+start, end-start, own[start])
		}
	}
}
