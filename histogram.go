package refinedweb

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A Histogram counts the values of one rule's measure.
type Histogram struct {
	Rule  string  `json:"rule"`
	Limit float64 `json:"limit"`
	Min   bool    `json:"min,omitempty"`
	Score bool    `json:"score,omitempty"` // see [Measure.Score]
	// Width is that of each bin. A score's bins divide 0 to 1 evenly. Others
	// are a tenth of the limit, or 1 if the limit is 0.
	Width float64 `json:"width"`
	// Bins start at zero; the last one also holds all larger values. A value at
	// the limit is in a bin that passes, unless that is a score's bin with the
	// limit inside it.
	Bins [40]int64 `json:"bins"`
	// Beyond counts the scores that are past the limit. See [Histogram.Failed].
	Beyond int64 `json:"beyond,omitempty"`
}

// Failed returns how many values were past the limit.
func (h *Histogram) Failed() int64 {
	if h.Score {
		return h.Beyond
	}
	var failed int64
	for bin, count := range h.Bins {
		if h.Fails(bin) {
			failed += count
		}
	}
	return failed
}

// Fails reports whether most of a bin's range is past the limit.
func (h *Histogram) Fails(bin int) bool {
	if !h.Score && !h.Min && h.Limit <= 0 {
		return bin > 0 // the first bin holds only 0
	}
	middle := (float64(bin) + 0.5) * h.Width
	return !Measure{Value: middle, Limit: h.Limit, Min: h.Min}.Passes()
}

func (h *Histogram) count(m Measure) {
	var bin float64
	switch {
	case h.Score:
		bin = float64(len(h.Bins)) * m.Value
		if !m.Passes() {
			h.Beyond++
		}
	case m.Limit > 0 && m.Min:
		bin = 10 * (m.Value / m.Limit) // exactly 10 at the limit
	case m.Limit > 0:
		bin = math.Ceil(10*(m.Value/m.Limit)) - 1 // a ceiling's bins include their upper end
	case m.Min:
		bin = m.Value
	default:
		bin = math.Ceil(m.Value)
	}
	h.Bins[int(min(max(bin, 0), float64(len(h.Bins)-1)))]++
}

func (h *Histogram) add(other *Histogram) {
	h.Beyond += other.Beyond
	for bin, count := range other.Bins {
		h.Bins[bin] += count
	}
}

// histogram returns the histogram for measures like m, which may be a new one.
func (n *Notes) histogram(m Measure) *Histogram {
	for _, h := range n.Histograms {
		if h.Limit == m.Limit && h.Score == m.Score && h.Rule == m.Rule {
			return h
		}
	}
	h := &Histogram{Rule: m.Rule, Limit: m.Limit, Min: m.Min, Score: m.Score, Width: 1}
	if m.Score {
		h.Width = 1 / float64(len(h.Bins))
	} else if m.Limit > 0 {
		h.Width = m.Limit / 10
	}
	n.Histograms = append(n.Histograms, h)
	slices.SortFunc(n.Histograms, func(a, b *Histogram) int {
		return cmp.Or(strings.Compare(a.Rule, b.Rule), cmp.Compare(a.Limit, b.Limit), cmp.Compare(a.Width, b.Width))
	})
	return h
}
