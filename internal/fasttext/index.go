package fasttext

import (
	"math/bits"
	"slices"
	"strings"
)

// Index turns text into rows of a model's input matrix.
//
// Features are numbered as in an unpruned model: the words, then the n-gram
// buckets. In a pruned model, a feature's row is its rank among those that
// remain, so that a bitmap stands in for fastText's hash table.
type Index struct {
	dictionary  dictionary // words, then labels
	words       uint32
	buckets     uint32
	minN, maxN  int
	wordNgrams  int
	plainLabels bool    // all start with LabelPrefix
	groups      []group // nil if unpruned
}

// A group is 32 features in a row.
type group struct {
	present uint32 // a bit for each, from the highest
	through uint32 // how many are present in this group and before it
}

// NewIndex indexes the dictionary of f.
func NewIndex(f *File) *Index {
	x := &Index{
		words:      uint32(len(f.Words)),
		buckets:    uint32(max(f.Args.Buckets, 1)),
		minN:       int(f.Args.MinN),
		maxN:       int(f.Args.MaxN),
		wordNgrams: int(f.Args.WordNgrams),
	}
	x.dictionary = newDictionary(slices.Concat(f.Words, f.Labels))
	x.plainLabels = !slices.ContainsFunc(f.Labels, func(e Entry) bool { return !strings.HasPrefix(e.Text, LabelPrefix) })
	if f.Pruned {
		x.markPresent(f.Kept)
	}
	return x
}

func (x *Index) markPresent(kept []Kept) {
	x.groups = make([]group, (x.words+x.buckets)/32+1)
	mark := func(feature uint32) { x.groups[feature/32].present |= 1 << 31 >> (feature % 32) }
	for word := range x.words {
		mark(word)
	}
	for _, k := range kept {
		mark(x.words + uint32(k.Bucket))
	}
	var total uint32
	for i, g := range x.groups {
		total += uint32(bits.OnesCount32(g.present))
		x.groups[i].through = total
	}
}

// toRows replaces features by their rows, leaving out the pruned ones.
func (x *Index) toRows(features []uint32) []uint32 {
	if x.groups == nil {
		return features
	}
	return features[:ranks(features, x.groups)]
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
	features := make([]uint32, len(f.Kept))
	for i, k := range f.Kept {
		features[i] = x.words + uint32(k.Bucket)
	}
	for i, row := range x.toRows(features) {
		stored[row] = len(f.Words) + int(f.Kept[i].Row)
	}
	stride := Stride(int(f.Args.Dim))
	values := make([]float32, m.Rows*stride)
	for row, from := range stored {
		m.Quantised.Decode(values[row*stride:], from, m.Norm(from))
	}
	return values
}
