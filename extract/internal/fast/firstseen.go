package fast

import (
	"math/bits"

	"github.com/refinedweb-go/refinedweb/internal/reuse"
)

func mix(hash, n uint64) uint64 { return bits.RotateLeft64((hash^n)*0x9e3779b97f4a7c15, 29) + 1 }

// A firstSeen is a hash table that remembers the first value given for each key.
type firstSeen struct {
	slots []slot
}

type slot struct {
	key   uint32 // never 0, but in an empty slot
	value int32
}

// reset empties the table, and makes room for so many keys.
func (t *firstSeen) reset(keys int) { t.slots = reuse.Zeroed(t.slots, 2<<bits.Len(uint(keys))) }

// first returns the first value that was given with this hash, which may be this one.
func (t *firstSeen) first(hash uint64, value int32) int32 {
	key, mask := uint32(hash>>32)|1, uint64(len(t.slots)-1)
	for i := hash; ; i++ {
		switch s := &t.slots[i&mask]; s.key {
		case 0:
			*s = slot{key, value}
			return value
		case key:
			return s.value
		}
	}
}
