package spill

import (
	"math/bits"
)

// A Pair is the record that is sorted: by key, then by value.
type Pair struct{ Key, Value uint64 }

const pairSize = 16

func (p Pair) less(q Pair) bool { return p.Key < q.Key || p.Key == q.Key && p.Value < q.Value }

// Sort sorts pairs, with spare as scratch space of at least the same length.
//
// It is a radix sort from the highest bit in which the pairs differ, so hashes
// and small numbers both take few passes.
func Sort(pairs, spare []Pair) {
	if len(pairs) <= 24 {
		insertionSort(pairs)
		return
	}
	var differ Pair
	for _, p := range pairs {
		differ.Key |= p.Key ^ pairs[0].Key
		differ.Value |= p.Value ^ pairs[0].Value
	}
	if differ == (Pair{}) {
		return
	}
	const maxWidth = 10
	width := min(bits.Len(uint(len(pairs))), maxWidth)
	byKey := differ.Key != 0
	shift := max(bits.Len64(differ.Value)-width, 0)
	if byKey {
		shift = max(bits.Len64(differ.Key)-width, 0)
	}
	digit := func(p Pair) uint64 {
		word := p.Value
		if byKey {
			word = p.Key
		}
		return word >> (shift & 63) & (1<<(width&63) - 1) & (1<<maxWidth - 1)
	}

	var table [1 << maxWidth]int
	for _, p := range pairs {
		table[digit(p)]++
	}
	start := 0
	for d, count := range table[:1<<width] {
		table[d], start = start, start+count
	}
	for _, p := range pairs {
		d := digit(p)
		spare[table[d]] = p
		table[d]++
	}
	copy(pairs, spare)
	start = 0
	for _, end := range table[:1<<width] {
		if end-start > 1 {
			Sort(pairs[start:end], spare)
		}
		start = end
	}
}

func insertionSort(pairs []Pair) {
	for i := 1; i < len(pairs); i++ {
		p, j := pairs[i], i
		for ; j > 0 && p.less(pairs[j-1]); j-- {
			pairs[j] = pairs[j-1]
		}
		pairs[j] = p
	}
}
