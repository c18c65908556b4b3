package fasttext

import (
	"math"
	"math/bits"
)

// Index turns text into rows of a model's input matrix.
//
// Features are numbered as in an unpruned model: the words, then the n-gram
// buckets. In a pruned model, a feature's row is its rank among those that
// remain, so that a bitmap stands in for fastText's hash table.
type Index struct {
	entries    []Entry // words, then labels
	slots      []slot  // open addressing over entries
	words      uint32
	buckets    uint64
	reciprocal uint64 // of buckets, to take remainders without dividing
	minN, maxN int
	wordNgrams int
	present    []uint64 // a bit for each feature; nil if unpruned
	before     []uint32 // features present before each element of present
}

type slot struct {
	hash  uint32
	entry uint32 // from 1; 0 is a free slot
}

// NewIndex indexes the dictionary of f.
func NewIndex(f *File) *Index {
	x := &Index{
		entries:    append(f.Words[:len(f.Words):len(f.Words)], f.Labels...),
		words:      uint32(len(f.Words)),
		buckets:    uint64(f.Args.Buckets),
		reciprocal: math.MaxUint64/uint64(max(f.Args.Buckets, 1)) + 1,
		minN:       int(f.Args.MinN),
		maxN:       int(f.Args.MaxN),
		wordNgrams: int(f.Args.WordNgrams),
	}
	x.slots = make([]slot, 4<<bits.Len(uint(len(x.entries))))
	for i, e := range x.entries {
		h := Hash(e.Text)
		*x.find(e.Text, h) = slot{h, uint32(i + 1)}
	}
	if f.Pruned {
		x.markPresent(f.Kept)
	}
	return x
}

func (x *Index) markPresent(kept []Kept) {
	x.present = make([]uint64, (uint64(x.words)+x.buckets)/64+1)
	mark := func(feature uint32) { x.present[feature/64] |= 1 << (feature % 64) }
	for word := range x.words {
		mark(word)
	}
	for _, k := range kept {
		mark(x.words + uint32(k.Bucket))
	}
	x.before = make([]uint32, len(x.present))
	for i := 1; i < len(x.before); i++ {
		x.before[i] = x.before[i-1] + uint32(bits.OnesCount64(x.present[i-1]))
	}
}

// find returns the slot that holds word, or the free one where it belongs.
func (x *Index) find(word string, h uint32) *slot {
	for i := uint(h); ; i++ {
		s := &x.slots[i&uint(len(x.slots)-1)]
		if s.entry == 0 || s.hash == h && x.entries[s.entry-1].Text == word {
			return s
		}
	}
}

// toRows replaces features by their rows, leaving out the pruned ones.
func (x *Index) toRows(features []uint32) []uint32 {
	present, before := x.present, x.before
	if present == nil {
		return features
	}
	n := 0
	for _, f := range features { // no branch: which features remain is unpredictable
		features[n] = f
		n += int(present[f/64] >> (f % 64) & 1)
	}
	rows := features[:n]
	for i, f := range rows {
		rows[i] = before[f/64] + uint32(bits.OnesCount64(present[f/64]&(1<<(f%64)-1)))
	}
	return rows
}

// Input returns the input matrix of f, decoded, with its rows where x expects them.
func (x *Index) Input(f *File) []float32 {
	m := &f.Input
	if m.Quantised == nil {
		return m.Dense
	}
	stored := make([]int, m.Rows)
	for row := range stored {
		stored[row] = row
	}
	for _, k := range f.Kept {
		stored[x.toRows([]uint32{x.words + uint32(k.Bucket)})[0]] = len(f.Words) + int(k.Row)
	}
	stride := Stride(int(f.Args.Dim))
	values := make([]float32, m.Rows*stride)
	for row, from := range stored {
		m.Quantised.Decode(values[row*stride:], from, m.Norm(from))
	}
	return values
}
