package filters_test

import (
	"testing"

	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
)

// Both filters measure every rule, whatever the first verdict.
func BenchmarkVersusJSONRepetitionQuality(b *testing.B) {
	repetition, quality := filters.DefaultRepetition(), filters.DefaultQuality()
	ruletest.VersusJSON(b, func(text, language string) {
		quality.Language = language
		repetition.Check(text)
		quality.Check(text)
	})
}

func BenchmarkC4(b *testing.B) {
	c4 := filters.DefaultC4()
	ruletest.VersusJSON(b, func(text, language string) {
		c4.Language = language
		c4.Check(text)
	})
}

func BenchmarkFineWeb(b *testing.B) {
	fineWeb := filters.DefaultFineWeb()
	ruletest.VersusJSON(b, func(text, language string) {
		fineWeb.Language = language
		fineWeb.Check(text)
	})
}

func BenchmarkGrowth(b *testing.B) {
	checks := everyFilter()
	ruletest.Growth(b, func(text string) {
		for _, f := range checks {
			f.Check(text)
		}
	})
}
