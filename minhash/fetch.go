package minhash

// Fetch and verify join the candidate pairs with their documents' bits, reading
// and writing only in order. The documents are cut into slices of consecutive
// numbers, each of which is verified by itself. A fetch task reads the catalogs
// of its shards, and writes two sections for each slice:
//
//	own      (document bits)*                      the slice's candidates
//	partners (document bits name count target*)*   their partners, from any slice
//
// The targets are those of the slice that the partner is to be compared with.

import (
	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// maxTargets is the most targets in one record.
const maxTargets = 4096

// sliceSize returns how many documents a slice has.
func (n numbering) sliceSize() uint64 { return max(n.total/2048, 1<<14) }

func (n numbering) sliceOf(doc uint64) int { return int(doc / n.sliceSize()) }
func (n numbering) slices() int            { return n.sliceOf(n.total) + 1 }

func ownSection(slice int) int      { return 2 * slice }
func partnersSection(slice int) int { return 2*slice + 1 }

// fetchStarts returns the first document of each fetch task.
func fetchStarts(layout phase.Layout, docs numbering) []uint64 {
	starts := make([]uint64, fetchTasks(layout))
	for task := range starts {
		shard, _ := share(layout.Shards, task, len(starts))
		starts[task] = docs.starts[shard]
	}
	return starts
}

// A fetcher is one fetch task.
type fetcher struct {
	*stage
	docs    numbering
	catalog *catalogReader
	out     *spill.Writer
	// known has the bits of recent short texts, by hash. Many candidates are copies.
	known    map[xxh3.Uint128][]byte
	maxKnown int

	doc     uint64 // the candidate in hand
	bits    []byte
	targets []uint64 // not yet written, all in one slice
	record  []byte
}

func (s *stage) fetch(t *phase.Task, docs numbering) error {
	pairs := t.Sorter()
	defer pairs.Close()
	err := t.Gather(candidatesKind, s.linkTasks(t.Layout), t.Index, t.Index+1, func(task int, in *spill.Stream) error {
		for in.More() {
			pair := spill.Pair{Key: in.Uvarint(), Value: in.Uvarint()}
			if max(pair.Key, pair.Value) >= docs.total {
				return mismatch(t, candidatesKind, task)
			}
			pairs.Add(pair)
		}
		return nil
	})
	if err != nil {
		return err
	}
	f := &fetcher{stage: s, docs: docs, catalog: readCatalogs(t, docs, namesSection, bitsSection)}
	defer f.catalog.close()
	f.known = map[xxh3.Uint128][]byte{}
	f.maxKnown = int(min(t.Memory()/16/bitsSize, 1<<16))
	return t.Write(bitsKind, ownSection(docs.slices()), func(out *spill.Writer) error {
		f.out = out
		return f.send(pairs)
	})
}

func (f *fetcher) send(pairs *spill.Sorter) error {
	last := spill.Pair{Key: f.docs.total}
	for pair := range pairs.Sorted {
		if pair.Key != last.Key {
			f.flush()
			if err := f.take(pair.Key); err != nil {
				return err
			}
		}
		if pair != last && pair.Value >= f.docs.protected {
			f.addTarget(pair.Value)
		}
		last = pair
	}
	f.flush()
	return pairs.Err()
}

// take makes doc the candidate in hand, and sends it to its own slice.
func (f *fetcher) take(doc uint64) error {
	if err := f.catalog.seek(doc); err != nil {
		return err
	}
	f.doc = doc
	f.bits = f.catalog.bits
	if f.catalog.isText {
		f.bits = f.bitsOfShortText(f.catalog.bits)
	}
	if doc >= f.docs.protected {
		f.record = appendString(appendNumbers(f.record[:0], doc), f.bits)
		f.out.Append(ownSection(f.docs.sliceOf(doc)), f.record)
	}
	return nil
}

func (f *fetcher) bitsOfShortText(text []byte) []byte {
	hash := xxh3.Hash128(text)
	if bits, ok := f.known[hash]; ok {
		return bits
	}
	if len(f.known) >= f.maxKnown {
		clear(f.known)
	}
	bits := f.bitsOfText(string(text))
	f.known[hash] = bits
	return bits
}

func (f *fetcher) addTarget(target uint64) {
	if n := len(f.targets); n == maxTargets || n > 0 && f.docs.sliceOf(target) != f.docs.sliceOf(f.targets[0]) {
		f.flush()
	}
	f.targets = append(f.targets, target)
}

func (f *fetcher) flush() {
	if len(f.targets) == 0 {
		return
	}
	record := appendNumbers(f.record[:0], f.doc)
	record = appendString(record, f.bits)
	record = appendString(record, f.catalog.name)
	record = appendNumbers(record, uint64(len(f.targets)))
	record = appendNumbers(record, f.targets...)
	f.out.Append(partnersSection(f.docs.sliceOf(f.targets[0])), record)
	f.record = record
	f.targets = f.targets[:0]
}
