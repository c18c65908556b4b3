package minhash

// Verify compares each candidate of a task's slices with its partners. It holds
// as many candidates as fit in memory, and streams the partners past them.
//
// It writes the pairs that pass as links, but only so many as connect them. For
// the evidence it also writes each document's best link, in a file with a
// section for each shard:
//
//	partner = (position in the shard) isProtected (1 + agreeing bits, or 0 if unknown) name

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// unverified stands for the agreement with a document of an old index, which has no bits.
const unverified = -1

// A partner is the other end of a document's link.
type partner struct {
	isLinked    bool
	isProtected bool
	agreement   int // bits, or unverified
	name        string
}

// outranks reports whether p is the better link to show. Of equals, the earliest stays.
func (p partner) outranks(other partner) bool {
	if !other.isLinked || p.isProtected != other.isProtected {
		return !other.isLinked || p.isProtected
	}
	return p.agreement > other.agreement
}

// A verifier is one verify task.
type verifier struct {
	task         *phase.Task
	docs         numbering
	minAgreement int
	links        *linksWriter
	partners     *spill.Writer

	// The candidates in hand.
	candidates []uint64
	bits       []byte
	best       []partner
	clusters   unionFind[int32]
}

func (s *stage) verify(t *phase.Task, docs numbering) error {
	return t.Write(linksKind, 1, func(links *spill.Writer) error {
		return t.Write(partnersKind, t.Layout.Shards, func(partners *spill.Writer) error {
			v := &verifier{task: t, docs: docs, minAgreement: minAgreement(s.Verify), links: newLinksWriter(links), partners: partners}
			lo, hi := share(docs.slices(), t.Index, verifyTasks(t.Layout))
			for slice := lo; slice < hi; slice++ {
				if err := v.verifySlice(slice); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (v *verifier) gather(section int, read func(task int, in *spill.Stream) error) error {
	return v.task.Gather(bitsKind, fetchTasks(v.task.Layout), section, section+1, read)
}

func (v *verifier) verifySlice(slice int) error {
	const bytesEach = bitsSize + 200 // with a partner's name
	room := max(int(min(v.task.Memory()/4/bytesEach, 1<<30)), 64)
	err := v.gather(ownSection(slice), func(task int, in *spill.Stream) error {
		for in.More() {
			v.candidates = append(v.candidates, in.Uvarint())
			v.bits = in.Next(v.bits, int(in.Uvarint()))
			if len(v.bits) != bitsSize*len(v.candidates) {
				return mismatch(v.task, bitsKind, task)
			}
			if len(v.candidates) < room {
				continue
			}
			if err := v.verifyCandidates(slice); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return v.verifyCandidates(slice)
}

// verifyCandidates finishes the candidates in hand.
func (v *verifier) verifyCandidates(slice int) error {
	if len(v.candidates) == 0 {
		return nil
	}
	v.best = make([]partner, len(v.candidates))
	v.clusters = newUnionFind[int32](len(v.candidates))
	var record partnerRecord
	err := v.gather(partnersSection(slice), func(task int, in *spill.Stream) error {
		for in.More() {
			if !record.read(in) {
				return mismatch(v.task, bitsKind, task)
			}
			v.compare(&record)
		}
		return nil
	})
	if err != nil {
		return err
	}
	v.writePartners()
	v.candidates = v.candidates[:0]
	v.bits = v.bits[:0]
	return nil
}

// A partnerRecord is a record of fetch's partners section.
type partnerRecord struct {
	doc        uint64
	bits, name []byte
	targets    []uint64
}

// read reports whether the record is well formed.
func (r *partnerRecord) read(in *spill.Stream) bool {
	r.doc = in.Uvarint()
	r.bits = readString(r.bits, in)
	r.name = readString(r.name, in)
	count := in.Uvarint()
	r.targets = r.targets[:0]
	for range min(count, maxTargets) {
		r.targets = append(r.targets, in.Uvarint())
	}
	return count <= maxTargets && (len(r.bits) == 0 || len(r.bits) == bitsSize)
}

// compare verifies a partner against those of its targets that are in hand.
func (v *verifier) compare(r *partnerRecord) {
	link := partner{isLinked: true, isProtected: r.doc < v.docs.protected, agreement: unverified}
	linked := int32(-1) // the root of the later targets that have passed
	for _, target := range r.targets {
		i, inHand := slices.BinarySearch(v.candidates, target)
		if !inHand {
			continue
		}
		if len(r.bits) > 0 {
			link.agreement = agreement(r.bits, v.bits[i*bitsSize:])
			if link.agreement < v.minAgreement {
				continue
			}
		}
		if link.outranks(v.best[i]) {
			if link.name == "" {
				link.name = string(r.name)
			}
			v.best[i] = link
		}
		if target < r.doc {
			continue // the pair comes the other way round too
		}
		root := v.clusters.root(int32(i))
		if root != linked {
			v.links.write(r.doc, target)
		}
		if linked < 0 {
			linked = root
		}
		v.clusters.join(linked, root)
	}
}

func (v *verifier) writePartners() {
	var record []byte
	for i, best := range v.best {
		if !best.isLinked {
			continue
		}
		shard := rangeOf(v.docs.starts, v.candidates[i])
		var isProtected uint64
		if best.isProtected {
			isProtected = 1
		}
		record = appendNumbers(record[:0], v.candidates[i]-v.docs.starts[shard], isProtected, uint64(1+best.agreement))
		v.partners.Append(shard, appendString(record, best.name))
	}
}

// A partnersReader reads the best links of one shard's documents, in order.
type partnersReader struct {
	task *phase.Task
	next int // the verify task whose file comes next
	file *spill.File
	in   *spill.Stream
}

// read returns the link of the next document that has one, which must be at position.
func (r *partnersReader) read(position uint64) (partner, error) {
	for r.in == nil || !r.in.More() {
		if err := r.openNext(); err != nil {
			return partner{}, err
		}
	}
	at := r.in.Uvarint()
	link := partner{isLinked: true}
	link.isProtected = r.in.Uvarint() == 1
	link.agreement = int(r.in.Uvarint()) - 1
	link.name = string(readString(nil, r.in))
	if r.in.Err() == nil && at != position {
		return partner{}, mismatch(r.task, partnersKind, r.next-1)
	}
	return link, r.in.Err()
}

func (r *partnersReader) openNext() error {
	if r.in != nil && r.in.Err() != nil {
		return r.in.Err()
	}
	if r.next == verifyTasks(r.task.Layout) {
		return mismatch(r.task, partnersKind, r.next-1)
	}
	r.close()
	file, err := r.task.Open(partnersKind, r.next)
	if err != nil {
		return err
	}
	r.next++
	r.file = file
	r.in = file.Section(r.task.Index)
	return nil
}

func (r *partnersReader) close() {
	if r.file != nil {
		r.file.Close()
		r.file = nil
	}
}
