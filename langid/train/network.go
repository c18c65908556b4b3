package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nlpodyssey/spago/mat"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
)

const (
	batchSize  = 32
	inputRate  = 10
	outputRate = 0.001
	// spread is the part of an unnamed probability that is shared evenly, so that a
	// text of no known label gets no high score. The rest stays where the model put it.
	spread = 0.3
)

// features are an example as the network sees it.
type features struct {
	rows   []uint32 // of the input matrix; never empty
	target []Share
	bytes  int
}

// network is fastText's model: the mean of a text's input rows, times the
// output matrix, through a softmax. Rows are padded with zeros to stride.
type network struct {
	stride int
	input  []float32
	states []rowState // one for each input row
	output mat.Matrix // labels x stride

	// The rows of the text at hand, and the step of each.
	distinct []uint32
	scales   []float32
}

type rowState struct {
	squares float32 // AdaGrad's sum of squared gradients
	count   float32 // occurrences in the text at hand
}

func newNetwork(model *fasttext.File, random *rand.Rand) *network {
	dim := int(model.Args.Dim)
	stride := fasttext.Stride(dim)
	output := make([]float32, len(model.Labels)*stride)
	deviation := 2 / math.Sqrt(float64(dim)) // steps then have one size for any dim
	for row := range slices.Chunk(output, stride) {
		for i := range dim {
			row[i] = float32(random.NormFloat64() * deviation)
		}
	}
	return &network{
		stride: stride,
		input:  make([]float32, model.InputRows()*stride),
		states: make([]rowState, model.InputRows()),
		output: matrix(output, stride),
	}
}

func matrix(values []float32, columns int) mat.Matrix {
	return mat.NewDense[float32](mat.WithShape(len(values)/columns, columns), mat.WithBacking(values))
}

// step moves the weights down the gradient of a batch's cross-entropy.
func (n *network) step(batch []features, rate float32) {
	means := make([]float32, len(batch)*n.stride)
	for i, example := range batch {
		mean := means[i*n.stride:][:n.stride]
		fasttext.AddRows(mean, n.input, example.rows)
		for j := range mean {
			mean[j] /= float32(len(example.rows))
		}
	}
	hidden := matrix(means, n.stride)
	residuals := hidden.Mul(n.output.T())
	labels := residuals.Shape()[1]
	for i, example := range batch {
		scores := residuals.Data().F32()[i*labels:][:labels]
		fasttext.ToProbabilities(scores)
		toResiduals(scores, example.target)
	}
	gradients := residuals.Mul(n.output).Data().F32()
	n.output.AddInPlace(residuals.T().Mul(hidden).ProdScalarInPlace(float64(outputRate * rate)))
	for i, example := range batch {
		n.update(example.rows, gradients[i*n.stride:][:n.stride], inputRate*rate)
	}
}

// toResiduals replaces each probability by its target minus itself.
func toResiduals(p []float32, target []Share) {
	named := make([]float32, 0, 8) // residuals of the labels that the target names
	rest := float32(1)
	for _, share := range target {
		named = append(named, share.Probability-p[share.Label])
		rest -= share.Probability
		p[share.Label] = 0
	}
	var others float32
	for _, x := range p {
		others += x
	}
	even := spread / float32(max(len(p)-len(target), 1))
	for label, x := range p {
		p[label] = rest*((1-spread)*x/max(others, 1e-30)+even) - x
	}
	for i, share := range target {
		p[share.Label] = named[i]
	}
}

// update moves the rows of one text along the gradient of their mean.
func (n *network) update(rows []uint32, gradient []float32, rate float32) {
	var square float32
	for i := range gradient {
		gradient[i] /= float32(len(rows))
		square += gradient[i] * gradient[i]
	}
	// Without damping a word seen once would step as far as a common one, and the model would learn texts by heart.
	damping := 1 / float32(len(rows))
	n.distinct = n.distinct[:0]
	for _, row := range rows {
		if n.states[row].count == 0 {
			n.distinct = append(n.distinct, row)
		}
		n.states[row].count++
	}
	n.scales = n.scales[:0]
	for _, row := range n.distinct {
		state := &n.states[row]
		state.squares += state.count * state.count * square
		n.scales = append(n.scales, rate*state.count/float32(math.Sqrt(float64(state.squares+damping))))
		state.count = 0
	}
	fasttext.AddToRows(n.input, n.distinct, n.scales, gradient)
}

func (n *network) matrices() (input, output fasttext.Matrix) {
	input = fasttext.Matrix{Rows: len(n.states), Dense: n.input}
	output = fasttext.Matrix{Rows: n.output.Shape()[0], Dense: n.output.Data().F32()}
	return input, output
}
