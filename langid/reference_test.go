package langid

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// program runs the fastText program, and skips the test if there is none.
func program(tb testing.TB, args ...string) string {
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

func writeFile(tb testing.TB, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func writeLines(tb testing.TB, texts []string) string {
	tb.Helper()
	var lines strings.Builder
	for _, text := range texts {
		lines.WriteString(strings.ReplaceAll(text, "\n", " ") + "\n")
	}
	return writeFile(tb, lines.String())
}

func load(tb testing.TB, path string) *Model {
	tb.Helper()
	m, err := Load(path)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// matchProgram demands the program's labels, in its order, and its scores within 1e-4.
func matchProgram(t *testing.T, path string, texts []string, ks ...int) {
	t.Helper()
	m, input, worst := load(t, path), writeLines(t, texts), 0.0
	for _, k := range ks {
		lines := strings.Split(program(t, "predict-prob", path, input, strconv.Itoa(k)), "\n")
		if len(lines) != len(texts)+1 {
			t.Fatalf("%d lines for %d texts", len(lines)-1, len(texts))
		}
		for i, text := range texts {
			got, want := m.Predict(text, k), strings.Fields(lines[i])
			same := 2*len(got) == len(want)
			for j := 0; same && j < len(got); j++ {
				score, _ := strconv.ParseFloat(want[2*j+1], 64)
				worst = max(worst, math.Abs(got[j].Score-score))
				same = "__label__"+got[j].Label == want[2*j] && worst <= 1e-4
			}
			if !same {
				t.Fatalf("k = %d, text %.80q:\n got %.5v\nwant %v", k, text, got, want)
			}
		}
	}
	t.Logf("%d texts, largest difference %.1g", len(texts), worst)
}

var awkwardTexts = []string{
	"", " \t ", "a", "é", "<", "<>", "><a>", "x</s>", "one\x00two\vthree\ffour\rfive\nsix",
	"no\u00a0break\u2028here\u3000nor\x85there", "__label__en __label__0 __label__none __label_ word",
	"\x80\xbfstray \xe2\x82 cut\xff \xc3", "👩‍👩‍👧 日本語のテキスト Ελληνικά", "a" + strings.Repeat("\x80", 9000) + "b",
	strings.Repeat("long", 5000), strings.Repeat("長い", 5000), strings.Repeat("the same few words ", 20_000),
}

// invented returns lines in made-up languages, and the same lines with labels.
func invented(lines, labels int) (texts, labelled []string) {
	random := rand.New(rand.NewPCG(3, 4))
	letters := []rune("abcdefghéßøжщяλ語本😀")
	for i := range lines {
		label := min(i, random.IntN(labels)) // uneven counts, with ties
		if i < labels {
			label = i
		}
		var text []rune
		for range 3 + random.IntN(10) {
			for range 1 + random.IntN(5) {
				text = append(text, letters[(label+random.IntN(4))%len(letters)])
			}
			text = append(text, ' ')
		}
		texts = append(texts, string(text))
		labelled = append(labelled, fmt.Sprintf("__label__%d %s", label, string(text)))
	}
	return texts, labelled
}

func TestSmallModelsMatchProgram(t *testing.T) {
	type recipe struct {
		labels   int
		train    string
		quantise []string
	}
	recipes := map[string]recipe{
		"words only":   {5, "-dim 8", nil},
		"one label":    {1, "-dim 3 -loss hs", nil},
		"no line end":  {5, "-dim 8 -minCount 100000 -minn 3 -maxn 3 -bucket 50", nil},
		"long n-grams": {5, "-dim 37 -minn 3 -maxn 7 -bucket 997", nil},
	}
	for _, loss := range []string{"softmax", "hs", "ns", "ova"} {
		// Quantising the output needs 256 labels.
		recipes[loss] = recipe{260, "-dim 5 -minn 1 -maxn 4 -wordNgrams 3 -bucket 300 -minCount 20 -loss " + loss,
			[]string{"-dsub 5", "-qout", "-qnorm -qout -dsub 3 -cutoff 280"}}
	}
	for name, r := range recipes {
		t.Run(name, func(t *testing.T) {
			texts, labelled := invented(1000, r.labels)
			texts = append(texts[:60], awkwardTexts...)
			model := filepath.Join(t.TempDir(), "model")
			files := []string{"-input", writeLines(t, labelled), "-output", model, "-verbose", "0", "-thread", "1"}
			run := func(verb, options string) {
				program(t, append(append([]string{verb}, files...), strings.Fields(options)...)...)
			}
			run("supervised", "-lr 0.8 -epoch 12 "+r.train)
			matchProgram(t, model+".bin", texts, 1, 4, -1)
			for _, options := range r.quantise {
				run("quantize", options)
				matchProgram(t, model+".ftz", texts, 1, 4, -1)
			}
		})
	}
}

func TestEmbeddedMatchesProgram(t *testing.T) {
	texts, _ := invented(100, 20)
	matchProgram(t, "model.ftz", append(texts, awkwardTexts...), 1, 3)
}

func TestLid176MatchesProgram(t *testing.T) {
	texts := mixedTexts(t)
	texts = append(texts, strings.Join(texts[:400], " "))
	path := testkit.Data(t, "language/lid.176.ftz")
	matchProgram(t, path, append(texts, awkwardTexts...), 5)
	matchProgram(t, path, append(texts[:200], awkwardTexts...), 1, -1)
	if got := load(t, path).SHA256(); got != "8f3472cfe8738a7b6099e8e999c3cbfae0dcd15696aac7d7738a8039db603e83" {
		t.Errorf("SHA256 = %s", got)
	}
}
