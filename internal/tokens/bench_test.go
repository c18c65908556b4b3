package tokens

import (
	"compress/gzip"
	"encoding/json"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

var realTexts = []struct{ name, file string }{
	{"english", "shards/c4.json.gz"},
	{"crawl", "shards/dolma-cc.jsonl.gz"},
	{"205-languages", "language/flores.jsonl.gz"},
}

func readTexts(tb testing.TB, name string) (texts []string) {
	f, err := os.Open(testkit.Data(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	defer f.Close()
	r, err := gzip.NewReader(f)
	if err != nil {
		tb.Fatal(err)
	}
	for d := json.NewDecoder(r); d.More(); {
		var record struct{ Text string }
		if err := d.Decode(&record); err != nil {
			tb.Fatal(err)
		}
		texts = append(texts, record.Text)
	}
	return texts
}

func TestRealTextsMatchTiktoken(t *testing.T) {
	for _, set := range realTexts {
		texts := readTexts(t, set.file)
		for i := 0; i < len(texts); i += 10 {
			checkText(t, texts[i])
		}
	}
}

// Each turn starts with an empty cache. We also normalise; the rival is handed
// text that is normalised already.
func BenchmarkVersusTokens(b *testing.B) {
	for _, set := range realTexts {
		b.Run(set.name, func(b *testing.B) {
			texts := readTexts(b, set.file)
			var normal []string
			for _, text := range texts {
				normal = append(normal, plainNormalize(text))
			}
			var dst []uint16
			testkit.Versus(b, func() {
				e := newEncoder()
				for _, text := range texts {
					dst = e.appendText(dst[:0], []byte(text))
				}
			}, func() {
				for _, text := range normal {
					_, _, _ = gpt2().Encode(text)
				}
			})
		})
	}
}

func benchmarkTexts(b *testing.B, texts []string, f func(string)) {
	size := len(strings.Join(texts, ""))
	f("load")
	spent := testkit.CPU(func() {
		for b.Loop() {
			for _, text := range texts {
				f(text)
			}
		}
	})
	b.ReportMetric(float64(spent)/float64(size*b.N), "cpu-ns/B")
}

func BenchmarkWarm(b *testing.B) {
	for _, set := range realTexts {
		texts := readTexts(b, set.file)
		var dst []uint16
		var words []uint64
		for name, f := range map[string]func(string){
			"Append": func(text string) { dst = Append(dst[:0], text) },
			"Words":  func(text string) { words = Words(words[:0], text) },
		} {
			b.Run(name+"/"+set.name, func(b *testing.B) { benchmarkTexts(b, texts, f) })
		}
	}
}

func BenchmarkLongWord(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, alphabet := range []string{"a", "=", "etaoinshr"} {
		for _, n := range []int{10_000, 1_000_000} {
			word := make([]byte, n)
			for i := range word {
				word[i] = alphabet[rng.IntN(len(alphabet))]
			}
			var dst []uint16
			b.Run(alphabet+"/"+strconv.Itoa(n), func(b *testing.B) {
				benchmarkTexts(b, []string{string(word)}, func(text string) { dst = Append(dst[:0], text) })
			})
		}
	}
}
