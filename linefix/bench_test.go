package linefix_test

import (
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/ruletest"
	"github.com/refinedweb-go/refinedweb/linefix"
)

func BenchmarkVersusJSONLines(b *testing.B) {
	lines := linefix.Default()
	ruletest.VersusJSON(b, func(text, language string) {
		lines.Language = language
		lines.Fix(text)
	})
}

func BenchmarkPII(b *testing.B) {
	pii := linefix.DefaultPII()
	ruletest.VersusJSON(b, func(text, _ string) { pii.Mask(text) })
}

func BenchmarkGrowth(b *testing.B) {
	lines, pii := linefix.Default(), linefix.DefaultPII()
	ruletest.Growth(b, func(text string) {
		lines.Fix(text)
		pii.Mask(text)
	})
}
