package sample_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/sample"
)

type scored struct {
	number int
	group  string
	score  float64 // NaN for none
}

// bruteTop sorts each group in memory, and returns the numbers that stay.
func bruteTop(all []scored, quota func(int) int) (kept []int) {
	groups := map[string][]scored{}
	for _, s := range all {
		groups[s.group] = append(groups[s.group], s)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
		for _, s := range group[:quota(len(group))] {
			kept = append(kept, s.number)
		}
	}
	slices.Sort(kept)
	return kept
}

func TestTopAgreesWithSortingInMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, groups := range []int{1, 40} {
		var all []scored
		var docs []refinedweb.Document
		for i := range 3000 {
			values := []float64{random.NormFloat64(), float64(random.IntN(5) - 2), math.Copysign(0, -1), math.NaN(), 1e300 * random.NormFloat64()}
			s := scored{i, fmt.Sprint(random.IntN(groups)), values[random.IntN(len(values))]}
			doc := refinedweb.Document{Origin: refinedweb.Origin{File: "in", Position: int64(i)}}
			doc.Fields.SetFloat("score", s.score)
			doc.Fields.SetText("group", s.group)
			all = append(all, s)
			docs = append(docs, doc)
		}
		for keep, quota := range map[string]func(int) int{
			"10%":   func(n int) int { return (n + 9) / 10 },
			"37.5%": func(n int) int { return (3*n + 7) / 8 },
			"90%":   func(n int) int { return (9*n + 9) / 10 },
			"100%":  func(n int) int { return n },
			"77":    func(n int) int { return min(n, 77) },
		} {
			stage := sample.Top{Keep: keep, By: "score"}.Stage()
			for _, p := range []*refinedweb.Pipeline{
				{Stages: []refinedweb.Stage{stage}},
				{Stages: []refinedweb.Stage{phase.Local{Stage: stage, ShardDocs: 411}}, Memory: 1 << 10},
			} {
				p.GroupBy = "group"
				var got []int
				for doc, err := range p.All(t.Context(), refinedweb.FromSeq(slices.Values(docs))) {
					if err != nil {
						t.Fatal(err)
					}
					got = append(got, int(doc.Origin.Position))
				}
				if want := bruteTop(all, quota); !slices.Equal(got, want) {
					t.Errorf("%s of %d groups in %d bytes: kept %d, want %d", keep, groups, p.Memory, len(got), len(want))
				}
			}
		}
	}
}

func TestTopByAnExpression(t *testing.T) {
	if got, err := selected(t.Context(), sample.Top{Keep: "2", By: "-len(text)"}.Stage(), records); err != nil || got != "a bb" {
		t.Errorf("kept %q: %v", got, err)
	}
	if got, err := selected(t.Context(), sample.Top{Keep: "2", By: "n"}.Stage(), nil); err != nil || got != "" {
		t.Errorf("of no input, kept %q: %v", got, err)
	}
}

func TestTopRefusesMistakes(t *testing.T) {
	for top, want := range map[sample.Top]string{
		{Keep: "0.1", By: "n"}:    "such as 10%",
		{Keep: "110%", By: "n"}:   "up to 100%",
		{Keep: "0%", By: "n"}:     "want a share",
		{By: "n"}:                 "want a share",
		{Keep: "10%"}:             "name the field",
		{Keep: "10%", By: "nn"}:   "no document has a value of nn",
		{Keep: "10%", By: "date"}: "must be a number",
	} {
		if _, err := selected(t.Context(), top.Stage(), records); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", top, err, want)
		}
	}
}
