package refinedweb_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// BenchmarkOverhead gives the CPU time that a pipeline itself spends on a
// document: its steps do nothing.
func BenchmarkOverhead(b *testing.B) {
	docs := make([]doc, 50_000)
	for i := range docs {
		docs[i] = doc{
			Text:   strings.Repeat("Some words. ", 16),
			URL:    fmt.Sprintf("https://site%d.example/%d", i%2*i, i),
			Origin: refinedweb.Origin{File: "shard.jsonl", Position: int64(i + 1)},
		}
	}
	source := func(*refinedweb.Run) iter.Seq[doc] { return slices.Values(docs) }
	keep := refinedweb.Filter("keep", func(doc) bool { return true })
	drop := refinedweb.Filter("drop", func(doc) bool { return false })
	for _, c := range []struct {
		name   string
		source refinedweb.Source
		stages []refinedweb.Stage
	}{
		{"no stage", source, nil},
		{"iterator", refinedweb.FromSeq(slices.Values(docs)), nil},
		{"one step", source, []refinedweb.Stage{keep}},
		{"six steps", source, slices.Repeat([]refinedweb.Stage{keep}, 6)},
		{"iterator and six steps", refinedweb.FromSeq(slices.Values(docs)), slices.Repeat([]refinedweb.Stage{keep}, 6)},
		{"dropping", source, []refinedweb.Stage{drop}},
		{"stream", source, []refinedweb.Stage{passOn{}}},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := refinedweb.New(c.stages...)
			p.CountTokens = func(text string) int { return len(text) / 4 }
			spent := testkit.CPU(func() {
				for b.Loop() {
					if _, err := p.Run(b.Context(), c.source, nil); err != nil {
						b.Fatal(err)
					}
				}
			})
			b.ReportMetric(float64(spent)/float64(b.N*len(docs)), "cpu-ns/doc")
		})
	}
}

type passOn struct{}

func (passOn) Name() string { return "pass" }

func (passOn) Process(_ *refinedweb.Run, in iter.Seq[doc]) iter.Seq[doc] { return in }
