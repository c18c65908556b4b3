package train_test

import (
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/langid/train"
)

// fastText runs the fastText program, and skips the test if there is none.
func fastText(tb testing.TB, args ...string) string {
	tb.Helper()
	if _, err := exec.LookPath("fasttext"); err != nil {
		tb.Skip("fasttext is not installed")
	}
	out, err := exec.Command("fasttext", args...).Output()
	if err != nil {
		tb.Fatalf("fasttext %v: %v", args, err)
	}
	return string(out)
}

// save writes the texts for the fastText program, with the labels mixed evenly.
func (s set) save(tb testing.TB) (path string, texts []string) {
	tb.Helper()
	var file strings.Builder
	const rounds = 1000
	labels := slices.Sorted(maps.Keys(s))
	for round := range rounds {
		for _, label := range labels {
			all := s[label]
			for _, text := range all[round*len(all)/rounds : (round+1)*len(all)/rounds] {
				texts = append(texts, text)
				file.WriteString("__label__" + label + " " + strings.ReplaceAll(text, "\n", " ") + "\n")
			}
		}
	}
	path = filepath.Join(tb.TempDir(), "texts")
	if err := os.WriteFile(path, []byte(file.String()), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path, texts
}

func TestFastTextGivesOurScores(t *testing.T) {
	input, texts := invented(20, 2).save(t)
	for name, change := range map[string]func(*train.Config){
		"default":    func(*train.Config) {},
		"words only": func(c *train.Config) { c.WordNgrams = 1 },
		"subwords":   func(c *train.Config) { c.MinN, c.MaxN, c.Dim = 2, 5, 20 },
		"quantised":  func(c *train.Config) { c.Quantise, c.MaxNgrams = true, 500 },
		"odd":        func(c *train.Config) { c.Quantise, c.WordNgrams, c.Dim = true, 1, 5 },
	} {
		c := train.Default()
		c.Epochs = 3
		change(&c)
		path, _ := run(t, c, invented(50, 1))
		model := load(t, path)
		lines := strings.Split(fastText(t, "predict-prob", path, input), "\n")
		for i, text := range texts {
			label, score, _ := strings.Cut(strings.TrimPrefix(lines[i], "__label__"), " ")
			want, err := strconv.ParseFloat(score, 64)
			if got := model.Predict(text, 1)[0]; err != nil || got.Label != label || math.Abs(got.Score-want) > 1e-4 {
				t.Fatalf("%s: got %+v, and fastText %q", name, got, lines[i])
			}
		}
	}
}

func supervised(tb testing.TB, input string, c train.Config, rate string) (path string) {
	tb.Helper()
	path = filepath.Join(tb.TempDir(), "model")
	fastText(tb, "supervised", "-input", input, "-output", path, "-thread", "1", "-verbose", "0", "-lr", rate,
		"-dim", strconv.Itoa(c.Dim), "-epoch", strconv.Itoa(c.Epochs), "-wordNgrams", strconv.Itoa(c.WordNgrams), "-bucket", strconv.Itoa(c.Buckets))
	return path + ".bin"
}

func TestNoLessAccurateThanFastText(t *testing.T) {
	training, unseen := invented(100, 1), invented(500, 2)
	input, _ := training.save(t)
	for _, epochs := range []int{5, 25} {
		c := train.Default()
		c.Dim, c.Epochs, c.Buckets, c.HoldOut = 16, epochs, 100_000, 0
		path, _ := run(t, c, training)
		ours := unseen.accuracy(load(t, path))
		for _, rate := range []string{"0.1", "1"} {
			if theirs := unseen.accuracy(load(t, supervised(t, input, c, rate))); ours < theirs {
				t.Errorf("%d epochs: accuracy %.3f, and fastText's %.3f at a rate of %s", epochs, ours, theirs, rate)
			}
		}
	}
}

// BenchmarkVersusTrain trains on web pages, questions and papers, at our default size and at fastText's.
func BenchmarkVersusTrain(b *testing.B) {
	texts := set{}
	for _, name := range []string{"c4-rp1", "c4-rp2", "stackexchange1", "arxiv1", "book2"} {
		for doc, err := range refinedweb.New().All(b.Context(), corpus.Read(testkit.Data(b, "shards/redpajama-"+name+".jsonl.zst"))) {
			if err != nil {
				b.Fatal(err)
			}
			texts[name] = append(texts[name], doc.Text)
		}
	}
	input, _ := texts.save(b)
	for name, size := range map[string]struct{ dim, wordNgrams int }{"dim-16-pairs": {16, 2}, "dim-100-words": {100, 1}} {
		b.Run(name, func(b *testing.B) {
			c := train.Default()
			c.Dim, c.WordNgrams, c.Epochs, c.Buckets, c.HoldOut = size.dim, size.wordNgrams, 5, 2_000_000, 0
			testkit.Versus(b, func() { run(b, c, texts) }, func() { supervised(b, input, c, "0.1") })
		})
	}
}
