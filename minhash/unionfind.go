package minhash

import (
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A unionFind is a forest of disjoint sets. It holds each node's parent or, for a
// root, the size of its tree negated.
type unionFind[T int32 | int64] []T

func newUnionFind[T int32 | int64](n int) unionFind[T] { return slices.Repeat([]T{-1}, n) }

// root returns the root of a node's tree, and halves the path to it.
func (u unionFind[T]) root(node T) T {
	for u[node] >= 0 {
		if grandparent := u[u[node]]; grandparent >= 0 {
			u[node] = grandparent
		}
		node = u[node]
	}
	return node
}

// join puts the tree of one root under another root.
func (u unionFind[T]) join(root, under T) {
	if root != under {
		u[root] += u[under]
		u[under] = root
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
			r.highs = append(r.highs, doc>>16)
			r.starts = append(r.starts, len(r.lows))
		}
		r.lows = append(r.lows, uint16(doc))
	}
	r.starts = append(r.starts, len(r.lows))
	return r
}

func (r *ranking) size() int { return len(r.lows) }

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
