package tokens

import (
	"encoding/binary"
	"math/bits"
)

const (
	windowBytes = 1024
	windowWords = windowBytes / 2
	ones        = 0x0101010101010101
	highs       = 0x80 * ones
)

// A window is a short part of a text on its way through the cache. Each pass
// over it is a loop without hard branches, so that waits for memory overlap.
type window struct {
	lower [windowBytes + 64 + shortKey]byte // the text with ASCII in lower case
	edges [2 * windowBytes]uint16           // where words start and end, in turn
	keys  [windowWords]key
	sets  [windowWords]uint16
	sum   uint64 // of nothing useful; it keeps the early loads from being optimised away
}

// load fills the window from fewer than windowBytes of text, and returns the
// number of words.
func (w *window) load(text []byte, cache *shortCache) int {
	copy(w.lower[:], text)
	clear(w.lower[len(text):][:64]) // zeros are white space
	return w.scan(len(text), cache)
}

func (w *window) scanPortable(size int, cache *shortCache) int {
	words := w.split(size)
	w.prepare(words, cache)
	return words
}

// split lowers the case, fills edges, and returns the number of words.
func (w *window) split(size int) int {
	var count, carry uint64
	for base := 0; base <= size; base += 64 {
		var inWord uint64
		block := (*[64]byte)(w.lower[base:])
		for i := 0; i < len(block)-7; i += 8 {
			x := binary.LittleEndian.Uint64(block[i:])
			binary.LittleEndian.PutUint64(block[i:], lowerASCII(x))
			above := (x&^highs + (0x7f-' ')*ones | x) & highs
			inWord = inWord>>8 | above*0x02040810204081&(0xff<<56)
		}
		for edges := inWord ^ (inWord<<1 | carry); edges != 0; edges &= edges - 1 {
			w.edges[count%uint64(len(w.edges))] = uint16(base + bits.TrailingZeros64(edges))
			count++
		}
		carry = inWord >> 63
	}
	return int(count / 2)
}

// lowerASCII lowers the case of the ASCII letters among eight bytes.
func lowerASCII(x uint64) uint64 {
	low := x &^ highs
	upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ x & highs
	return x | upper>>2
}

// prepare fills keys and sets, and starts to load the sets from memory.
func (w *window) prepare(words int, cache *shortCache) {
	var sum uint64
	for i := range min(words, windowWords) {
		start, end := uint(w.edges[2*i])%windowBytes, uint(w.edges[2*i+1])
		// "Word," and "word" have the same tokens, so they share an entry.
		end -= uint(asciiPunctuation[w.lower[(end-1)%windowBytes]])
		w.edges[2*i+1] = uint16(end)
		k := keyOf((*[shortKey]byte)(w.lower[start:start+shortKey]), end-start)
		set := k.set()
		w.keys[i], w.sets[i] = k, uint16(set)
		sum += cache[set][0].key.lo
	}
	w.sum = sum
}

// appendHits appends the tokens of words from i on, as long as each is in the
// front of its set, and returns the first that is not. dst must have room for
// a whole value a word.
func (w *window) appendHits(dst []uint16, i, words int, cache *shortCache) ([]uint16, int) {
	for ; uint(i) < uint(min(words, windowWords)); i++ {
		entry, k := &cache[uint(w.sets[i])%uint(len(cache))][0], &w.keys[i]
		if (entry.key.lo^k.lo)|(entry.key.hi^k.hi) != 0 {
			break
		}
		dst = entry.value.appendTo(dst)
	}
	return dst, i
}
