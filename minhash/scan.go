package minhash

// Scan writes two files for a shard. Here and in the other files, numbers are
// uvarints, and a string is its length and its bytes.
//
// The keys file has a section for each band. Keys stand in document order, so
// they need no document numbers:
//
//	chunk = band count u64(key)*
//
// The roster file has two sections: the number of documents, and for each one
// its length and name.

import (
	"cmp"
	"encoding/binary"
	"iter"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const (
	countSection = iota
	namesSection
	rosterSections
)

const (
	keySize = 8
	// chunkKeys is the most keys in a chunk.
	chunkKeys = 64
	// smallBuffer is the memory of a writer whose file is read straight through.
	smallBuffer = 256 << 10
)

// A scanned is what is left of a document after scanning.
type scanned struct {
	keys   []uint64
	length int
	name   string
}

func (s *stage) Scan(t *phase.Task, in iter.Seq[refinedweb.Document]) error {
	keys, err := t.Create(keysKind, s.bands, min(t.Memory()/4, 32<<20))
	if err != nil {
		return err
	}
	defer keys.Abort()
	roster, err := t.Create(rosterKind, rosterSections, smallBuffer)
	if err != nil {
		return err
	}
	defer roster.Abort()

	var (
		count   uint64
		pending [][]uint64
		record  []byte
	)
	for doc := range s.scanAll(t, in) {
		count++
		record = appendString(binary.AppendUvarint(record[:0], uint64(doc.length)), doc.name)
		roster.Append(namesSection, record)
		if pending = append(pending, doc.keys); len(pending) == chunkKeys {
			writeChunks(keys, pending)
			pending = pending[:0]
		}
		if err := cmp.Or(keys.Err(), roster.Err()); err != nil {
			t.Fail(err) // at once, so that the source stops too
			return err
		}
	}
	if err := t.Err(); err != nil {
		return err
	}
	if len(pending) > 0 {
		writeChunks(keys, pending)
	}
	roster.Append(countSection, binary.AppendUvarint(nil, count))
	return cmp.Or(keys.Commit(), roster.Commit())
}

// scanAll is phase.Map, but counts the keys among the bytes in flight: they
// far outweigh a short text.
func (s *stage) scanAll(t *phase.Task, in iter.Seq[refinedweb.Document]) iter.Seq[scanned] {
	size := func(doc refinedweb.Document) int { return doc.Size() + keySize*s.bands }
	return phase.MapSized(t, in, size, func(_ int, doc refinedweb.Document) scanned {
		return scanned{s.keys(doc.Text), len(doc.Text), doc.Name()}
	})
}

// writeChunks writes one chunk to each band, from the keys of some documents.
func writeChunks(w *spill.Writer, documents [][]uint64) {
	chunk := make([]byte, 0, 2*binary.MaxVarintLen64+keySize*chunkKeys)
	for band := range documents[0] {
		chunk = appendNumbers(chunk[:0], uint64(band), uint64(len(documents)))
		for _, keys := range documents {
			chunk = binary.LittleEndian.AppendUint64(chunk, keys[band])
		}
		w.Append(band, chunk)
	}
}

func appendNumbers(dst []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, n)
	}
	return dst
}

func appendString[T string | []byte](dst []byte, s T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

func readString(dst []byte, from *spill.Stream) []byte { return from.Next(dst, int(from.Uvarint())) }

// readSections hands read a range of sections from the file of an earlier task.
func readSections(t *phase.Task, kind string, task, lo, hi int, read func(*spill.Stream) error) error {
	f, err := t.Open(kind, task)
	if err != nil {
		return err
	}
	defer f.Close()
	stream := f.Range(lo, hi)
	err = read(stream)
	return cmp.Or(stream.Err(), err)
}

// mismatch is the error for a sound file that does not belong with the others.
func mismatch(t *phase.Task, kind string, task int) error {
	return &spill.CorruptError{Path: t.Path(kind, task), Problem: "does not belong with the run's other files"}
}

// A census numbers the documents of the corpus.
type census struct {
	starts           []uint64 // of each shard, and the end
	protected, total uint64
}

func countDocuments(t *phase.Task) (census, error) {
	c := census{starts: make([]uint64, 1, t.Layout.Shards+1)}
	for shard := range t.Layout.Shards {
		err := readSections(t, rosterKind, shard, countSection, countSection+1, func(in *spill.Stream) error {
			c.total += in.Uvarint()
			return nil
		})
		if err != nil {
			return census{}, err
		}
		c.starts = append(c.starts, c.total)
	}
	c.protected = c.starts[t.Layout.Protected]
	return c, nil
}
