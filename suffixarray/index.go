package suffixarray

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/internal/reuse"
)

// alphabet is the number of values that a token can have.
const alphabet = 1 << 16

// An index finds the equal windows among texts that fit in memory.
// The texts need no separators: a window that crosses one's end has no weight.
type index struct {
	tokens  []uint16
	weights []uint32 // how many copies the window that starts here stands for

	sa, lcp, counters []int32
	verdicts          []verdict
}

// add adds a text that stands for some number of equal ones.
func (x *index) add(text []uint16, length int, copies uint32) {
	start := len(x.tokens)
	x.tokens = append(x.tokens, text...)
	x.weights = append(x.weights, make([]uint32, len(text))...)
	for i := start; i+length <= len(x.tokens); i++ {
		x.weights[i] = copies
	}
}

func (x *index) reset() {
	x.tokens = x.tokens[:0]
	x.weights = x.weights[:0]
}

// A rule is [policy.verdicts] for a first window that is given by its position in an index.
type rule func(first int, copies uint64) (onFirst, onLater verdict)

// judge returns the verdict on the window at each position, valid until the next
// call. Equal windows are neighbours in the suffix array.
func (x *index) judge(length int, verdicts rule) []verdict {
	n := len(x.tokens)
	x.sa = reuse.Zeroed(x.sa, n)
	x.lcp = reuse.Zeroed(x.lcp, n)
	x.verdicts = reuse.Zeroed(x.verdicts, n)
	x.counters = reuse.Zeroed(x.counters, 2*alphabet+1)
	sais(x.tokens, alphabet, x.sa, x.counters)
	permutedLCP(x.tokens, x.sa, x.lcp)
	for start := 0; start < n; {
		end := start + 1
		for end < n && int(x.lcp[x.sa[end]]) >= length {
			end++
		}
		if end-start > 1 {
			x.judgeEqual(x.sa[start:end], verdicts)
		}
		start = end
	}
	return x.verdicts
}

func (x *index) judgeEqual(positions []int32, verdicts rule) {
	windows := slices.DeleteFunc(positions, func(p int32) bool { return x.weights[p] == 0 })
	if len(windows) < 2 {
		return
	}
	var copies uint64
	for _, p := range windows {
		copies += uint64(x.weights[p])
	}
	first := slices.Min(windows)
	onFirst, onLater := verdicts(int(first), copies)
	for _, p := range windows {
		x.verdicts[p] = onLater
	}
	x.verdicts[first] = onFirst
}
