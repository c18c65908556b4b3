// Package suffixarray builds suffix arrays of bytes and of tokens, and with
// them removes the passages that a corpus repeats word for word.
//
// [Build] and [LCP] are the index on its own. [Config] is RefinedWeb's
// exact-substring deduplication: [Config.Dedup] works on
// strings in memory, and [Config.Stage] on a corpus of any size, within a fixed
// amount of memory.
package suffixarray

import (
	"errors"
	"math"
	"slices"
)

// Symbol is an element of a text: a byte, or a 16- or 32-bit token.
type Symbol interface{ ~uint8 | ~uint16 | ~uint32 }

// Position is an index into a text. int32 halves the memory, and serves texts
// of fewer than 2^31 symbols.
type Position interface{ ~int32 | ~int64 }

// ErrTooLong is the error of [Build] for a text that needs 64-bit positions.
var ErrTooLong = errors.New("suffixarray: the text is too long for 32-bit positions")

// Build returns the suffix array of text: the start of each suffix, in the
// order of [slices.Compare]. Every value may occur in text; none is reserved as
// a terminator.
func Build[P Position, S Symbol](text []S) ([]P, error) {
	if int(P(len(text))) != len(text) {
		return nil, ErrTooLong
	}
	sa := make([]P, len(text))
	if len(text) == 0 {
		return sa, nil
	}
	// SA-IS keeps a counter for each value up to the largest.
	top := uint64(^S(0))
	if top > math.MaxUint8 {
		top = uint64(slices.Max(text))
	}
	if top < uint64(max(len(text), 1<<16)) {
		sais(text, int(top)+1, sa, nil)
	} else {
		ranks, alphabet := ranked(text)
		sais(ranks, alphabet, sa, nil)
	}
	return sa, nil
}

// ranked renumbers the symbols of text from 0, without gaps and in order.
func ranked[S Symbol](text []S) (ranks []S, alphabet int) {
	values := slices.Clone(text)
	slices.Sort(values)
	values = slices.Compact(values)
	ranks = make([]S, len(text))
	for i, c := range text {
		rank, _ := slices.BinarySearch(values, c)
		ranks[i] = S(rank)
	}
	return ranks, len(values)
}

// LCP returns, for each i, the length of the longest common prefix of the
// suffixes at sa[i-1] and sa[i]; the first is 0. sa must be the suffix array of
// text. It takes linear time.
func LCP[P Position, S Symbol](text []S, sa []P) []P {
	byPosition := make([]P, len(sa))
	permutedLCP(text, sa, byPosition)
	lcp := make([]P, len(sa))
	for i, p := range sa {
		lcp[i] = byPosition[p]
	}
	return lcp
}

// permutedLCP sets lcp[p] to the length of the prefix that suffix p shares with
// the one sorted before it. In text order each length is at least the previous
// one less one, so matching never starts over (Kärkkäinen, Manzini and Puglisi,
// 2009).
func permutedLCP[P Position, S Symbol](text []S, sa, lcp []P) {
	before := P(len(text))
	for _, p := range sa {
		lcp[p] = before
		before = p
	}
	shared := 0
	for p, q := range lcp {
		for max(p, int(q))+shared < len(text) && text[p+shared] == text[int(q)+shared] {
			shared++
		}
		lcp[p] = P(shared)
		shared = max(shared-1, 0)
	}
}
