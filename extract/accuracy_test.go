package extract

import (
	"testing"

	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
)

func TestAccuracy(t *testing.T) {
	sets := []struct {
		name string
		want map[string]float64
	}{
		{"articles", map[string]float64{Trafilatura: 0.955, Fast: 0.96}},
		{"mixed", map[string]float64{Trafilatura: 0.78, Fast: 0.80}},
	}
	for _, set := range sets {
		t.Run(set.name, func(t *testing.T) {
			pages := labelled.Load(t, set.name)
			forEngines(t, func(t *testing.T, c Config) {
				var all, tuned, heldOut labelled.Score
				for _, page := range pages {
					text, err := c.Text(page.Body, page.ContentType, page.URL)
					if err != nil {
						t.Fatal(err)
					}
					score := labelled.Compare(text, page.Label)
					all.Add(score)
					if page.HeldOut() {
						heldOut.Add(score)
					} else {
						tuned.Add(score)
					}
				}
				t.Logf("\ntuned on: %v\nheld out: %v\nall:      %v", tuned, heldOut, all)
				if want := set.want[c.Engine]; all.F1() < want {
					t.Errorf("F1 is %.4f, want at least %v", all.F1(), want)
				}
			})
		})
	}
}

func TestFavorPrecision(t *testing.T) {
	pages := labelled.Load(t, "articles")
	forEngines(t, func(t *testing.T, c Config) {
		score := func(favor bool) (s labelled.Score) {
			c.FavorPrecision = favor
			for _, page := range pages {
				text, err := c.Text(page.Body, page.ContentType, page.URL)
				if err != nil {
					t.Fatal(err)
				}
				s.Add(labelled.Compare(text, page.Label))
			}
			return s
		}
		balanced, precise := score(false), score(true)
		t.Logf("favouring precision: %v", precise)
		if precise.Precision() <= balanced.Precision() || precise.Recall() < 0.9 {
			t.Errorf("favouring precision gives %v, against %v", precise, balanced)
		}
	})
}
