package main

import (
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nlpodyssey/spago/mat"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
)

const (
	batchSize  = 32
	outputRate = 0.01
	// spread is the part of a noLabel target that is shared evenly, so that text
	// in no known language gets no high score. The rest stays where the model put it.
	spread = 0.3
	// damping keeps the first steps of a rare row small.
	damping = 1e-2
)

// network is fastText's model: the mean of a text's input rows, times the
// output matrix, through a softmax.
type network struct {
	scanner *fasttext.Scanner
	dim     int
	input   []float32
	squares []float32  // AdaGrad's sum for each input row
	output  mat.Matrix // labels x dim
	rows    [batchSize][]uint32
}

func newNetwork(f *fasttext.File, random *rand.Rand) *network {
	rows, dim := len(f.Words)+len(f.Kept), int(f.Args.Dim)
	output := make([]float32, len(f.Labels)*dim)
	for i := range output {
		output[i] = float32(random.NormFloat64()) / 2
	}
	return &network{
		scanner: fasttext.NewIndex(f).NewScanner(),
		dim:     dim,
		input:   make([]float32, rows*dim),
		squares: make([]float32, rows),
		output:  matrix(output, dim),
	}
}

func matrix(values []float32, columns int) mat.Matrix {
	return mat.NewDense[float32](mat.WithShape(len(values)/columns, columns), mat.WithBacking(values))
}

// fit descends the cross-entropy, at a rate that falls to zero.
func (n *network) fit(samples *sampler, s settings) {
	steps := s.samples / batchSize
	var batch [batchSize]sample
	var loss float64
	for step := range steps {
		for i := range batch {
			batch[i] = samples.next()
		}
		left := 1 - float64(step)/float64(steps)
		loss += n.step(batch[:], s.rate*left, outputRate*left)
		if period := max(steps/10, 1); (step+1)%period == 0 {
			log.Printf("%d samples, loss %.4f", (step+1)*batchSize, loss/float64(period*batchSize))
			loss = 0
		}
	}
}

func (n *network) step(batch []sample, inputRate, outputRate float64) (loss float64) {
	means := make([]float32, len(batch)*n.dim)
	for i, s := range batch {
		n.rows[i] = n.rows[i][:0]
		n.scanner.Scan(s.text, func(rows []uint32) { n.rows[i] = append(n.rows[i], rows...) })
		mean := means[i*n.dim:][:n.dim]
		fasttext.AddRows(mean, n.input, n.rows[i])
		for j := range mean {
			mean[j] /= float32(len(n.rows[i]))
		}
	}
	hidden := matrix(means, n.dim)
	errs := hidden.Mul(n.output.T())
	labels := errs.Shape()[1]
	for i, s := range batch {
		loss += toErrors(errs.Data().F32()[i*labels:][:labels], s)
	}
	gradients := errs.Mul(n.output).Data().F32()
	n.output.AddInPlace(hidden.T().Mul(errs).T().ProdScalarInPlace(outputRate))
	for i := range batch {
		n.update(n.rows[i], gradients[i*n.dim:][:n.dim], float32(inputRate))
	}
	return loss
}

// toErrors replaces a sample's logits by target minus probability.
// It returns the loss on English and on the sample's label.
func toErrors(p []float32, s sample) float64 {
	top, sum := slices.Max(p), float32(0)
	for i, x := range p {
		p[i] = float32(math.Exp(float64(max(x-top, -30))))
		sum += p[i]
	}
	var others float32
	for i := range p {
		if p[i] /= sum; i > 0 {
			others += p[i]
		}
	}
	rest, got := 1-s.english, others
	if s.label != noLabel {
		got = p[s.label]
	}
	loss := -float64(s.english)*math.Log(float64(p[0])) - float64(rest)*math.Log(float64(got))
	p[0] = s.english - p[0]
	for i := 1; i < len(p); i++ {
		var target float32
		switch s.label {
		case i:
			target = rest
		case noLabel:
			target = rest * ((1-spread)*p[i]/others + spread/float32(len(p)-1))
		}
		p[i] = target - p[i]
	}
	return loss
}

// update moves the rows of one text along the gradient of their mean.
func (n *network) update(rows []uint32, gradient []float32, rate float32) {
	var square float32
	for i := range gradient {
		gradient[i] /= float32(len(rows))
		square += gradient[i] * gradient[i]
	}
	for _, row := range rows {
		n.squares[row] += square
		scale := rate / float32(math.Sqrt(float64(n.squares[row]+damping)))
		weights := n.input[int(row)*n.dim:][:len(gradient)]
		for i, g := range gradient {
			weights[i] += scale * g
		}
	}
}

func (n *network) outputMatrix() fasttext.Matrix {
	return fasttext.Matrix{Rows: n.output.Shape()[0], Dense: n.output.Data().F32()}
}
