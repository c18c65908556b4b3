package minhash

// A shard's keys file has a section for each band. Keys stand in document
// order, in chunks of up to 64 documents, so they need no document numbers:
//
//	chunk = band count u64(key)*               each document has a key
//	      | band (64 + count) mask u64(key)*   only those whose bit is set in the mask
//	      | band (128 + count)                 none of any number of documents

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
	families []pendingKeys
	count    int // documents in the pending chunk
	chunk    []byte
}

// pendingKeys are the unwritten keys of one family.
type pendingKeys struct {
	family
	skipped int        // documents before the chunk, none of which has keys
	keys    [][]uint64 // of the chunk's documents that have any
	mask    uint64     // which those are
}

func createKeys(t *phase.Task, families []family) (*keysWriter, error) {
	out, err := t.Create(keysKind, families[len(families)-1].hi, min(t.Memory()/4, 32<<20))
	w := &keysWriter{out: out}
	for _, f := range families {
		w.families = append(w.families, pendingKeys{family: f})
	}
	return w, err
}

// add takes a document's keys in each family, and keeps them until the chunk is full.
func (w *keysWriter) add(keys ...[]uint64) {
	for i := range w.families {
		if p := &w.families[i]; keys[i] != nil {
			p.keys = append(p.keys, keys[i])
			p.mask |= 1 << w.count
		}
	}
	w.count++
	if w.count == chunkSize {
		w.flush()
	}
}

func (w *keysWriter) flush() {
	for i := range w.families {
		p := &w.families[i]
		if len(p.keys) == 0 {
			p.skipped += w.count
			continue
		}
		w.writeSkipped(p)
		if len(p.keys) == w.count {
			w.writeChunks(p.family, p.keys, uint64(w.count))
		} else {
			w.writeChunks(p.family, p.keys, uint64(chunkSize+w.count), p.mask)
		}
		p.keys = p.keys[:0]
		p.mask = 0
	}
	w.count = 0
}

func (w *keysWriter) writeSkipped(p *pendingKeys) {
	if p.skipped > 0 {
		w.writeChunks(p.family, nil, uint64(2*chunkSize+p.skipped))
		p.skipped = 0
	}
}

// writeChunks writes a chunk to each band of a family.
func (w *keysWriter) writeChunks(f family, documents [][]uint64, header ...uint64) {
	for band := f.lo; band < f.hi; band++ {
		chunk := appendNumbers(w.chunk[:0], uint64(band))
		chunk = appendNumbers(chunk, header...)
		for _, keys := range documents {
			chunk = binary.LittleEndian.AppendUint64(chunk, keys[band-f.lo])
		}
		w.out.Append(band, chunk)
		w.chunk = chunk
	}
}

func (w *keysWriter) commit() error {
	w.flush()
	for i := range w.families {
		w.writeSkipped(&w.families[i])
	}
	return w.out.Commit()
}

// A chunk is some documents' keys in one band.
type chunk struct {
	band  int
	first uint64 // the document of the mask's lowest bit
	count uint64 // of the documents that the chunk spans
	mask  uint64
	keys  []byte // one for each bit of the mask
}

func (c *chunk) read(in *spill.Stream) {
	c.band = int(in.Uvarint())
	c.count = in.Uvarint()
	switch {
	case c.count <= chunkSize:
		c.mask = 1<<c.count - 1
	case c.count <= 2*chunkSize:
		c.count -= chunkSize
		c.mask = in.Uvarint()
	default:
		c.count -= 2 * chunkSize
		c.mask = 0
	}
	c.keys = in.Next(c.keys[:0], keySize*bits.OnesCount64(c.mask))
}

func (c *chunk) appendKeys(dst []uint64) []uint64 {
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
			if in.Err() != nil || c.band < lo || c.band >= hi || c.count > end-next[c.band-lo] {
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
