package extract

import (
	"testing"

	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
)

func scorePages(t *testing.T, c Config, pages []labelled.Page) (score labelled.Score) {
	for _, page := range pages {
		text, err := c.Text(page.Body, page.ContentType, page.URL)
		if err != nil {
			t.Log(err) // and it counts as empty
		}
		score.Add(labelled.Compare(text, page.Label))
	}
	return score
}

// The model was fitted to none of these pages' hosts. The floors are a little
// under what it scores, to leave room for the noise of fitting it again.
func TestAccuracy(t *testing.T) {
	for set, floor := range map[string]float64{labelled.Articles: 0.972, labelled.Mixed: 0.86, labelled.Forums: 0.8} {
		t.Run(set, func(t *testing.T) {
			if testing.Short() && set != labelled.Articles {
				t.Skip("the set is large")
			}
			pages := labelled.LoadHeldOut(t, set)
			c := Default()
			balanced := scorePages(t, c, pages)
			c.FavorPrecision = true
			precise := scorePages(t, c, pages)
			t.Logf("\nby default:          %v\nfavouring precision: %v", balanced, precise)
			if balanced.F1() < floor {
				t.Errorf("F1 is %.4f, want at least %v", balanced.F1(), floor)
			}
			hasRoom := balanced.Precision() < 0.95
			if hasRoom && precise.Precision() <= balanced.Precision() || precise.Recall() < 0.85*balanced.Recall() {
				t.Error("favouring precision should raise it, at a modest cost in recall")
			}
		})
	}
}
