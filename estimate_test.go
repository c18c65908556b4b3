package refinedweb_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/refinedweb-go/refinedweb"
)

func countWords(text string) int { return len(strings.Fields(text)) }

// twoLanguages returns documents of which a third have long words, and the others short ones.
func twoLanguages(count int) []doc {
	random := rand.New(rand.NewPCG(1, 2))
	docs := make([]doc, count)
	for i := range docs {
		longest := 6
		if random.IntN(3) == 0 {
			longest = 16
		}
		var text strings.Builder
		for range 1 + random.IntN(1200) {
			text.WriteString(strings.Repeat("é", 1+random.IntN(longest)) + " ")
		}
		docs[i].Text = text.String()
	}
	return docs
}

func TestTokensAreEstimatedFromLittleText(t *testing.T) {
	docs := twoLanguages(4000)
	isShort := func(d doc) bool { return 10*countWords(d.Text) > len(d.Text) }
	halve := func(d doc) doc {
		d.Text = strings.ToValidUTF8(d.Text[:len(d.Text)/2], "")
		return d
	}
	var want [3]int
	for _, d := range docs {
		want[0] += countWords(d.Text)
		if isShort(d) {
			want[1] += countWords(d.Text)
			want[2] += countWords(halve(d).Text)
		}
	}

	var first *refinedweb.Report
	for _, workers := range []int{1, 5} {
		var tokenised atomic.Int64
		p := refinedweb.New(refinedweb.Filter("short", isShort), refinedweb.Map("halve", halve))
		p.Workers = workers
		p.CountTokens = func(text string) int {
			tokenised.Add(int64(len(text)))
			return countWords(text)
		}
		report, err := p.Run(t.Context(), refinedweb.FromSeq(slices.Values(docs)), nil)
		if err != nil {
			t.Fatal(err)
		}
		for i, stage := range report.Stages {
			if math.Abs(float64(stage.TokensOut)/float64(want[i])-1) > 0.05 {
				t.Errorf("%s: %d tokens, want about %d", stage.Name, stage.TokensOut, want[i])
			}
		}
		if read := report.Stages[0].BytesOut; tokenised.Load() > read/100 {
			t.Errorf("tokenised %d bytes of %d", tokenised.Load(), read)
		}
		if first == nil {
			first = report
		} else if report.String() != first.String() {
			t.Errorf("%d workers give\n%v\nand one gives\n%v", workers, report, first)
		}
	}
	if !strings.Contains(first.String(), "tokens out") {
		t.Errorf("the funnel has no tokens:\n%v", first)
	}
}

func TestPagesHaveNoTokens(t *testing.T) {
	docs := append(twoLanguages(20), doc{Page: &refinedweb.Page{Body: make([]byte, 1e6)}})
	p := refinedweb.Pipeline{CountTokens: func(text string) int { return len(text) }}
	report, err := p.Run(t.Context(), refinedweb.FromSeq(slices.Values(docs)), nil)
	if read := report.Stages[0]; err != nil || read.TokensOut != read.BytesOut-1e6 {
		t.Errorf("got %d tokens for %d bytes, a million of them HTML; error %v", read.TokensOut, read.BytesOut, err)
	}
}

func TestLengths(t *testing.T) {
	var sum refinedweb.Report
	for _, text := range []string{"", "a", "abc", "abcd", "abcdefg", "abcdefgh"} {
		report, err := refinedweb.New().Run(t.Context(), refinedweb.FromSeq(slices.Values([]doc{{Text: text}})), nil)
		if err != nil {
			t.Fatal(err)
		}
		sum.Add(report)
	}
	if got, want := sum.Stages[0].Lengths, (refinedweb.Lengths{1, 1, 1, 2, 1}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestScoreHistogramCoversZeroToOne(t *testing.T) {
	for limit, failed := range map[float64]int64{0: 0, 0.018: 8, 0.65: 260, 1: 400} {
		var notes refinedweb.Notes
		for i := range 400 {
			notes.Measure(refinedweb.Measure{Rule: "score", Value: (float64(i) + 0.1) / 400, Limit: limit, Min: true, Score: true})
		}
		h := notes.Histograms[0]
		if slices.Min(h.Bins[:]) != 10 || slices.Max(h.Bins[:]) != 10 || h.Failed() != failed {
			t.Errorf("limit %v: bins %v, and %d failed, want %d", limit, h.Bins, h.Failed(), failed)
		}
	}
}
