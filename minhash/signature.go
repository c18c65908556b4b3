package minhash

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// A Signature is Bands × Rows hashes, band after band. At each place, two
// texts' signatures agree with a probability equal to their Jaccard similarity.
type Signature []uint32

// Signature returns the signature of text, or the error of [Config.Validate].
func (c Config) Signature(text string) (Signature, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	s := signers.Get().(*signer)
	defer s.release()
	return slices.Clone(s.sign(c, text)), nil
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

// bandKeys returns a hash of each band of text's signature.
func (c Config) bandKeys(text string) []uint64 {
	s := signers.Get().(*signer)
	defer s.release()
	signature, keys := s.sign(c, text), make([]uint64, c.Bands)
	for band := range keys {
		keys[band] = xxh3.Hash(bytesOf(signature[band*c.Rows:][:c.Rows]))
	}
	return keys
}

// bytesOf gives the memory of s, without a copy.
func bytesOf(s Signature) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), 4*len(s))
}

// A signer is one goroutine's scratch space.
type signer struct {
	sketch
	tokens   []uint16
	words    []uint64
	shingles []uint64
	recent   [1 << 13]uint64
}

var signers = sync.Pool{New: func() any { return new(signer) }}

// batchShingles bounds the scratch space that a long text needs.
const batchShingles = 1 << 17

func (s *signer) release() {
	if cap(s.tokens) > batchShingles || cap(s.words) > batchShingles {
		s.tokens, s.words = nil, nil
	}
	signers.Put(s)
}

// sign returns the signature of text, which is good until the next call.
func (s *signer) sign(c Config, text string) Signature {
	s.reset(c.Bands * c.Rows)
	var shingled bool
	switch {
	case !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }):
		// Rows of emoji or symbols have too few shingles to be told apart by them.
	case c.Unit == Words:
		s.words = tokens.Words(s.words[:0], text)
		shingled = addShingles(s, s.words, c)
	default:
		s.tokens = tokens.Append(s.tokens[:0], text)
		shingled = addShingles(s, s.tokens, c)
	}
	if !shingled {
		s.add(append(s.shingles[:0], xxh3.HashStringSeed(text, ^c.Seed)))
	}
	return s.registers[:s.size]
}

// addShingles sketches the shingles of units, and reports whether there are any.
func addShingles[T uint16 | uint64](s *signer, units []T, c Config) bool {
	count := len(units) - c.Shingle + 1
	for done := 0; done < count; done += batchShingles {
		n := min(count-done, batchShingles)
		s.shingles = slices.Grow(s.shingles[:0], n)[:n]
		hashShingles(s.shingles, units[done:][:n+c.Shingle-1], c.Seed)
		s.add(s.dropRepeats(s.shingles))
	}
	return count > 0
}

// hashShingles fills hashes from as many overlapping windows of units, by a
// rolling polynomial, which on so few bytes is much quicker than XXH3.
func hashShingles[T uint16 | uint64](hashes []uint64, units []T, seed uint64) {
	const base = 0xd1342543de82ef95
	sum, power, salt := uint64(0), uint64(1), mix(seed+golden)
	width := len(units) - len(hashes) + 1
	for _, unit := range units[:width-1] {
		sum, power = sum*base+uint64(unit), power*base
	}
	entering, leaving := units[width-1:][:len(hashes)], units[:len(hashes)]
	for i := range hashes {
		sum = sum*base + uint64(entering[i])
		hashes[i] = mix(sum ^ salt)
		sum -= power * uint64(leaving[i])
	}
}

// dropRepeats removes most repeats in place. They only cost time, but a text
// that is all repeats would cost a great deal.
func (s *signer) dropRepeats(shingles []uint64) []uint64 {
	width := min(bits.Len(uint(len(shingles)))+1, bits.Len(uint(len(s.recent)-1)))
	clear(s.recent[:1<<width])
	s.recent[0] = math.MaxUint64 // the one slot where a zero could belong
	n := 0
	for _, shingle := range shingles {
		slot := &s.recent[shingle>>((64-width)&63)%uint64(len(s.recent))]
		shingles[n] = shingle
		if *slot != shingle {
			n++
		}
		*slot = shingle
	}
	return shingles[:n]
}
