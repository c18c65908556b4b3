package decontam

// An anchor is a run of 16 letters from an item. Anchors are taken every few
// letters, and a document is looked up at every letter, so any stretch of about
// 20 to 30 letters that the two share is noticed.

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

const (
	anchorSize = 16
	// commonAnchor is how many texts an anchor leads to, unless more depend on it.
	// Without a limit, a stock phrase would make a candidate of every item that has it.
	commonAnchor = 8
)

func hashPair(low, high uint64) uint64 {
	upper, lower := bits.Mul64(low^0x9e3779b97f4a7c15, high^0xd1342543de82ef95)
	return upper ^ lower
}

// keyOf returns the key of the anchor that letters start with.
func keyOf(letters []byte) uint32 {
	anchor := (*[anchorSize]byte)(letters)
	return uint32(hashPair(binary.LittleEndian.Uint64(anchor[:]), binary.LittleEndian.Uint64(anchor[8:])) >> 32)
}

// anchorStride returns the distance between the anchors of a text of so many
// letters. They cover all of it, and lie closer in a short one.
func anchorStride(size int) int { return min(max(size/16, 4), anchorSize) }

func anchorOffsets(size int) iter.Seq[int] {
	return func(yield func(int) bool) {
		last := size - anchorSize
		stride := anchorStride(size)
		for offset := 0; offset < last; offset += stride {
			if !yield(offset) {
				return
			}
		}
		if last >= 0 {
			yield(last)
		}
	}
}

// A posting says where an anchor stands.
type posting struct {
	key    uint32
	text   uint32 // in Index.texts
	offset uint32 // in that text
}

// An anchorTable finds postings by hash.
type anchorTable struct {
	filter   filter
	postings []posting // sorted by key
	buckets  []uint32  // where the postings start for each value of a key's top bits, and the end
	shift    int       // from a key to its bucket
}

// sieveSize is how many offsets are sieved at once. Each read of a large table is
// a short loop of its own over them, so that many cache misses overlap.
const sieveSize = 2048

// A candidate is an offset that passed the filter.
type candidate struct {
	offset, key uint32
	start, end  uint32 // of its bucket's postings
	least, most uint32 // of their keys
}

// sieve returns the candidates among the first sieveSize offsets of letters.
func (t *anchorTable) sieve(room *[sieveSize]candidate, letters []byte) []candidate {
	candidates := t.filter.probe(room[:0], letters)
	for i := range candidates {
		candidates[i].key = keyOf(letters[candidates[i].offset:])
	}
	for i := range candidates {
		c := &candidates[i]
		bucket := c.key >> t.shift
		c.start, c.end = t.buckets[bucket], t.buckets[bucket+1]
	}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.start == c.end })
	for i := range candidates {
		c := &candidates[i]
		c.least, c.most = t.postings[c.start].key, t.postings[c.end-1].key
	}
	return candidates
}

// indexAnchors fills x.anchors, and counts each text's anchors.
func (x *Index) indexAnchors() {
	t := &x.anchors
	most := 0
	for _, text := range x.anchoredTexts {
		most += text.size()/anchorStride(text.size()) + 1
	}
	width := bits.Len(uint(most / 8))
	t.shift = 32 - width
	t.buckets = make([]uint32, 1<<width+1)

	// Sort by counting: into buckets first, and then each of those.
	t.countBuckets(x.allAnchors)
	t.postings = make([]posting, t.buckets[1<<width])
	start := uint32(0)
	for p := range x.allAnchors {
		next := &t.buckets[p.key>>t.shift]
		t.postings[*next] = p
		*next++
	}
	for _, end := range t.buckets[:1<<width] {
		slices.SortStableFunc(t.postings[start:end], func(a, b posting) int { return cmp.Compare(a.key, b.key) })
		start = end
	}

	t.postings = x.thinCommonAnchors(t.postings)
	t.countBuckets(slices.Values(t.postings))
	for _, p := range t.postings {
		x.texts[p.text].anchors++
	}
	t.filter = newFilter(most)
	for _, text := range x.anchoredTexts {
		for offset := range anchorOffsets(text.size()) {
			t.filter.add(x.lettersOf(text)[offset:])
		}
	}
}

// countBuckets sets t.buckets as if it held the given postings.
func (t *anchorTable) countBuckets(postings iter.Seq[posting]) {
	clear(t.buckets)
	for p := range postings {
		t.buckets[p.key>>t.shift+1]++
	}
	for i := 1; i < len(t.buckets); i++ {
		t.buckets[i] += t.buckets[i-1]
	}
}

// anchoredTexts yields each question with its number. Where that does not count
// by itself, a changed word may leave it no anchor, so the answers have some too.
func (x *Index) anchoredTexts(yield func(uint32, text) bool) {
	for _, it := range x.items {
		if it.tooShort {
			continue
		}
		end := it.answersEnd
		if it.standsAlone {
			end = it.question + 1
		}
		for number := it.question; number < end; number++ {
			if !yield(number, x.texts[number]) {
				return
			}
		}
	}
}

func (x *Index) allAnchors(yield func(posting) bool) {
	for number, text := range x.anchoredTexts {
		for offset := range anchorOffsets(text.size()) {
			if !yield(posting{keyOf(x.lettersOf(text)[offset:]), number, uint32(offset)}) {
				return
			}
		}
	}
}

// thinCommonAnchors keeps the first few postings of each anchor, and those that
// an item depends on because it has none much rarer. It works in place, on
// sorted postings.
func (x *Index) thinCommonAnchors(postings []posting) []posting {
	// For each item, the postings of its rarest anchor.
	rarest := slices.Repeat([]int{len(postings)}, len(x.items))
	for run := range equalKeys(postings) {
		for _, p := range run {
			item := x.texts[p.text].item
			rarest[item] = min(rarest[item], len(run))
		}
	}
	kept := postings[:0]
	for run := range equalKeys(postings) {
		for rank, p := range run {
			if rank < commonAnchor || len(run) <= 2*rarest[x.texts[p.text].item] {
				kept = append(kept, p)
			}
		}
	}
	return kept
}

// equalKeys yields the runs of postings that have one key.
func equalKeys(postings []posting) iter.Seq[[]posting] {
	return func(yield func([]posting) bool) {
		for start, end := 0, 0; start < len(postings); start = end {
			for end < len(postings) && postings[end].key == postings[start].key {
				end++
			}
			if !yield(postings[start:end]) {
				return
			}
		}
	}
}
