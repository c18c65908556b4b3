package tokens

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"
)

// An encoder is one goroutine's cache and scratch space.
type encoder struct {
	// short holds words of up to 16 bytes and 7 tokens under their own bytes.
	// A set fills one cache line, with the entry used last in front.
	short *shortCache
	// long holds other words of up to 23 tokens under a 128-bit hash.
	long *[1 << longBits]longEntry

	*vocabulary
	window window
	normal []byte
	spare  []uint16
}

const (
	shortKey  = 16
	shortBits = 15
	longBits  = 14
	// longestCached spares hashing words that would have too many tokens anyway.
	longestCached = 256
)

func newEncoder() *encoder {
	return &encoder{
		short:      new(shortCache),
		long:       new([1 << longBits]longEntry),
		vocabulary: loadVocabulary(),
	}
}

// withWords fills the cache with the words that are one token, commonest last.
func (e *encoder) withWords() *encoder {
	for _, word := range slices.Backward(e.words) {
		set := &e.short[word.key.set()]
		set[0], set[1] = word, set[0]
	}
	return e
}

// A key is up to 16 bytes padded with zeros. The zero entry is right as it
// stands: the empty word has no tokens.
type key struct{ lo, hi uint64 }

type shortCache [1 << shortBits][2]shortEntry

type shortEntry struct {
	key   key
	value shortValue
}

// A shortValue is up to seven tokens, and their number in the last place.
type shortValue [8]uint16

type longEntry struct {
	hash   xxh3.Uint128
	tokens [23]uint16
	n      uint16
}

// keyMasks[n] keeps the first n bytes of a key. The last is for longer words,
// and gives a key that no entry has: no word starts with a zero.
var keyMasks = func() (masks [shortKey + 2]key) {
	for n := range shortKey + 1 {
		masks[n] = key{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	masks[shortKey+1].hi = 0xff << 56
	return masks
}()

func keyOf(b *[shortKey]byte, n uint) key {
	mask := &keyMasks[min(n, shortKey+1)]
	return key{binary.LittleEndian.Uint64(b[:]) & mask.lo, binary.LittleEndian.Uint64(b[8:]) & mask.hi}
}

func paddedKey(text []byte) key {
	var padded [shortKey]byte
	return keyOf(&padded, uint(copy(padded[:], text)))
}

const mixLo, mixHi = 0x5851f42d4c957f2d, 0x2545f4914f6cdd1d

func (k key) set() uint64 {
	return (k.lo*mixLo + k.hi*mixHi) >> (64 - shortBits)
}

// appendTo copies the whole value, which is quicker than a part of it, so dst
// must have room for that.
func (v *shortValue) appendTo(dst []uint16) []uint16 {
	*(*shortValue)(dst[len(dst) : len(dst)+len(v)]) = *v
	return dst[:len(dst)+int(v[len(v)-1])]
}

// An encodeFunc appends the tokens of text that the cache lacks.
type encodeFunc func(e *encoder, dst []uint16, text []byte) []uint16

// appendCached appends the tokens of text from the cache, or else from encode.
func (e *encoder) appendCached(dst []uint16, text []byte, encode encodeFunc) []uint16 {
	// A final zero byte could not be told from a key's padding.
	if n := len(text); n > shortKey || n > 0 && text[n-1] == 0 {
		return e.appendLong(dst, text, encode)
	}
	return e.appendShort(slices.Grow(dst, len(shortValue{})), paddedKey(text), text, encode)
}

func (e *encoder) appendShort(dst []uint16, k key, text []byte, encode encodeFunc) []uint16 {
	set := &e.short[k.set()]
	if set[1].key == k {
		set[0], set[1] = set[1], set[0]
	}
	if set[0].key == k {
		return set[0].value.appendTo(dst)
	}
	start := len(dst)
	dst = encode(e, dst, text)
	if fresh, v := dst[start:], (shortValue{}); len(fresh) < len(v) {
		v[len(v)-1] = uint16(copy(v[:], fresh))
		set[0], set[1] = shortEntry{k, v}, set[0]
	}
	return dst
}

func (e *encoder) appendLong(dst []uint16, text []byte, encode encodeFunc) []uint16 {
	if len(text) > longestCached {
		return encode(e, dst, text)
	}
	hash := xxh3.Hash128(text)
	entry := &e.long[hash.Lo>>(64-longBits)]
	if entry.hash == hash {
		return append(dst, entry.tokens[:entry.n]...)
	}
	start := len(dst)
	dst = encode(e, dst, text)
	if fresh := dst[start:]; len(fresh) <= len(entry.tokens) {
		entry.hash, entry.n = hash, uint16(copy(entry.tokens[:], fresh))
	}
	return dst
}
