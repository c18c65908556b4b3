package refinedweb

import (
	"slices"
	"strings"
)

// A Set is a collection of things that a stage looks for, such as the items of
// a benchmark. Its members are numbered from 1.
type Set struct {
	Name     string `json:"name"`
	Size     int    `json:"size"`
	Unsought int    `json:"unsought"` // members that the stage cannot look for
}

// A Coverage says which members of a set a stage has found. Unlike a counter,
// it counts each once, however many documents and tasks have met it.
type Coverage struct {
	Set
	Share float64 `json:"share"`           // of all members
	Found []int   `json:"found,omitempty"` // in rising order
}

// Cover notes that members of a set were found. With none, it only lists the set.
func (n *Notes) Cover(set Set, members ...int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	at, listed := slices.BinarySearchFunc(n.Coverage, set.Name, func(c *Coverage, name string) int { return strings.Compare(c.Name, name) })
	if !listed {
		n.Coverage = slices.Insert(n.Coverage, at, &Coverage{Set: set})
	}
	coverage := n.Coverage[at]
	for _, member := range members {
		if i, known := slices.BinarySearch(coverage.Found, member); !known {
			coverage.Found = slices.Insert(coverage.Found, i, member)
			coverage.Share = float64(len(coverage.Found)) / float64(max(set.Size, 1))
		}
	}
}
