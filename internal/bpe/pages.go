package bpe

import "unsafe"

const hugePage = 2 << 20

// An arena is zeroed memory for tables without pointers that are read at random.
// It is in huge pages where the system has them, so that the processor need not
// walk the page tables at each read.
type arena []byte

// cacheLine is the alignment of each table in an arena.
const cacheLine = 64

func newArena(size int) arena {
	size = (size + hugePage - 1) &^ (hugePage - 1)
	memory := make([]byte, size+hugePage) // what aligning leaves over is never touched
	skip := -uintptr(unsafe.Pointer(&memory[0])) % hugePage
	memory = memory[skip:][:size]
	adviseHugePages(memory)
	return memory
}

// take cuts a table of n elements off an arena.
func take[E any](a *arena, n int) []E {
	size := (max(n, 1)*int(unsafe.Sizeof(*new(E))) + cacheLine - 1) &^ (cacheLine - 1)
	table := (*a)[:size]
	*a = (*a)[size:]
	return unsafe.Slice((*E)(unsafe.Pointer(&table[0])), n)
}
