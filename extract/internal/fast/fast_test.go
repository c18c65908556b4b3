package fast

import (
	"bytes"
	"slices"
	"testing"

	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
)

func parse(tb testing.TB, set string) []*outline.Page {
	var pages []*outline.Page
	for _, source := range labelled.Load(tb, set) {
		page, err := new(outline.Parser).Parse(bytes.ToValidUTF8(source.Body, nil), outline.Limits{Nodes: 1e6, Depth: 1e4})
		if err != nil {
			tb.Fatal(err)
		}
		pages = append(pages, page)
	}
	return pages
}

func TestModelFitsTheFeatures(t *testing.T) {
	if len(embeddedModel()) == 0 || NumFeatures > trees.MaxFeatures {
		t.Fatalf("%d trees, %d features", len(embeddedModel()), NumFeatures)
	}
	for i, tree := range embeddedModel() {
		if slices.Max(tree.Features[:]) >= NumFeatures {
			t.Fatalf("tree %d tests features %v, of %d", i, tree.Features, NumFeatures)
		}
	}
}

// A Judge does not clear its blocks, so it must set every feature of every
// candidate. And the ways of scoring a block agree only on values in range.
func TestFeaturesAreAllSetAndInRange(t *testing.T) {
	var j Judge
	for _, page := range slices.Concat(parse(t, labelled.Markup), parse(t, labelled.Articles)) {
		for b := range j.blocks[:cap(j.blocks)] {
			for f := range NumFeatures {
				copy(j.blocks[:cap(j.blocks)][b][f][:], bytes.Repeat([]byte{0xff}, trees.Lanes))
			}
		}
		blocks := j.Measure(page, "")
		for k := range j.candidates {
			for f := range NumFeatures {
				if value := blocks[k/trees.Lanes][f][k%trees.Lanes]; value > trees.MaxValue {
					t.Fatalf("feature %d of candidate %d is %d", f, k, value)
				}
			}
		}
	}
}

// BenchmarkChoose times the choice alone, on pages that are parsed already.
func BenchmarkChoose(b *testing.B) {
	pages := slices.Concat(parse(b, labelled.Articles), parse(b, labelled.Mixed), parse(b, labelled.Forums))
	var (
		j    Judge
		keep []bool
	)
	for b.Loop() {
		for _, page := range pages {
			keep = j.Choose(page, "", false, keep)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(pages)), "µs/page")
}
