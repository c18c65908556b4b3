package fasttext

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// shortWord is the most bytes of a word that are hashed without a branch.
const shortWord = 16

// A dictionary is a hash table, with linear probing, from words to the numbers
// of their entries. It keeps 64-bit hashes and no text, so it takes a word for
// another less than once in 10^12 look-ups.
type dictionary struct {
	// A slot is a hash whose low bits, which chose the slot, are replaced by the
	// entry's number, from 1. A free slot is 0.
	slots []uint64
	mask  uint64
}

func newDictionary(entries []Entry) dictionary {
	size := 4 << bits.Len(uint(len(entries)))
	d := dictionary{slots: make([]uint64, size), mask: uint64(size - 1)}
	for i, entry := range entries {
		key := wordKey(entry.Text)
		d.slots[d.probe(key)] = key&^d.mask | uint64(i+1)
	}
	return d
}

// probe returns the slot that holds key, or the free one where it belongs.
func (d *dictionary) probe(key uint64) uint64 {
	at := key & d.mask
	for d.slots[at] != 0 && d.slots[at]^key > d.mask {
		at = (at + 1) & d.mask
	}
	return at
}

// lookUp replaces each key by the number of its entry, or 0.
func (d *dictionary) lookUp(keys []uint64) {
	for i, key := range keys {
		// Whether a word is known is unpredictable, so only a collision branches.
		slot := d.slots[key&d.mask]
		if min(slot, slot^key) > d.mask {
			slot = d.slots[d.probe(key)]
		}
		keys[i] = slot & d.mask
	}
}

func wordKey(word string) uint64 {
	if len(word) > shortWord {
		return xxh3.HashString(word)
	}
	var padded [shortWord]byte
	copy(padded[:], word)
	return shortKey(&padded, len(word))
}

// shortKey hashes the first n bytes of word.
func shortKey(word *[shortWord]byte, n int) uint64 {
	low := binary.LittleEndian.Uint64(word[:8]) & byteMasks[n][0]
	high := binary.LittleEndian.Uint64(word[8:]) & byteMasks[n][1]
	// No word holds a line feed, so these factors are never zero.
	a, b := bits.Mul64(low^0x9e3779b97f0a7c15, high^0xd6e8feb80a59fd93)
	a, b = bits.Mul64(a^0xa0761d6478bd642f, b^0xe7037ed1a0b428db)
	return a ^ b
}

// byteMasks[n] keeps the first n bytes of two little-endian halves.
var byteMasks = func() (masks [shortWord + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()
