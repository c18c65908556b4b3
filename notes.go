package refinedweb

import (
	"math"
	"strings"
	"sync"
	"time"
)

// A Measure is one rule's reading of a document.
type Measure struct {
	Rule  string  `json:"rule"` // also the reason for which the rule rejects
	Value float64 `json:"value"`
	Limit float64 `json:"limit"`
	Min   bool    `json:"min,omitempty"` // the limit is a floor, not a ceiling
	// Score says that the value lies from 0 to 1, as a classifier's does. Its
	// histogram then covers that range, wherever the limit is.
	Score bool `json:"score,omitempty"`
}

// Passes reports whether the value is within the limit. The limit itself is.
func (m Measure) Passes() bool {
	if m.Min {
		return m.Value >= m.Limit
	}
	return m.Value <= m.Limit
}

// Notes are what a stage tells the report beyond its counts. They stay small
// for any corpus, and do not depend on the order in which they were taken.
// The methods are safe for concurrent use.
type Notes struct {
	Counts     map[string]int64    `json:"counts,omitempty"`
	Histograms []*Histogram        `json:"histograms,omitempty"` // sorted by rule
	Samples    map[string][]Sample `json:"samples,omitempty"`    // by kind
	Coverage   []*Coverage         `json:"coverage,omitempty"`   // sorted by name
	// Time is the stage's work, summed over workers. It differs from run to
	// run, so it is left out of JSON.
	Time time.Duration `json:"-"`

	mu       sync.Mutex
	record   func(Document)      // takes evidence
	mask     func(string) string // hides personal data, or is nil
	measured *[]Measure          // if set, collects the measures too
	draft    *draft              // of the document in hand
}

// Count adds to a named counter.
func (n *Notes) Count(name string, count int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.Counts == nil {
		n.Counts = map[string]int64{}
	}
	n.Counts[name] += count
}

// CountsUnder returns the counters whose names start with prefix, by the rest
// of their names, and their sum. The notes may be nil.
func (n *Notes) CountsUnder(prefix string) (counts map[string]int64, total int64) {
	if n == nil {
		return nil, 0
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	counts = map[string]int64{}
	for name, count := range n.Counts {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			counts[rest] = count
			total += count
		}
	}
	return counts, total
}

// Record is [Run.Record] for a [Step]. The records of a document are written in
// input order, whether the step keeps it or not.
func (n *Notes) Record(record Document) {
	if n.record != nil {
		n.record(record)
	}
}

// Spend adds to the stage's time. A [Step] is timed without it.
func (n *Notes) Spend(d time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.Time += d
}

// Measure adds values to their rules' histograms.
func (n *Notes) Measure(measures ...Measure) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.measured != nil {
		*n.measured = append(*n.measured, measures...)
	}
	for _, m := range measures {
		if math.IsNaN(m.Value) || math.IsInf(m.Limit, 0) || math.IsNaN(m.Limit) {
			continue
		}
		n.histogram(m).count(m)
	}
}

// add merges notes that nobody writes to any more.
func (n *Notes) add(other *Notes) {
	for kind, samples := range other.Samples {
		for _, s := range samples {
			n.keep(kind, s)
		}
	}
	for name, count := range other.Counts {
		n.Count(name, count)
	}
	for _, coverage := range other.Coverage {
		n.Cover(coverage.Set, coverage.Found...)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.Time += other.Time
	for _, from := range other.Histograms {
		n.histogram(Measure{Rule: from.Rule, Limit: from.Limit, Min: from.Min, Score: from.Score}).add(from)
	}
}
