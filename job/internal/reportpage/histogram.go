package reportpage

import (
	"fmt"
	"math"
	"slices"

	"github.com/refinedweb-go/refinedweb"
)

// A rule is a histogram, laid out in a box of 100 by 100.
type rule struct {
	*refinedweb.Histogram
	Failed  int64
	Bars    []bar
	LimitAt float64 // as a share of the width
	End     string
	Samples []refinedweb.Sample
}

type bar struct {
	X, Y, Width, Height float64
	Fails               bool
	Label               string
}

func newRule(h *refinedweb.Histogram, samples []refinedweb.Sample) rule {
	r := rule{Histogram: h, Samples: samples}
	limitBin := int(math.Round(max(h.Limit, 0) / h.Width))
	bins := h.Bins[:]
	for len(bins) > limitBin+3 && bins[len(bins)-1] == 0 {
		bins = bins[:len(bins)-1]
	}
	width := 100 / float64(len(bins))
	r.LimitAt, r.End = float64(limitBin)/float64(len(bins)), fmt.Sprintf("%.6g", float64(len(bins))*h.Width)
	if len(bins) == len(h.Bins) {
		r.End += "+"
	}
	tallest := math.Sqrt(float64(slices.Max(bins)))
	for i, n := range bins {
		if n == 0 {
			continue
		}
		// Square roots, so that a rule's thin tail stays visible.
		height := max(100*math.Sqrt(float64(n))/tallest, 2)
		b := bar{X: float64(i) * width, Y: 100 - height, Width: width * 0.88, Height: height}
		b.Fails = h.Min && i < limitBin || !h.Min && i >= max(limitBin, 1)
		b.Label = fmt.Sprintf("%.6g to %.6g: %d", float64(i)*h.Width, float64(i+1)*h.Width, n)
		if b.Fails {
			r.Failed += n
		}
		r.Bars = append(r.Bars, b)
	}
	return r
}
