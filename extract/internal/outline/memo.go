package outline

import "hash/maphash"

// A memo remembers the descriptions of attribute values, which repeat within a
// page and from one page to the next. A value is known by its hash alone. That
// has 64 bits and a random seed, so no page can arrange for two to meet.
type memo [1 << 10]struct {
	hash uint64
	description
}

var memoSeed = maphash.MakeSeed()

// get returns describe(value).
func (m *memo) get(value []byte, describe func([]byte) description) description {
	hash := maphash.Bytes(memoSeed, value) | 1 // an empty slot has 0
	slot := &m[hash>>1%uint64(len(m))]
	if slot.hash != hash {
		d := describe(value)
		slot.hash = hash
		slot.description = d
	}
	return slot.description
}
