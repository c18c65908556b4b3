package main

import "github.com/refinedweb-go/refinedweb/extract/internal/trees"

const (
	// edgeShingles is added to the words of each line: a wrong line also spoils
	// the shingles that cross its ends.
	edgeShingles = 4

	// labelPadding is added to the words of each label, so that a page with a
	// label of a few words does not outweigh all others.
	labelPadding = 40

	// lowestF1 keeps a cost on wrong lines where the model has missed the main text altogether.
	lowestF1 = 0.3

	// directShare is the part of the gradient that comes from F1 itself. The
	// rest is from the log loss, which keeps a slope on lines that are far off.
	directShare = 0.3
)

// A pageLoss is a smooth stand-in for one minus a page's F1: a log loss in
// which each line weighs what a wrong verdict on it would cost that F1.
type pageLoss struct {
	lines  []truth // the candidates
	label  float32 // the words of main text, in any line
	weight float32
}

func newPageLoss(e *example, weight float32) *pageLoss {
	padded := func(line int) truth {
		t := e.truth(line)
		if t.words > 0 {
			t.words += edgeShingles
		}
		return t
	}
	loss := &pageLoss{label: labelPadding, weight: weight}
	for line := range e.page.Lines {
		t := padded(line)
		loss.label += t.main * t.words
	}
	for _, line := range e.judge.Candidates() {
		loss.lines = append(loss.lines, padded(line))
	}
	return loss
}

func (l *pageLoss) derive(probabilities []float32, derivatives []trees.Derivatives) {
	var kept, shared float32 // expected words
	for i, t := range l.lines {
		kept += probabilities[i] * t.words
		shared += probabilities[i] * t.words * t.main
	}
	f1 := max(2*shared/(kept+l.label), lowestF1)
	scale := l.weight / (kept + l.label)
	for i, t := range l.lines {
		p := probabilities[i]
		gain := scale * t.words * t.main * (2 - f1) // in F1, from the line's main words
		cost := scale * t.words * (1 - t.main) * f1 // and from its others
		logLoss := cost*p - gain*(1-p)
		direct := 2 * (cost - gain) * p * (1 - p)
		derivatives[i] = trees.Derivatives{
			Gradient: (1-directShare)*logLoss + directShare*direct,
			Hessian:  (gain + cost) * p * (1 - p),
		}
	}
}
