package minhash

// A shard's keys file has a section for each band. Keys stand in document
// order, in chunks of up to 64 documents, so they need no document numbers:
//
//	chunk = band count u64(key)*               each document has a key
//	      | band (64 + count) mask u64(key)*   only those whose bit is set in the mask

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const (
	keySize   = 8
	chunkSize = 64 // documents
)

// A family is a range of bands in which a document has a key in all or none.
type family struct{ lo, hi int }

// families returns the full bands, and the short ones if there are any.
func (s *stage) families(t *phase.Task) []family {
	if s.hasShortBands(t) {
		return []family{{0, s.Bands}, {s.Bands, s.Bands + shortBands}}
	}
	return []family{{0, s.Bands}}
}

// A keysWriter turns keys by document into keys by band.
type keysWriter struct {
	out      *spill.Writer
	families []family
	count    int          // documents in the pending chunk
	pending  [][][]uint64 // for each family, the keys of those that have any
	masks    []uint64     // for each family, which those are
	chunk    []byte
}

func createKeys(t *phase.Task, families []family) (*keysWriter, error) {
	n := len(families)
	out, err := t.Create(keysKind, families[n-1].hi, min(t.Memory()/4, 32<<20))
	return &keysWriter{out: out, families: families, pending: make([][][]uint64, n), masks: make([]uint64, n)}, err
}

// add takes a document's keys in each family, and keeps them until the chunk is full.
func (w *keysWriter) add(keys ...[]uint64) {
	for i := range w.families {
		if keys[i] != nil {
			w.pending[i] = append(w.pending[i], keys[i])
			w.masks[i] |= 1 << w.count
		}
	}
	w.count++
	if w.count == chunkSize {
		w.flush()
	}
}

func (w *keysWriter) flush() {
	for i, family := range w.families {
		header := appendNumbers(nil, uint64(w.count))
		if len(w.pending[i]) < w.count {
			header = appendNumbers(nil, uint64(chunkSize+w.count), w.masks[i])
		}
		for band := family.lo; band < family.hi; band++ {
			chunk := append(appendNumbers(w.chunk[:0], uint64(band)), header...)
			for _, keys := range w.pending[i] {
				chunk = binary.LittleEndian.AppendUint64(chunk, keys[band-family.lo])
			}
			w.out.Append(band, chunk)
			w.chunk = chunk
		}
		w.pending[i] = w.pending[i][:0]
		w.masks[i] = 0
	}
	w.count = 0
}

func (w *keysWriter) commit() error {
	if w.count > 0 {
		w.flush()
	}
	return w.out.Commit()
}

// A chunk is some documents' keys in one band.
type chunk struct {
	band  int
	first uint64 // the document of the mask's lowest bit
	count uint64 // of the documents that the mask spans
	mask  uint64
	keys  []byte // one for each bit of the mask
}

func (c *chunk) read(in *spill.Stream) {
	c.band = int(in.Uvarint())
	c.count = in.Uvarint()
	c.mask = 1<<c.count - 1
	if c.count > chunkSize {
		c.count -= chunkSize
		c.mask = in.Uvarint()
	}
	c.keys = in.Next(c.keys[:0], keySize*bits.OnesCount64(c.mask))
}

func (c *chunk) appendKeys(dst []uint64) []uint64 {
	dst = slices.Grow(dst, chunkSize)
	for rest := c.keys; len(rest) >= keySize; rest = rest[keySize:] {
		dst = append(dst, binary.LittleEndian.Uint64(rest))
	}
	return dst
}

func (c *chunk) appendDocuments(dst []uint64) []uint64 {
	for mask := c.mask; mask != 0; mask &= mask - 1 {
		dst = append(dst, c.first+uint64(bits.TrailingZeros64(mask)))
	}
	return dst
}

// readKeys visits the chunks of bands lo to hi-1 in all shards. Those of one
// band come in document order.
func readKeys(t *phase.Task, docs numbering, lo, hi int, visit func(*chunk)) error {
	next := make([]uint64, hi-lo) // document, for each band
	var c chunk
	return t.Gather(keysKind, t.Layout.Shards, lo, hi, func(shard int, in *spill.Stream) error {
		end := docs.starts[shard+1]
		for chunks := 1; in.More(); chunks++ {
			c.read(in)
			if in.Err() != nil || c.band < lo || c.band >= hi || c.count > min(chunkSize, end-next[c.band-lo]) {
				return mismatch(t, keysKind, shard)
			}
			c.first = next[c.band-lo]
			next[c.band-lo] += c.count
			visit(&c)
			if chunks%(checkEvery/chunkSize) == 0 && t.Err() != nil {
				return t.Err()
			}
		}
		if slices.Min(next) < end {
			return mismatch(t, keysKind, shard)
		}
		return nil
	})
}
