package langid

import (
	"math"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
)

// fastText reads the sigmoid of its binary losses from a table.
const (
	sigmoidSteps = 512
	sigmoidRange = 8
)

// output is the layer that turns a text's vector into scores. It rounds where
// fastText rounds, because that decides ties and steps of the sigmoid table.
type output struct {
	loss    fasttext.Loss
	stride  int
	weights []float32
	norms   []float32
	tree    [][2]int // children of the inner nodes, which are numbered after the labels
}

func newOutput(f *fasttext.File) *output {
	m := &f.Output
	o := &output{loss: f.Args.Loss, stride: fasttext.Stride(int(f.Args.Dim)), weights: m.Dense}
	if m.Quantised != nil {
		o.weights = make([]float32, m.Rows*o.stride)
		for row := range m.Rows {
			m.Quantised.Decode(o.weights[row*o.stride:], row, 1)
		}
	}
	for row := range m.Rows {
		o.norms = append(o.norms, m.Norm(row))
	}
	if o.loss == fasttext.HierarchicalSoftmax {
		o.tree = huffman(f.Labels)
	}
	return o
}

// huffman builds fastText's tree over labels, which come commonest first.
func huffman(labels []fasttext.Entry) [][2]int {
	n := len(labels)
	counts := make([]int64, n, 2*n-1)
	for i, label := range labels {
		counts[i] = label.Count
	}
	tree := make([][2]int, n-1)
	leaf, inner := n-1, n
	for i := range tree {
		for side := range 2 {
			if leaf >= 0 && (inner == len(counts) || counts[leaf] < counts[inner]) {
				tree[i][side] = leaf
				leaf--
			} else {
				tree[i][side] = inner
				inner++
			}
		}
		counts = append(counts, counts[tree[i][0]]+counts[tree[i][1]])
	}
	return tree
}

// rank offers the labels to s.best.
func (o *output) rank(s *scratch) {
	if o.loss == fasttext.HierarchicalSoftmax {
		o.descend(s, 2*len(o.tree), 0)
		return
	}
	for label := range s.scores {
		s.scores[label] = o.dot(label, s.hidden)
	}
	if o.loss == fasttext.Softmax {
		fasttext.ToProbabilities(s.scores)
	} else {
		for label, x := range s.scores {
			s.scores[label] = steppedSigmoid(x)
		}
	}
	var hopeless float32 // safely under the worst of a full ranking, to spare logarithms
	for label, p := range s.scores {
		if p < hopeless {
			continue
		}
		if logScore := fasttext.LogSmoothed(p); s.best.admits(logScore) {
			s.best.add(candidate{logScore, label})
			if len(s.best.heap) == s.best.k {
				hopeless = 0.999*s.scores[s.best.heap[0].label] - fasttext.Smoothing/1000
			}
		}
	}
}

// descend walks the tree below node, skipping branches that cannot rank.
func (o *output) descend(s *scratch, node int, logScore float32) {
	const floor = -5 * math.Ln10 // the logarithm of smoothing
	if logScore < floor || !s.best.admits(logScore) {
		return
	}
	inner := node - len(s.scores)
	if inner < 0 {
		s.best.add(candidate{logScore, node})
		return
	}
	right := 1 / (1 + fasttext.Exp(-o.dot(inner, s.hidden)))
	o.descend(s, o.tree[inner][0], logScore+fasttext.LogSmoothed(1-right))
	o.descend(s, o.tree[inner][1], logScore+fasttext.LogSmoothed(right))
}

func (o *output) dot(row int, hidden []float32) float32 {
	var sum float32
	for i, w := range o.weights[row*o.stride:][:len(hidden)] {
		sum += float32(w * hidden[i]) // the conversion forbids a fused multiply-add
	}
	return float32(sum * o.norms[row])
}

func steppedSigmoid(x float32) float32 {
	const perUnit = sigmoidSteps / (2 * sigmoidRange)
	switch {
	case x < -sigmoidRange:
		return 0
	case x > sigmoidRange:
		return 1
	}
	x = float32(int((x+sigmoidRange)*perUnit))/perUnit - sigmoidRange
	return float32(1 / (1 + float64(fasttext.Exp(-x))))
}
