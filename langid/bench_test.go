package langid

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// BenchmarkVersusLanguage times lid.176.ftz here and in the fastText program.
// Both sides load the model in every turn.
func BenchmarkVersusLanguage(b *testing.B) {
	path, texts := testkit.Data(b, "language/lid.176.ftz"), mixedTexts(b)
	input := writeLines(b, texts)
	testkit.Versus(b, func() {
		m := load(b, path)
		for _, text := range texts {
			m.Predict(text, 1)
		}
	}, func() { program(b, "predict-prob", path, input) })
}

func BenchmarkPredict(b *testing.B) {
	english := textsOf(b, "shards/c4.json.gz")
	joined := strings.Join(english, " ")
	var short []string
	for i := range 5000 {
		short = append(short, joined[200*i:][:200])
	}
	inputs := []struct {
		name  string
		texts []string
	}{
		{"mixed", mixedTexts(b)},
		{"english", english},
		{"200B", short},
		{"1MB", []string{joined[:1<<20]}},
		{"word-10kB", []string{strings.Repeat("abcdefghij", 1000)}},
		{"word-1MB", []string{strings.Repeat("abcdefghij", 100_000)}},
	}
	for _, path := range []string{"model.ftz", testkit.Data(b, "language/lid.176.ftz")} {
		for _, input := range inputs {
			b.Run(filepath.Base(path)+"/"+input.name, func(b *testing.B) {
				var size int
				var spent time.Duration
				for b.Loop() {
					m := load(b, path) // so that no turn finds the words of the last in the cache
					spent += testkit.CPU(func() {
						for _, text := range input.texts {
							m.Predict(text, 1)
							size += len(text)
						}
					})
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(size)/1e6/spent.Seconds(), "MB/cpu-s")
			})
		}
	}
}

func BenchmarkLoadEmbedded(b *testing.B) {
	for b.Loop() {
		if _, err := DefaultLimits().read(strings.NewReader(embeddedFile), int64(len(embeddedFile))); err != nil {
			b.Fatal(err)
		}
	}
}
