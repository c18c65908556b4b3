package paragraphs

// Scan numbers a shard's units and writes their hashes. One round sorts those,
// a share of the hashes in each task, and lists the repeats. Apply cuts them.
//
// The hashes file has a section for each value of a tag's top bits, with pairs
// (key, tag<<numberBits | number in the shard), and a last one with the number
// of units. The repeats file has a section for each shard, with pairs
// (number in the shard, copies<<1 | isProtected). Copies is 0 but for one repeat
// of each unit, which stands for it in the report.

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const (
	hashesKind  = "hashes"
	repeatsKind = "repeats"

	sectionBits  = 8
	hashSections = 1 << sectionBits
	countSection = hashSections

	numberBits = 64 - tagBits
	numberMask = 1<<numberBits - 1
)

type algorithm struct{ Config }

func sortTasks(layout phase.Layout) int { return layout.Partitions(1<<30, hashSections) }

func (algorithm) Plan(layout phase.Layout) phase.Plan {
	const usualUnit, bytesEach = 100, 24 // its hash, and for some a repeat
	return phase.Plan{
		ScanWrites: []string{hashesKind},
		Rounds:     []phase.Round{{Name: "sort", Tasks: sortTasks(layout), Reads: []string{hashesKind}, Writes: []string{repeatsKind}}},
		ApplyReads: []string{repeatsKind},
		Scratch:    layout.Bytes / usualUnit * bytesEach,
	}
}

// unitsOf is split for a document. One that an earlier stage has marked as a
// duplicate has no units, or it would make a repeat of all of its survivor.
func (a algorithm) unitsOf(dst []unit, doc refinedweb.Document, isProtected bool) []unit {
	if !isProtected && phase.IsMarkedDuplicate(doc) {
		return dst[:0]
	}
	return a.split(dst[:0], doc.Text)
}

func (a algorithm) Scan(t *phase.Task, in iter.Seq[refinedweb.Document]) error {
	if a.AgainstOnly && !t.Protected && t.Layout.Protected == 0 {
		return errors.New("against_only is set, but there is no protected corpus: name one with --against")
	}
	workers := make([]struct {
		hasher
		units []unit
	}, t.Workers())
	identify := func(worker int, doc refinedweb.Document) []identity {
		w := &workers[worker]
		w.units = a.unitsOf(w.units, doc, t.Protected)
		seed := xxh3.HashString(t.Group(doc))
		identities := make([]identity, len(w.units))
		for i, u := range w.units {
			identities[i] = w.identify(a.Match, doc.Text[u.start:u.end], seed)
		}
		return identities
	}
	return t.Write(hashesKind, hashSections+1, func(out *spill.Writer) error {
		var number uint64
		for identities := range phase.Map(t, in, identify) {
			for _, id := range identities {
				out.AppendPair(int(id.tag>>(tagBits-sectionBits)), spill.Pair{Key: id.key, Value: uint64(id.tag)<<numberBits | number})
				number++
			}
			if err := out.Err(); err != nil {
				return err
			}
		}
		out.Append(countSection, binary.AppendUvarint(nil, number))
		return nil
	})
}

func (a algorithm) Reduce(t *phase.Task, _ int) error {
	starts := []uint64{0} // the number in the corpus of each shard's first unit, and the end
	err := t.Gather(hashesKind, t.Layout.Shards, countSection, countSection+1, func(shard int, in *spill.Stream) error {
		starts = append(starts, starts[shard]+in.Uvarint())
		return nil
	})
	if err != nil {
		return err
	}

	hashes := t.Sorter()
	defer hashes.Close()
	share := hashSections / sortTasks(t.Layout)
	err = t.Gather(hashesKind, t.Layout.Shards, t.Index*share, (t.Index+1)*share, func(shard int, in *spill.Stream) error {
		for pair := range in.Pairs {
			pair.Value += starts[shard]
			hashes.Add(pair)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.Write(repeatsKind, t.Layout.Shards, func(out *spill.Writer) error {
		l := lister{Config: a.Config, out: out, starts: starts, firstInput: starts[t.Layout.Protected]}
		for pair := range hashes.Sorted {
			l.add(identity{pair.Key, uint32(pair.Value >> numberBits)}, pair.Value&numberMask)
		}
		l.endUnit()
		return hashes.Err()
	})
}

// A lister takes the copies of each unit in order, and writes those that are repeats.
type lister struct {
	Config
	out        *spill.Writer
	starts     []uint64
	firstInput uint64

	// Of the unit in hand.
	id          identity
	copies      uint64
	first, last uint64 // the last is written only when the copies are counted
}

func (l *lister) add(id identity, number uint64) {
	if l.copies == 0 || id != l.id {
		l.endUnit()
		l.id = id
		l.first = number
	} else if l.copies > 1 || l.Keep == None {
		l.write(l.last, 0)
	}
	l.copies++
	l.last = number
}

func (l *lister) endUnit() {
	if l.copies > 1 {
		l.write(l.last, l.copies)
	}
	l.copies = 0
}

func (l *lister) write(number, copies uint64) {
	isProtected := l.first < l.firstInput
	if number < l.firstInput || l.AgainstOnly && !isProtected {
		return
	}
	value := copies << 1
	if isProtected {
		value |= 1
	}
	after, _ := slices.BinarySearch(l.starts, number+1)
	shard := after - 1
	l.out.AppendPair(shard, spill.Pair{Key: number - l.starts[shard], Value: value})
}
