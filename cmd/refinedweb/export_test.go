package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// sentences returns a text of so many sentences, each of six words drawn at random.
func sentences(rng *rand.Rand, n int) string {
	words := strings.Fields("the river old town market opens before dawn and closes after rain with a quiet bell near our school")
	var text strings.Builder
	for range n {
		text.WriteString("Then")
		for range 5 {
			text.WriteString(" " + words[rng.IntN(len(words))])
		}
		text.WriteString(". ")
	}
	return text.String()
}

// recordFolder writes a file of n records for each of some functions.
func recordFolder(t *testing.T, n int, records ...func(i int) map[string]any) string {
	dir := t.TempDir()
	for number, record := range records {
		var lines []byte
		for i := range n {
			line, err := json.Marshal(record(i))
			must(t, err)
			lines = append(append(lines, line...), '\n')
		}
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(number, ".jsonl")), lines, 0o666))
	}
	return dir
}

func proseFolder(t *testing.T, seed uint64, n int) string {
	rng := rand.New(rand.NewPCG(seed, 0))
	record := func(int) map[string]any { return map[string]any{"text": sentences(rng, 1+rng.IntN(20))} }
	return recordFolder(t, n, record, record, record)
}

// dataOf returns the contents of the files under an output's data, by name.
func dataOf(t *testing.T, output string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(output), "data", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = content(t, output, name)
		}
		return err
	}))
	return files
}

// mixArgs returns an export that has every phase, and the files that it gives.
func mixArgs(t *testing.T) (args []string, want map[string]string) {
	args = strings.Fields("export --format megatron --seed 7 --validation 5% --max-tokens 100K --shard-size 15K")
	args = append(args, proseFolder(t, 1, 300)+"=0.7", proseFolder(t, 2, 100)+"=0.3")
	output, _ := runJob(t, append(args, "--workers=1")...)
	if want = dataOf(t, output); len(want) != 2*(7+1) {
		t.Fatalf("got the files %v", slices.Sorted(maps.Keys(want)))
	}
	return slices.Clip(args), want
}

func TestExportResumesAfterKills(t *testing.T) {
	args, want := mixArgs(t)
	output := filepath.Join(t.TempDir(), "out")
	args = append(args, "-o", output, "--workers=3", "--memory=64MiB")
	self, err := os.Executable()
	must(t, err)
	for _, phase := range []string{"read", "export-draw", "export-scatter", "export-write"} {
		cmd := exec.CommandContext(t.Context(), self, args...)
		cmd.Env = append(os.Environ(), "REFINEDWEB_TEST_AS_COMMAND=1")
		must(t, cmd.Start())
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			if marks, _ := filepath.Glob(filepath.Join(output, "job", "done", phase, "0*")); marks != nil {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("no task of %s ended", phase)
			}
		}
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
	}
	expect(t, 0, args, "validation")
	if !maps.Equal(dataOf(t, output), want) {
		t.Error("the files differ from those of an unbroken run")
	}
	expect(t, 1, append(args, "--seed=8"), "seed")
}

func TestExportCard(t *testing.T) {
	tokenizer := file(t, "tokenizer.json", `{"added_tokens":[{"content":"</s>","special":true}],"model":{"vocab":{"a":0},"merges":[]}}`)
	output, _ := runJob(t, "export", "--format=nanotron", "--tokenizer", tokenizer, file(t, "in.jsonl", `{"text":"aaa"}`))
	card := content(t, output, "README.md")
	if !strings.Contains(card, "| `data/train/` | 1 | 4 |") || !strings.Contains(card, "16 bits; 1 after each") || strings.Contains(card, os.TempDir()) {
		t.Errorf("the card is\n%s", card)
	}
	if got, want := content(t, output, "data/train/00000.ds.metadata"), filepath.Dir(tokenizer)+"|2\n4\n"; !strings.HasPrefix(got, want) {
		t.Errorf("nanotron is told %q, want %q", got, want)
	}
}

func TestAModelLearnsFromAnExport(t *testing.T) {
	if testing.Short() {
		t.Skip("starting Python takes seconds")
	}
	python := testkit.Python(t, []string{"numpy", "torch"}, "testdata/learn.py")
	output, _ := runJob(t, "export", "--format=tokens", "--validation=10%", proseFolder(t, 1, 200))
	python.Args = append(python.Args, output)
	said, err := python.Output()
	must(t, err)
	var before, after float64
	if _, err := fmt.Sscan(string(said), &before, &after); err != nil || after > 0.8*before {
		t.Errorf("the validation loss before and after is %s", said)
	}
}

// Each output has a first file that tells too little of the later ones' types.
func TestUnevenOutputsLoadAsDatasets(t *testing.T) {
	if testing.Short() {
		t.Skip("starting Python takes seconds")
	}
	python := testkit.Python(t, []string{"datasets"}, "-c", `
import sys, datasets
for folder in sys.argv[1:]:
    for subset in datasets.get_dataset_config_names(folder):
        splits = datasets.load_dataset(folder, subset)
        print(subset, sum(map(len, splits.values())), sum(bool(row["exact_spans"]) for rows in splits.values() for row in rows), *splits)`)
	rng := rand.New(rand.NewPCG(1, 0))
	footer := sentences(rng, 20)
	in := recordFolder(t, 20, func(int) map[string]any {
		return map[string]any{"text": sentences(rng, 20), "kind": "plain", "score": 1, "meta": map[string]any{"tags": []string{}}}
	}, func(int) map[string]any {
		return map[string]any{"text": sentences(rng, 20) + footer, "kind": "signed", "score": 0.5, "meta": map[string]any{"tags": []string{"a"}}, "a\": b": true}
	})
	var want string
	add := func(lines string, args ...string) (output string) {
		output, _ = runJob(t, args...)
		python.Args = append(python.Args, output)
		want += lines
		return output
	}
	mask := file(t, "mask.toml", "[exact]\nstrategy = 'mask'")
	for _, format := range []string{"--format=jsonl.gz", "--format=parquet"} {
		masked := add("default 40 20 train\n", "dedup", "--config", mask, format, in)
		add("default 40 20 train\nplain 20 0 train\nsigned 20 20 train\n", "select", "--split-by=kind", masked)
		add("default 40 20 train validation\n", "export", format, "--no-shuffle", "--validation=20%", "--shard-size=1K", masked)
	}
	var said strings.Builder
	python.Stderr = &said
	python.Env = append(python.Env, "HF_HOME="+t.TempDir())
	if got, err := python.Output(); err != nil || string(got) != want {
		t.Errorf("got\n%swant\n%s%v\n%s", got, want, err, &said)
	}
}

func TestDuckDBReadsSpansThatPassedThroughAnotherJob(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("needs duckdb")
	}
	in := recordFolder(t, 3,
		func(int) map[string]any { return map[string]any{"text": "Plain.", "exact_spans": [][]int{}} },
		func(int) map[string]any { return map[string]any{"text": "Masked.", "exact_spans": [][]int{{0, 4}}} })
	for _, verb := range []string{"select --where=true", "export --no-shuffle --shard-size=4"} {
		output, _ := runJob(t, append(strings.Fields(verb), "--format=parquet", in)...)
		query := fmt.Sprintf("SELECT count(*), sum(exact_spans[1][2]) FROM '%s/data/**/*.parquet'", output)
		if got := testkit.Output("duckdb", "-csv", "-noheader", "-c", query); got != "6,12" {
			t.Errorf("%s: %s", verb, got)
		}
	}
}
