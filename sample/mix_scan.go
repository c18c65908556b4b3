package sample

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// The splits.
const (
	train = iota
	validation
	splits
)

var splitNames = [splits]string{"train", "validation"}

// An entry is all that choosing and placing a document need to know of it.
type entry struct {
	input, split  int
	copies        int64
	tokens, bytes int64 // of one copy in a shard
	data          int64 // the bytes of its record
}

func (e entry) appendTo(dst []byte) []byte {
	for _, n := range [...]int64{int64(e.input*splits + e.split), e.copies, e.tokens, e.bytes, e.data} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

func readEntry(in *spill.Stream) entry {
	source := int(in.Uvarint())
	return entry{
		input:  source / splits,
		split:  source % splits,
		copies: int64(in.Uvarint()),
		tokens: int64(in.Uvarint()),
		bytes:  int64(in.Uvarint()),
		data:   int64(in.Uvarint()),
	}
}

// totals sums up the entries of a shard, or of several.
type totals struct {
	Documents int64
	Data      int64   // bytes, of all copies
	Tokens    []int64 // for training, of all copies, by pool
	Tags      []string
	Repeats   bool // whether RepeatBy had a value for any document
}

func (c *totals) tag(tags []string) {
	for _, tag := range tags {
		if i, found := slices.BinarySearch(c.Tags, tag); !found {
			c.Tags = slices.Insert(c.Tags, i, tag)
		}
	}
}

// A pool is the inputs that share a quota: each by itself if they have weights,
// and otherwise all together.
func (m *mixer) pools() int { return max(len(m.Weights), 1) }

func (m *mixer) poolOf(e entry) int { return min(e.input, m.pools()-1) }

// splitOf must never change: users rely on a text staying in its split.
func (m *mixer) splitOf(text string) int {
	const seed = 0x76616c6964617465
	if m.Validation > 0 && float64(xxh3.HashStringSeed(text, seed)>>11)/(1<<53) < m.Validation {
		return validation
	}
	return train
}

type packedDocument struct {
	doc    refinedweb.Document
	record Record
	split  int
	err    error
}

func (m *mixer) Scan(t *phase.Task, in iter.Seq[refinedweb.Document]) error {
	documents := phase.Map(t, in, func(_ int, doc refinedweb.Document) packedDocument {
		record, err := m.format.Pack(doc, t.Notes())
		return packedDocument{doc, record, m.splitOf(doc.Text), err}
	})
	// One section needs no large buffer, and a small one stays in the processor's cache.
	packed, err := t.Create(packedKind, 1, 512<<10)
	if err != nil {
		return err
	}
	defer packed.Abort()
	err = t.Write(entriesKind, 2, func(entries *spill.Writer) error { return m.store(t, documents, packed, entries) })
	if err != nil {
		return err
	}
	return packed.Commit()
}

func (m *mixer) store(t *phase.Task, documents iter.Seq[packedDocument], packed, entries *spill.Writer) error {
	sum := totals{Tokens: make([]int64, m.pools())}
	repeats := newRepeater(m.repeats)
	var header []byte
	for p := range documents {
		if p.err != nil {
			return fmt.Errorf("%s: %w", p.doc.Origin, p.err)
		}
		e := entry{input: t.Input(p.doc.Origin), split: p.split, tokens: p.record.Tokens, bytes: p.record.Bytes, data: int64(len(p.record.Data))}
		if len(m.Weights) > 0 && e.input >= len(m.Weights) {
			return fmt.Errorf("input %d has no weight", e.input+1)
		}
		copies, given, err := repeats.copies(p.doc)
		if err != nil {
			return err
		}
		e.copies = 1
		if e.split == train {
			e.copies = copies
			sum.Tokens[m.poolOf(e)] += e.copies * e.tokens
		}
		sum.Documents++
		sum.Data += e.copies * e.data
		sum.Repeats = sum.Repeats || given
		sum.tag(p.record.Tags)

		header = e.appendTo(header[:0])
		entries.Append(0, header)
		packed.Append(0, header)
		packed.Append(0, p.record.Data)
		if err := packed.Err(); err != nil {
			return err
		}
	}
	return writeSummary(entries, 1, sum)
}
