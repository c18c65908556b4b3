package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// A truth is what a page's label says of one of its lines.
type truth struct {
	words float32
	main  float32 // the share of them that is in the label
}

// An aligner finds lines in a label.
type aligner struct {
	shingles map[uint64]int // of the label, that no line has claimed
	words    []uint64       // of the page
	starts   []int          // where each line starts in words, and where the last ends
}

// align finds how much of each line of a page is in its label.
func align(page *outline.Page, label string) []truth {
	a := aligner{starts: []int{0}}
	a.shingles, _ = labelled.Shingles(labelled.Words(label))
	for line := range strings.Lines(label) {
		if words := labelled.Words(line); len(words) < labelled.ShingleSize {
			a.shingles[labelled.Shingle(words)]++
		}
	}
	for i := range page.Lines {
		a.words = append(a.words, labelled.Words(string(page.Text(i)))...)
		a.starts = append(a.starts, len(a.words))
	}

	// Of two copies of a text, the label means the one amid more of the label.
	const reach = 4 // lines
	truths := make([]truth, len(page.Lines))
	order := make([]int, len(truths))
	around := make([]float32, len(truths))
	for i := range truths {
		order[i] = i
		truths[i].words = float32(a.starts[i+1] - a.starts[i])
		found := truths[i].words * a.find(i, 0)
		for k := max(0, i-reach); k < min(len(truths), i+reach+1); k++ {
			around[k] += found
		}
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(around[y], around[x]) })
	for _, i := range order {
		truths[i].main = a.find(i, 1)
	}
	return truths
}

// find returns the share of a line that is in the label, and claims that many copies of what it finds.
func (a *aligner) find(line, claim int) float32 {
	const size = labelled.ShingleSize
	take := func(words []uint64) bool {
		shingle := labelled.Shingle(words)
		if a.shingles[shingle] == 0 {
			return false
		}
		a.shingles[shingle] -= claim
		return true
	}
	from, to := a.starts[line], a.starts[line+1]
	if to-from < size {
		// It is too short for a shingle: look for it as a line, or with its neighbours.
		if take(a.words[from:to]) || take(a.words[from:]) || take(a.words[max(0, to-size):]) {
			return 1
		}
		return 0
	}
	found := 0
	for at := from; at+size <= to; at++ {
		if take(a.words[at:]) {
			found++
		}
	}
	return float32(found) / float32(to-from-size+1)
}
