package suffixarray

import (
	"math"
	"slices"

	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// A verdict is what is known of a window, a run of MinTokens tokens: whether it
// is a duplicate and, for the report, how many copies of it there are. Only one
// of the copies carries that number.
type verdict uint32

func newVerdict(duplicate bool, copies uint64) verdict {
	v := verdict(min(copies, math.MaxInt32)) << 1
	if duplicate {
		v |= 1
	}
	return v
}

func (v verdict) duplicate() bool { return v&1 != 0 }
func (v verdict) copies() int64   { return int64(v >> 1) }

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

func (x *index) reset() { x.tokens, x.weights = x.tokens[:0], x.weights[:0] }

// judge returns the verdict on the window at each position, valid until the next
// call. Equal windows are neighbours in the suffix array.
func (x *index) judge(length int, keepFirst bool) []verdict {
	n := len(x.tokens)
	x.sa, x.lcp, x.verdicts = zeroed(x.sa, n), zeroed(x.lcp, n), zeroed(x.verdicts, n)
	x.counters = zeroed(x.counters, 2*tokens.Vocabulary+1)
	sais(x.tokens, tokens.Vocabulary, x.sa, x.counters)
	permutedLCP(x.tokens, x.sa, x.lcp)
	for start, end := 0, 1; start < n; start, end = end, end+1 {
		for end < n && int(x.lcp[x.sa[end]]) >= length {
			end++
		}
		if end-start > 1 {
			x.judgeEqual(x.sa[start:end], keepFirst)
		}
	}
	return x.verdicts
}

func (x *index) judgeEqual(positions []int32, keepFirst bool) {
	windows := slices.DeleteFunc(positions, func(p int32) bool { return x.weights[p] == 0 })
	if len(windows) < 2 {
		return
	}
	var copies uint64
	for _, p := range windows {
		copies += uint64(x.weights[p])
		x.verdicts[p] = newVerdict(true, 0)
	}
	x.verdicts[slices.Min(windows)] = newVerdict(!keepFirst, copies)
}

// zeroed returns n zeros, in buf if they fit.
func zeroed[T int32 | uint64 | verdict](buf []T, n int) []T { return append(buf[:0], make([]T, n)...) }
