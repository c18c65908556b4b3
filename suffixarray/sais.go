package suffixarray

// This file is suffix sorting by induced sorting, SA-IS (Nong, Zhang and Chan,
// 2009).
//
// A suffix is S-type if it is smaller than the next one, and L-type if it is
// larger. The empty suffix is the smallest of all, so the last symbol is L-type.
// An S-type suffix that follows an L-type one is leftmost-S, or LMS; at most
// every second suffix is. Suffixes with the same first symbol form a bucket of
// the array, in which the L-types come first.
//
// The LMS suffixes, once sorted, give the order of all others. A scan from the
// left meets each suffix p in order, and if p-1 is L-type, puts it in the next
// free slot at the front of its bucket. A scan from the right then does the same
// for the S-types, at the back. That is inducing.
//
// To sort the LMS suffixes, cut the text at each of them, sort the pieces, and
// replace each piece by its rank. The suffixes of this reduced text, at most
// half as long, sort as the LMS suffixes do: recurse. The pieces themselves are
// sorted by inducing from the LMS suffixes in any order.

import (
	"iter"
	"math/bits"
	"slices"
)

// The lengths of text from which two methods pay for their overhead. Tests lower them.
var (
	tableFrom  = 1 << 18 // rankByTable
	blocksFrom = 1 << 20 // induceBlocks
)

// letter is a symbol of the caller's text or of a reduced one.
type letter interface{ Symbol | Position }

// sais writes the suffix array of text, whose letters are below alphabet, to
// sa, which must be zeroed. It may overwrite spare.
func sais[C letter, P Position](text []C, alphabet int, sa, spare []P) {
	if len(text) < 2 {
		return
	}
	b, spare := newBuckets(text, alphabet, spare)
	lms := findLMS(text)
	n, m := len(text), lms.count
	if m > 0 {
		order, middle, reduced := sa[:m], sa[m:n-m], sa[n-m:]
		pieces, ok := rankByTable(text, lms, reduced)
		if !ok {
			sortPieces(text, lms, b, sa)
			pieces = rankSorted(text, lms, sa)
		}
		if len(middle) > len(spare) {
			spare = middle
		}
		sortReduced(reduced, pieces, order, spare)
		placeLMS(text, lms, b, sa)
	}
	induceL(text, b, sa)
	induceS(text, b, sa)
	for i, p := range sa {
		sa[i] = max(p, ^p)
	}
}

// sortReduced writes the suffix array of a reduced text, in which every letter
// below alphabet occurs, to order. It may overwrite the text.
//
// Deep in the recursion most letters occur once. Such a letter sorts its own
// suffix, and settles any comparison that reaches it, so of each run of them
// only the first need go to the next level.
func sortReduced[P Position](text []P, alphabet int, order, spare []P) {
	if alphabet < len(text)/2 {
		clear(order)
		sais(text, alphabet, order, spare)
		return
	}
	b, spare := newBuckets(text, alphabet, spare)
	starts := make([]P, len(text)) // of the suffixes that go on
	used := b.next
	clear(used)
	n, afterRepeat := 0, 0
	for p, c := range text {
		slot := b.bounds[c]
		repeats := positive(b.bounds[c+1] - slot - 1)
		order[slot] = P(p) // final, if c occurs once
		starts[n] = P(p)
		text[n] = c
		n += repeats | afterRepeat
		afterRepeat = repeats
	}
	text = text[:n]
	for _, c := range text {
		used[c] = 1
	}
	letters := 0
	for c, isUsed := range used {
		used[c] = P(letters)
		b.bounds[letters] = b.bounds[c]
		letters += int(isUsed)
	}
	for i, c := range text {
		text[i] = used[c]
	}

	sorted := make([]P, n)
	sais(text, letters, sorted, spare)
	for _, i := range sorted {
		order[b.bounds[text[i]]] = starts[i]
		b.bounds[text[i]]++
	}
}

// buckets knows where the suffixes that start with each letter go.
type buckets[P Position] struct {
	bounds []P // bucket c is sa[bounds[c]:bounds[c+1]]
	next   []P // the cursors of the current scan
}

// newBuckets counts the letters of text. It takes its memory from spare if it
// can, and returns the rest.
func newBuckets[C letter, P Position](text []C, alphabet int, spare []P) (buckets[P], []P) {
	size := 2*alphabet + 1
	room := spare
	if len(spare) < size {
		room = make([]P, size)
	} else {
		spare = spare[size:]
		clear(room[:alphabet+1])
	}
	b := buckets[P]{bounds: room[:alphabet+1], next: room[alphabet+1 : size]}
	ends := b.bounds[1:]
	for _, c := range text {
		ends[c]++
	}
	var sum P
	for c, count := range ends {
		sum += count
		ends[c] = sum
	}
	return b, spare
}

// lmsSet holds one bit for each suffix, set if it is LMS.
type lmsSet struct {
	words []uint64
	count int
}

func findLMS[C letter](text []C) lmsSet {
	set := lmsSet{words: make([]uint64, (len(text)+63)/64)}
	next := text[len(text)-1]
	var isS uint64
	for w := len(set.words) - 1; w >= 0; w-- {
		chunk := text[w*64 : min(w*64+64, len(text))]
		var types uint64
		for _, c := range slices.Backward(chunk) {
			// S-type means chunk[i] < next, or equal and next is S-type.
			isS = (uint64(c) - uint64(next) - isS) >> 63
			types = types<<1 | isS
			next = c
		}
		set.words[w] = types
	}
	carry := uint64(1) // the first suffix follows nothing, so it is not LMS
	for w, types := range set.words {
		set.words[w] = types &^ (types<<1 | carry)
		set.count += bits.OnesCount64(set.words[w])
		carry = types >> 63
	}
	return set
}

// all yields the LMS suffixes from left to right.
func (s lmsSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range s.words {
			for ; word != 0; word &= word - 1 {
				if !yield(w*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// placeLMS turns the suffix array of the reduced text, at the front of sa, into
// the sorted LMS suffixes at the backs of their buckets, and empties the rest.
func placeLMS[C letter, P Position](text []C, lms lmsSet, b buckets[P], sa []P) {
	order := sa[:lms.count]
	starts := sa[len(sa)-lms.count:]
	counts := b.next
	clear(counts)
	i := 0
	for p := range lms.all() {
		starts[i] = P(p)
		counts[text[p]]++
		i++
	}
	for i, piece := range order {
		order[i] = starts[piece]
	}
	clear(sa[len(order):])
	for c, count := range slices.Backward(counts) {
		back := b.bounds[c+1]
		for range int(count) {
			i--
			back--
			p := order[i]
			order[i] = 0
			sa[back] = p
		}
	}
}
