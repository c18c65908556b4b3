package decontam

// Nearly all offsets of a document start no anchor, and a Bloom filter turns
// those away before they reach the table. Its cost is that of reading memory at
// random, so one read answers for several offsets in a row: the letters that
// their anchors would share, the core, pick a word and some bits in it, and
// each offset has those bits one place further on.

import (
	"encoding/binary"
	"math/bits"
)

const (
	groupSize = 4 // offsets that share a read
	coreSize  = anchorSize - groupSize + 1
)

// A filter has a power of two of words.
type filter []uint64

// newFilter returns a filter with room for so many anchors.
func newFilter(anchors int) filter {
	return make(filter, max(1<<bits.Len(uint(anchors*groupSize/10)), 1<<12))
}

func hashCore(core *[coreSize]byte) uint64 {
	return hashPair(binary.LittleEndian.Uint64(core[:]), binary.LittleEndian.Uint64(core[coreSize-8:]))
}

// places returns the bits of a core's first offset.
func places(hash uint64) (a, b, c int) { return int(hash >> 58), int(hash >> 52), int(hash >> 46) }

// add adds the anchor that letters start with, for each place in a group.
func (f filter) add(letters []byte) {
	for offset := range groupSize {
		hash := hashCore((*[coreSize]byte)(letters[groupSize-1-offset:]))
		a, b, c := places(hash)
		bit := uint64(1) << offset
		f[hash&uint64(len(f)-1)] |= bits.RotateLeft64(bit, -a) | bits.RotateLeft64(bit, -b) | bits.RotateLeft64(bit, -c)
	}
}

// probe appends those of the first sieveSize offsets of letters at which an anchor may start.
func (f filter) probe(dst []candidate, letters []byte) []candidate {
	offsets := min(len(letters)-anchorSize+1, sieveSize)
	groups := (offsets + groupSize - 1) / groupSize
	var hashRoom, wordRoom [sieveSize / groupSize]uint64
	hashes, words := hashRoom[:groups], wordRoom[:groups]
	for i := range hashes {
		hashes[i] = hashCore((*[coreSize]byte)(letters[i*groupSize+groupSize-1:]))
	}
	for i, hash := range hashes {
		words[i] = f[hash&uint64(len(f)-1)]
	}
	for first := 0; first < offsets; first += 64 {
		var passed uint64
		for i := min((first+64)/groupSize, groups) - 1; i >= first/groupSize; i-- {
			a, b, c := places(hashes[i])
			set := bits.RotateLeft64(words[i], a) & bits.RotateLeft64(words[i], b) & bits.RotateLeft64(words[i], c)
			passed = passed<<groupSize | set&(1<<groupSize-1)
		}
		for passed &= 1<<(offsets-first) - 1; passed != 0; passed &= passed - 1 {
			dst = append(dst, candidate{offset: uint32(first + bits.TrailingZeros64(passed))})
		}
	}
	return dst
}
