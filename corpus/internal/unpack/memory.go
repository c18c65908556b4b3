package unpack

import (
	"math/bits"
	"sync"
)

// A memory holds one member or page. Most of what a crawl allocates would be
// these, each of them cleared, faulted in, and a step toward the next collection.
type memory struct {
	bytes  []byte
	pooled bool
}

// idle holds memory for reuse. The index is the log of the capacity.
var idle [bits.UintSize]sync.Pool

// allocate returns size bytes. Pooled ones are not cleared, and may take twice the room.
func allocate(size int, pooled bool) *memory {
	if !pooled || size == 0 || size > maxPooledBytes {
		return &memory{bytes: make([]byte, size)}
	}
	class := bits.Len(uint(size - 1))
	m, ok := idle[class].Get().(*memory)
	if !ok {
		m = &memory{bytes: make([]byte, 1<<class), pooled: true}
	}
	m.bytes = m.bytes[:size]
	return m
}

// release ends the use of m, which may be nil.
func (m *memory) release() {
	if m != nil && m.pooled {
		idle[bits.Len(uint(cap(m.bytes)-1))].Put(m)
	}
}
