package minhash

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// A Signature is Bands × Rows hashes, band after band. At each place, two
// texts' signatures agree with a probability equal to their Jaccard similarity.
type Signature []uint32

// Signature returns the signature of text, or the error of [Config.Validate].
func (c Config) Signature(text string) (Signature, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	s := newSigner(c, text)
	defer s.release()
	if c.verifies() {
		s.joinPieces()
	}
	s.fill(&s.full, c.size(), c.size())
	return slices.Clone(s.full.signature()), nil
}

// Similarity estimates the Jaccard similarity of two texts' shingles.
// Both signatures must come from the same settings.
func (s Signature) Similarity(other Signature) float64 {
	same := 0
	for i := range min(len(s), len(other)) {
		if s[i] == other[i] {
			same++
		}
	}
	return float64(same) / float64(max(len(s), len(other), 1))
}

// keys returns a hash of each band.
func (s Signature) keys(rows int) []uint64 {
	memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), 4*len(s))
	keys := make([]uint64, len(s)/rows)
	for band := range keys {
		keys[band] = xxh3.Hash(memory[4*rows*band:][:4*rows])
	}
	return keys
}

// size returns how many hashes a signature has.
func (c Config) size() int { return c.Bands * c.Rows }

// hashes are what the stage keeps of a text.
type hashes struct {
	keys      []uint64 // one for each band; nil for a short text
	shortKeys []uint64 // nil for a long text
	bits      []byte   // nil for a short text
	text      string   // of a short text
}

// wanted says which hashes to compute.
type wanted struct {
	shortBands, bits bool
	// joinedKeys takes the keys from joined tokens (pieces.go), as the bits always are.
	joinedKeys bool
}

func (c Config) hash(text string, want wanted) (h hashes) {
	s := newSigner(c, text)
	defer s.release()
	if want.joinedKeys {
		s.joinPieces()
	}
	if want.shortBands && s.mayBeNearShort() {
		shingles := s.batch(0)
		h.shortKeys = s.shortKeys(shingles)
		if len(shingles) <= shortShingles && len(text) <= shortBytes {
			h.text = text
			return h
		}
	}
	s.fill(&s.full, c.size(), c.size())
	h.keys = s.full.signature().keys(c.Rows)
	if !want.bits {
		return h
	}
	if !want.joinedKeys && s.joinPieces() {
		s.fillForBits()
	}
	h.bits = s.bits()
	return h
}

// bitsOfText returns the bits that hash would.
func (c Config) bitsOfText(text string) []byte {
	s := newSigner(c, text)
	defer s.release()
	s.joinPieces()
	s.fillForBits()
	return s.bits()
}

// A signer is one goroutine's scratch space for one text.
type signer struct {
	shingler
	full  sketch // of Bands × Rows registers
	spare sketch // gives the bits if full has too few registers
	short sketch
}

var signers = sync.Pool{New: func() any { return new(signer) }}

func newSigner(c Config, text string) *signer {
	s := signers.Get().(*signer)
	s.load(c, text)
	return s
}

func (s *signer) release() {
	s.unload()
	signers.Put(s)
}

// mayBeNearShort reports whether the text may have few enough distinct shingles
// to resemble a short one. Batches drop most repeats but not all, so a text that
// is mostly repeats gets the benefit of the doubt.
func (s *signer) mayBeNearShort() bool {
	if s.batches() > 1 {
		return false
	}
	left := len(s.batch(0))
	return left <= nearShortShingles || left <= s.count/4
}

// fill makes a sketch of the text with size registers, of which the first so many are needed.
func (s *signer) fill(sketch *sketch, size, needed int) {
	sketch.reset(size)
	for i := range s.batches() {
		sketch.add(s.batch(i), needed)
	}
}

// fillForBits fills only as much of the full sketch as bits reads.
func (s *signer) fillForBits() {
	s.fill(&s.full, s.config.size(), min(s.config.size(), bitCount))
}

// bits returns the text's bits, once the full sketch is filled.
func (s *signer) bits() []byte {
	from := &s.full
	if from.size < bitCount {
		from = &s.spare
		s.fill(from, bitCount, bitCount)
	}
	bits := make([]byte, bitsSize)
	packBits(bits, from.registers[:bitCount], from.factors[:bitCount])
	return bits
}
