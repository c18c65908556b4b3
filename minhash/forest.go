package minhash

import (
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A forest is a union-find structure. It holds each node's parent or, for a
// root, the size of its tree negated.
type forest[T int32 | int64] []T

func newForest[T int32 | int64](n int) forest[T] { return slices.Repeat([]T{-1}, n) }

// root returns the root of a node's tree, and halves the path to it.
func (f forest[T]) root(node T) T {
	for f[node] >= 0 {
		if grandparent := f[f[node]]; grandparent >= 0 {
			f[node] = grandparent
		}
		node = f[node]
	}
	return node
}

// join puts the tree of one root under another root.
func (f forest[T]) join(root, under T) {
	if root != under {
		f[root], f[under] = f[root]+f[under], root
	}
}

// A ranking numbers a sparse set of documents from 0, in two bytes each.
// A bitmap's own Rank takes time in proportion to the set.
type ranking struct {
	highs  []uint64 // the distinct upper 48 bits
	starts []int    // where each one's documents start in lows, and the end
	lows   []uint16
}

func newRanking(documents *roaring64.Bitmap) *ranking {
	r := &ranking{lows: make([]uint16, 0, documents.GetCardinality())}
	for doc := range roaring64.Values(documents) {
		if n := len(r.highs); n == 0 || r.highs[n-1] != doc>>16 {
			r.highs, r.starts = append(r.highs, doc>>16), append(r.starts, len(r.lows))
		}
		r.lows = append(r.lows, uint16(doc))
	}
	r.starts = append(r.starts, len(r.lows))
	return r
}

// rank returns how many documents of the set are below doc.
func (r *ranking) rank(doc uint64) int64 {
	i, found := slices.BinarySearch(r.highs, doc>>16)
	if !found {
		return int64(r.starts[i])
	}
	j, _ := slices.BinarySearch(r.lows[r.starts[i]:r.starts[i+1]], uint16(doc))
	return int64(r.starts[i] + j)
}

// between yields the rank and number of each document from lo to hi-1.
func (r *ranking) between(lo, hi uint64) iter.Seq2[int64, uint64] {
	return func(yield func(int64, uint64) bool) {
		i, _ := slices.BinarySearch(r.highs, lo>>16)
		for rank, end := r.rank(lo), r.rank(hi); rank < end; rank++ {
			for int64(r.starts[i+1]) <= rank {
				i++
			}
			if !yield(rank, r.highs[i]<<16|uint64(r.lows[rank])) {
				return
			}
		}
	}
}
