package bpe

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
)

const (
	// CacheBytes is the size of a Cache.
	CacheBytes = int64(unsafe.Sizeof(shortTable{}) + unsafe.Sizeof(longTable{}))

	shortBits = 17
	longBits  = 15
	// shortWord is the most bytes that are their own key.
	shortWord = 15
)

// An EncodeFunc appends the tokens of a word that the cache lacks.
type EncodeFunc[T Token] func(dst []T, word []byte) []T

// A Cache remembers the tokens of words, for one goroutine. Its methods may
// write to all of dst's spare capacity.
type Cache[T Token] struct {
	short   *shortTable
	long    *longTable
	packing packing
}

// NewCache returns an empty cache for the tokens of a model.
func NewCache[T Token](model *Model) *Cache[T] {
	memory := newArena(int(CacheBytes))
	return &Cache[T]{
		short:   &take[shortTable](&memory, 1)[0],
		long:    &take[longTable](&memory, 1)[0],
		packing: newPacking(len(model.Texts), int(unsafe.Sizeof(T(0)))),
	}
}

// A shortTable holds short words of few tokens under their own bytes. A set fills
// one line of the processor's cache, with the entry that was used last in front.
type shortTable [1 << shortBits][2]shortEntry

// The zero entry is right as it stands: the empty word has no tokens.
type shortEntry struct {
	key    key
	tokens [15]byte
	count  uint8 // or manyTokens
}

// manyTokens stands for the tokens of a short word that is in the long table.
const manyTokens = 0xff

// A longTable holds the other words under a 128-bit hash.
type longTable [1 << longBits]struct {
	hash   xxh3.Uint128
	tokens [47]byte
	count  uint8
}

// hashSeed keeps anyone from writing two words that share a hash.
var hashSeed = rand.Uint64()

// A key is a word padded with zeros, and its length in the last byte.
type key struct{ lo, hi uint64 }

// keyMasks[n] keeps the first n bytes of a key.
var keyMasks = func() (masks [shortWord + 2]key) {
	for n := range shortWord + 1 {
		masks[n] = key{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// keyOf returns the key of the first n bytes. If they are too many, it returns a
// key that no entry has.
func keyOf(b *[shortWord + 1]byte, n uint) key {
	n = min(n, shortWord+1)
	return key{
		lo: binary.LittleEndian.Uint64(b[:]) & keyMasks[n].lo,
		hi: binary.LittleEndian.Uint64(b[8:])&keyMasks[n].hi | uint64(n)<<56,
	}
}

const mixLo, mixHi = 0x5851f42d4c957f2d, 0x2545f4914f6cdd1d

func (k key) set() uint64 { return (k.lo*mixLo + k.hi*mixHi) >> (64 - shortBits) }

// AppendWord appends the tokens of one word, from the cache or else from encode.
// An EncodeFunc may call it for a shorter word.
func (c *Cache[T]) AppendWord(dst []T, word []byte, encode EncodeFunc[T]) []T {
	if len(word) > shortWord {
		return c.appendLong(dst, word, encode)
	}
	var padded [shortWord + 1]byte
	copy(padded[:], word)
	return c.appendShort(dst, keyOf(&padded, uint(len(word))), word, encode)
}

func (c *Cache[T]) appendShort(dst []T, k key, word []byte, encode EncodeFunc[T]) []T {
	set := &c.short[k.set()]
	if set[1].key == k {
		set[0], set[1] = set[1], set[0]
	}
	if entry := &set[0]; entry.key == k {
		if entry.count == manyTokens {
			return c.appendLong(dst, word, encode)
		}
		return c.unpack(dst, entry.tokens[:], entry.count)
	}
	start := len(dst)
	dst = encode(dst, word)
	set[1] = set[0]
	set[0].key = k
	set[0].count = c.pack(set[0].tokens[:], dst[start:])
	return dst
}

func (c *Cache[T]) appendLong(dst []T, word []byte, encode EncodeFunc[T]) []T {
	hash := xxh3.Hash128Seed(word, hashSeed)
	entry := &c.long[hash.Lo>>(64-longBits)]
	if entry.hash == hash {
		return c.unpack(dst, entry.tokens[:], entry.count)
	}
	start := len(dst)
	dst = encode(dst, word)
	if count := c.pack(entry.tokens[:], dst[start:]); count != manyTokens {
		entry.hash = hash
		entry.count = count
	}
	return dst
}

// A packing stores each token in two or three bytes, little-endian.
type packing struct {
	width int
	// For vector code: which packed byte goes to each byte of the output, and the size of a T.
	shuffle   [32]byte
	tokenSize int
}

func newPacking(vocabulary, tokenSize int) packing {
	p := packing{width: 2, tokenSize: tokenSize}
	if vocabulary > 1<<16 {
		p.width = 3
	}
	for i := range p.shuffle {
		p.shuffle[i] = 0x80 // gives a zero
		if token, b := i/tokenSize, i%tokenSize; b < p.width {
			p.shuffle[i] = byte(token*p.width + b)
		}
	}
	return p
}

// pack stores tokens and returns their number, or manyTokens if they do not fit.
func (c *Cache[T]) pack(packed []byte, tokens []T) uint8 {
	width := c.packing.width
	if len(tokens)*width > len(packed) {
		return manyTokens
	}
	for i, token := range tokens {
		packed[i*width+width-1] = byte(uint32(token) >> 16) // with two bytes, the next line replaces it
		binary.LittleEndian.PutUint16(packed[i*width:], uint16(token))
	}
	return uint8(len(tokens))
}

func (c *Cache[T]) unpack(dst []T, packed []byte, count uint8) []T {
	start, width := len(dst), c.packing.width
	dst = slices.Grow(dst, int(count))[:start+int(count)]
	for i := range dst[start:] {
		token := uint32(binary.LittleEndian.Uint16(packed[i*width:]))
		if width == 3 {
			token |= uint32(packed[i*width+2]) << 16
		}
		dst[start+i] = T(token)
	}
	return dst
}

// View gives the bytes of s, which must not be changed, without a copy.
func View(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
