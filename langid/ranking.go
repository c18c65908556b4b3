package langid

type candidate struct {
	logScore float32
	label    int
}

// ranking keeps the k best candidates in a heap with the worst on top.
//
// Equal scores are common, since the binary losses have only 513 of them, and
// fastText's order among them is that of the GNU C++ heap. So this heap makes
// the same moves, which those of container/heap are not.
type ranking struct {
	k    int
	heap []candidate
}

func (r *ranking) admits(logScore float32) bool {
	return len(r.heap) < r.k || logScore >= r.heap[0].logScore
}

func (r *ranking) add(c candidate) {
	r.heap = append(r.heap, c)
	raise(r.heap, len(r.heap)-1, c)
	if len(r.heap) > r.k {
		retire(r.heap)
		r.heap = r.heap[:r.k]
	}
}

// sorted turns the heap into a list, best first.
func (r *ranking) sorted() []candidate {
	for n := len(r.heap); n > 1; n-- {
		retire(r.heap[:n])
	}
	return r.heap
}

// raise puts c in the hole, or above it while its parent is better.
func raise(heap []candidate, hole int, c candidate) {
	for hole > 0 && heap[(hole-1)/2].logScore > c.logScore {
		heap[hole] = heap[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	heap[hole] = c
}

// retire moves the top to the end, and makes a heap of the rest.
func retire(heap []candidate) {
	n := len(heap) - 1
	last, hole := heap[n], 0
	heap[n] = heap[0]
	for child := 1; child < n; child = 2*hole + 1 {
		if child+1 < n && heap[child+1].logScore <= heap[child].logScore {
			child++
		}
		heap[hole], hole = heap[child], child
	}
	raise(heap, hole, last)
}
