package suffixarray

// A piece of the text runs from one LMS suffix to the first letter of the next,
// inclusive; the last piece runs to the end. This file ranks the pieces, which
// gives SA-IS its reduced text.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"
)

// sortPieces leaves the LMS suffixes at the back of sa, which must be zeroed,
// in the order of their pieces.
func sortPieces[C letter, P Position](text []C, lms lmsSet, b buckets[P], sa []P) {
	backs := b.next
	copy(backs, b.bounds[1:])
	for p := range lms.all() {
		backs[text[p]]--
		sa[backs[text[p]]] = P(p)
	}
	induceL(text, b, sa)
	for i, p := range sa {
		sa[i] = min(p, 0) // so that only S-types will be positive: the LMS ones
	}
	induceS(text, b, sa)
	top := len(sa) - 1
	for i := top; i >= 0; i-- {
		p := sa[i]
		sa[top] = p
		top -= positive(p)
	}
}

// rankSorted replaces the sorted LMS suffixes at the back of sa by the reduced
// text, and returns the number of different pieces. LMS suffixes are never
// adjacent, so sa[p/2] is free to hold first the length and then the rank of
// the piece at p.
func rankSorted[C letter, P Position](text []C, lms lmsSet, sa []P) int {
	sorted := sa[len(sa)-lms.count:]
	start := 0
	for p := range lms.all() {
		sa[start/2] = P(p - start + 1)
		start = p
	}
	sa[start/2] = 0 // the last piece equals no other

	var last []C
	ranks := 0
	for _, p := range sorted {
		piece := text[p : p+sa[p/2]]
		if ranks == 0 || !slices.Equal(piece, last) {
			ranks++
		}
		sa[p/2] = P(ranks - 1)
		last = piece
	}

	i := 0
	for p := range lms.all() {
		sorted[i] = sa[p/2]
		i++
	}
	return ranks
}

// rankByTable writes the reduced text without inducing. The pieces of a long text of
// bytes are a few letters long and, in any language, few of them differ, so it
// is far quicker to look each one up in a hash table and sort the table. For
// other texts it reports false, and leaves reduced zeroed.
func rankByTable[C letter, P Position](letters []C, lms lmsSet, reduced []P) (ranks int, ok bool) {
	text, ok := any(letters).([]byte)
	if !ok || len(text) < tableFrom {
		return 0, false
	}
	table := pieceTable{text: text, slots: make([]pieceSlot, 64)}
	limit := min(lms.count/8, 1<<24)
	start, i := 0, -1
	for p := range lms.all() {
		if i >= 0 {
			reduced[i] = P(table.id(start, p+1))
		}
		if len(table.pieces) > limit {
			clear(reduced[:i+1])
			return 0, false
		}
		start = p
		i++
	}
	reduced[i] = P(len(table.pieces))
	rank := table.ranks(start)
	for i, id := range reduced {
		reduced[i] = P(rank[id])
	}
	return len(rank), true
}

// pieceTable numbers the different pieces of a text in order of appearance.
type pieceTable struct {
	text   []byte
	slots  []pieceSlot // open addressing, at most half full
	pieces []piece     // by id
}

type pieceSlot struct {
	key uint64 // a short piece itself, or the hash of a long one; 0 if free
	id  uint32
}

type piece struct {
	head       uint64 // the first bytes, padded with 0xFF: most comparisons end here
	start, end int
	id         uint32
}

// head returns the first eight bytes of text[start:end], padded with 0xFF.
func (t *pieceTable) head(start, end int) uint64 {
	word := t.text[start:]
	if len(word) < 8 {
		word = append(make([]byte, 0, 8), word...)[:8]
	}
	return binary.BigEndian.Uint64(word) | ^uint64(0)>>(8*uint(end-start))
}

func (t *pieceTable) home(key uint64) int {
	slot, _ := bits.Mul64((key^key>>32)*0x9E3779B97F4A7C15, uint64(len(t.slots)))
	return int(slot)
}

func (t *pieceTable) id(start, end int) uint32 {
	head := t.head(start, end)
	long := end-start > 7
	key := head&^0xFF | uint64(end-start)
	if long {
		key = xxh3.Hash(t.text[start:end]) | 0xFF
	}
	i := t.home(key)
	for ; t.slots[i].key != 0; i = (i + 1) & (len(t.slots) - 1) {
		if s := t.slots[i]; s.key == key && (!long || bytes.Equal(t.bytes(t.pieces[s.id]), t.text[start:end])) {
			return s.id
		}
	}
	id := uint32(len(t.pieces))
	t.slots[i] = pieceSlot{key, id}
	t.pieces = append(t.pieces, piece{head, start, end, id})
	if 2*len(t.pieces) > len(t.slots) {
		t.grow()
	}
	return id
}

func (t *pieceTable) bytes(p piece) []byte { return t.text[p.start:p.end] }

func (t *pieceTable) grow() {
	old := t.slots
	t.slots = make([]pieceSlot, 2*len(old))
	for _, s := range old {
		if s.key != 0 {
			i := t.home(s.key)
			for t.slots[i].key != 0 {
				i = (i + 1) & (len(t.slots) - 1)
			}
			t.slots[i] = s
		}
	}
}

// ranks adds the text's last piece, and returns the rank of each id. Where one
// piece is a prefix of another, the shorter is the larger, since it ends in an
// S-type where the longer goes on with an L-type. The last piece ends in the
// empty suffix instead, and so is the smaller.
func (t *pieceTable) ranks(lastStart int) []uint32 {
	last := piece{start: lastStart, end: len(t.text), id: uint32(len(t.pieces))}
	slices.SortFunc(t.pieces, func(a, b piece) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return cmp.Or(t.compareCommon(a, b), cmp.Compare(b.end-b.start, a.end-a.start))
	})
	at, _ := slices.BinarySearchFunc(t.pieces, last, func(a, last piece) int {
		return cmp.Or(t.compareCommon(a, last), 1)
	})
	rank := make([]uint32, len(t.pieces)+1)
	for i, p := range slices.Insert(t.pieces, at, last) {
		rank[p.id] = uint32(i)
	}
	return rank
}

// compareCommon compares two pieces as far as the shorter goes.
func (t *pieceTable) compareCommon(a, b piece) int {
	n := min(a.end-a.start, b.end-b.start)
	return bytes.Compare(t.bytes(a)[:n], t.bytes(b)[:n])
}
