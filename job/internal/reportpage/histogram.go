package reportpage

import (
	"fmt"
	"math"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

// A Chart is a histogram, laid out in a box of 100 by 100.
type Chart struct {
	Subject string
	Bars    []bar
	LimitAt float64  // as a share of the width; at 0 no line is drawn
	Ticks   []string // spread evenly along the axis
}

type bar struct {
	X, Y, Width, Height float64
	Fails               bool
	Label               string
}

// addBar adds the bar of one of so many bins, with a share of the full height.
func (c *Chart) addBar(bin, bins int, share float64, fails bool, label string) {
	width, height := 100/float64(bins), max(100*share, 2)
	c.Bars = append(c.Bars, bar{float64(bin) * width, 100 - height, 0.88 * width, height, fails, label})
}

// A rule shows the measures of one.
type rule struct {
	*refinedweb.Histogram
	Chart   Chart
	Samples []refinedweb.Sample
}

func newRule(h *refinedweb.Histogram, samples []refinedweb.Sample) rule {
	limit := max(h.Limit, 0) / h.Width // in bins
	bins := h.Bins[:]
	for !h.Score && float64(len(bins)) > limit+3 && bins[len(bins)-1] == 0 {
		bins = bins[:len(bins)-1]
	}
	end := number(float64(len(bins)) * h.Width)
	if len(bins) == len(h.Bins) && !h.Score {
		end += "+"
	}
	chart := Chart{Subject: h.Rule, LimitAt: min(limit/float64(len(bins)), 1), Ticks: []string{"0", end}}
	for i, count := range bins {
		if count > 0 {
			label := fmt.Sprintf("%.6g to %.6g: %s", float64(i)*h.Width, float64(i+1)*h.Width, display.Count(count))
			// Square roots, so that a rule's thin tail stays visible.
			chart.addBar(i, len(bins), math.Sqrt(share(count, slices.Max(bins))), h.Fails(i), label)
		}
	}
	return rule{h, chart, samples}
}

// LengthCharts returns a chart for each count of lengths, all on the same axes.
// That of an empty count is nil.
func LengthCharts(all ...refinedweb.Lengths) []*Chart {
	first, end, tallest := math.MaxInt, 0, int64(0)
	for _, lengths := range all {
		for bin, count := range lengths {
			if count > 0 {
				first = min(first, bin)
				end = max(end, bin+1)
				tallest = max(tallest, count)
			}
		}
	}
	end += (end - first) % 2 // so that the middle of the axis is the edge of a bin
	edge := func(bin int) string { return display.Bytes(1 << bin >> 1) }
	charts := make([]*Chart, len(all))
	for i, lengths := range all {
		chart := &Chart{Subject: "lengths"}
		for bin, count := range lengths {
			if count > 0 {
				label := fmt.Sprintf("%s to %s: %s", edge(bin), edge(bin+1), display.Count(count))
				chart.addBar(bin-first, end-first, share(count, tallest), false, label)
			}
		}
		if chart.Bars != nil {
			chart.Ticks = []string{edge(first), edge((first + end) / 2), edge(end)}
			charts[i] = chart
		}
	}
	return charts
}
