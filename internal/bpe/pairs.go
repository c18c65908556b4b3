package bpe

import "math/rand/v2"

const (
	rankBits = 21
	noRank   = 1<<rankBits - 1
	// maxEvictions is how many entries one insertion moves before the table is rebuilt.
	maxEvictions = 500
)

// A pairTable finds the merge of two tokens.
//
// Encoding a new word is mostly waiting for this table, so it is made small enough
// for the processor's cache. It is a cuckoo hash table: a pair is in one of two
// buckets of two slots. A slot holds no pair, but only a few bits of its hash above
// the rank of its merge, and so now and then it seems to match another pair.
type pairTable struct {
	merges  []packedMerge // by rank
	buckets [][2]uint32
	factor  uint64 // of the multiplicative hash
}

// A packedMerge is a pair above the token that it makes.
type packedMerge uint64

func (m packedMerge) pair() uint64  { return uint64(m >> tokenBits) }
func (m packedMerge) token() uint32 { return uint32(m & MaxTokens) }

func pairOf(left, right uint32) uint64 { return uint64(left)<<tokenBits | uint64(right) }

// pairTableBytes is what a table takes for each merge.
const pairTableBytes = 8 + 5

func newPairTable(memory *arena, merges int) pairTable {
	t := pairTable{merges: take[packedMerge](memory, merges)[:0]}
	t.reset(take[[2]uint32](memory, merges*5/8+16)) // four slots in five will be taken
	return t
}

const emptySlot = noRank

func (t *pairTable) reset(buckets [][2]uint32) {
	t.factor = rand.Uint64() | 1
	t.buckets = buckets
	for i := range t.buckets {
		t.buckets[i] = [2]uint32{emptySlot, emptySlot}
	}
}

// secondFactor makes a second hash of the first.
const secondFactor = 0x9e3779b1

// locate returns the buckets of a pair, and the bits that mark its slot.
func (t *pairTable) locate(pair uint64) (first, second *[2]uint32, mark uint32) {
	hash := pair * t.factor >> 32
	size := uint64(len(t.buckets))
	other := uint64(uint32(hash * secondFactor))
	return &t.buckets[hash*size>>32], &t.buckets[other*size>>32], uint32(hash) << rankBits
}

// guess returns the rank of a pair's merge or noRank, or seldom a lower rank that is wrong.
func (t *pairTable) guess(pair uint64) uint32 {
	first, second, mark := t.locate(pair)
	return min(min(first[0]^mark, first[1]^mark), min(second[0]^mark, second[1]^mark), noRank)
}

// rank returns the rank of a pair's merge, or noRank.
func (t *pairTable) rank(pair uint64) uint32 {
	if slot := t.find(pair); slot != nil {
		return *slot & noRank
	}
	return noRank
}

func (t *pairTable) find(pair uint64) *uint32 {
	first, second, mark := t.locate(pair)
	for _, slot := range [...]*uint32{&first[0], &first[1], &second[0], &second[1]} {
		if rank := *slot ^ mark; rank < noRank && t.merges[rank].pair() == pair {
			return slot
		}
	}
	return nil
}

// add gives a merge the next rank, in place of any that its pair had.
func (t *pairTable) add(merge Merge) (rank uint32) {
	pair, rank := pairOf(merge.Left, merge.Right), uint32(len(t.merges))
	t.merges = append(t.merges, packedMerge(pair<<tokenBits|uint64(merge.Merged)))
	for next := rank; next <= rank; next++ {
		for !t.insert(next) {
			t.reset(make([][2]uint32, len(t.buckets)+len(t.buckets)/16))
			next = 0
		}
	}
	return rank
}

// insert enters a merge, by moving others to their other bucket. If it fails, one is lost.
func (t *pairTable) insert(rank uint32) bool {
	if slot := t.find(t.merges[rank].pair()); slot != nil {
		*slot = *slot&^noRank | rank
		return true
	}
	var from *[2]uint32
	for range maxEvictions {
		first, second, mark := t.locate(t.merges[rank].pair())
		for _, slot := range [...]*uint32{&first[0], &first[1], &second[0], &second[1]} {
			if *slot == emptySlot {
				*slot = mark | rank
				return true
			}
		}
		if first == from {
			first = second
		}
		slot := &first[rand.IntN(len(first))]
		evicted := *slot & noRank
		*slot = mark | rank
		rank, from = evicted, first
	}
	return false
}
