package export_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/export"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/sample"
	"github.com/refinedweb-go/refinedweb/tokenizer"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

// input writes n different texts that start with a label, and returns them in order.
func input(t *testing.T, label string, n int) (path string, texts []string) {
	var lines []byte
	for i := range n {
		text := fmt.Sprintf("%s %05d <|endoftext|>%s", label, i, strings.Repeat(" The café opens at nine.", i%7))
		line, _ := json.Marshal(map[string]any{"text": text, "id": i})
		lines = append(append(lines, line...), '\n')
		texts = append(texts, text)
	}
	return write(t, label+".jsonl", string(lines)), texts
}

func newJob(t *testing.T, c export.Config, inputs ...string) job.Job {
	return job.Job{Inputs: inputs, Output: filepath.Join(t.TempDir(), "out"), Stages: []refinedweb.Stage{c.Stage()}}
}

// run exports the inputs, and returns the output's folder and the stage's report.
func run(t *testing.T, c export.Config, inputs ...string) (string, *refinedweb.StageReport) {
	t.Helper()
	j := newJob(t, c, inputs...)
	report, err := j.Run(t.Context())
	must(t, err)
	return j.Output, report.Stages[len(report.Stages)-1]
}

// joined returns the files under data that match a pattern, end to end.
func joined(t *testing.T, output, pattern string) (all []byte) {
	paths, _ := filepath.Glob(filepath.Join(output, "data", pattern))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		all = append(all, data...)
	}
	return all
}

func idsOf(data []byte) []uint32 {
	ids := make([]uint32, len(data)/2)
	for i := range ids {
		ids[i] = uint32(binary.LittleEndian.Uint16(data[2*i:]))
	}
	return ids
}

// textsOf decodes a split of bare GPT-2 tokens.
func textsOf(t *testing.T, output, split string) (texts []string) {
	const endOfText = 50256
	for ids := idsOf(joined(t, output, split+"/*.bin")); len(ids) > 0; {
		end := slices.Index(ids, endOfText)
		texts = append(texts, tokenizer.GPT2().Decode(ids[:end]))
		ids = ids[end+1:]
	}
	return texts
}

func amountOf(texts []string, label string) (amount sample.Amount) {
	for _, text := range texts {
		if strings.HasPrefix(text, label) {
			amount.Documents++
			amount.Tokens += int64(tokenizer.GPT2().Count(text)) + 1
		}
	}
	return amount
}

func TestMixingByWeight(t *testing.T) {
	web, _ := input(t, "web", 2000)
	code, _ := input(t, "code", 200)
	for _, budget := range []int64{0, 60_000} {
		c := export.Default()
		c.Weights, c.MaxTokens, c.Validation, c.ShardTokens = []float64{3, 1}, budget, 0.1, 5000
		output, report := run(t, c, web, code)
		train, validation := textsOf(t, output, "train"), textsOf(t, output, "validation")
		for i, label := range []string{"web", "code"} {
			counts := sample.CountsOf(report, i)
			if counts.Train != amountOf(train, label) || counts.Validation != amountOf(validation, label) {
				t.Errorf("%s: the report has %+v, and the files %+v and %+v", label, counts, amountOf(train, label), amountOf(validation, label))
			}
		}
		total, scarce := sample.TotalOf(report).Train.Tokens, sample.CountsOf(report, 1)
		if share := float64(scarce.Train.Tokens) / float64(total); math.Abs(share-0.25) > 0.002 {
			t.Errorf("budget %d: code has %.4f of the tokens", budget, share)
		}
		if budget == 0 && scarce.Train != scarce.Available {
			t.Errorf("without a budget, the scarce input should occur once: %+v", scarce)
		}
		if budget > 0 && (total > budget || total < budget-120) {
			t.Errorf("a budget of %d gave %d tokens", budget, total)
		}
	}
}

func TestStartAndEndTokens(t *testing.T) {
	in := write(t, "in.jsonl", `{"text":"Hello"}`+"\n"+`{"text":" world"}`)
	for tokens, want := range map[[2]string][]uint32{
		{"", ""}:                  {15496, 50256, 995, 50256},
		{"<|endoftext|>", "none"}: {50256, 15496, 50256, 995},
		{"!", "\n"}:               {0, 15496, 198, 0, 995, 198},
	} {
		c := export.Default()
		c.NoShuffle, c.StartToken, c.EndToken = true, tokens[0], tokens[1]
		output, _ := run(t, c, in)
		if got := idsOf(joined(t, output, "train/*")); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", tokens, got, want)
		}
	}
}

func TestALargeVocabularyTakes32Bits(t *testing.T) {
	c := export.Default()
	c.Tokenizer = write(t, "tokenizer.json", `{"added_tokens":[{"content":"</s>","special":true}],"model":{"vocab":{"a":65536,"</s>":2},"merges":[]}}`)
	output, _ := run(t, c, write(t, "in.jsonl", `{"text":"a"}`))
	if got := fmt.Sprintf("%x", joined(t, output, "train/*")); got != "0000010002000000" {
		t.Errorf("got %s", got)
	}
}

func TestLossMask(t *testing.T) {
	in := write(t, "in.jsonl", `{"text":"Plain."}
{"text":"Café: own words. All rights reserved. More.","exact_spans":[[17,37]]}
{"text":"None.","exact_spans":[]}
{"text":"Null.","exact_spans":null}`)
	c := export.Default()
	c.Format, c.StartToken, c.ShardTokens = "nanotron", "<|endoftext|>", 8
	output, _ := run(t, c, in)
	ids, loss := idsOf(joined(t, output, "train/*.ds")), joined(t, output, "train/*.ds.loss")
	if len(loss) != len(ids) {
		t.Fatalf("%d tokens have a mask of %d", len(ids), len(loss))
	}
	var masked []uint32
	for i, id := range ids {
		if loss[i] == 0 {
			masked = append(masked, id)
		}
	}
	if got := tokenizer.GPT2().Decode(masked); got != " All rights reserved." {
		t.Errorf("%q is masked", got)
	}

	c.Format = "megatron"
	_, report := run(t, c, in)
	if advice := refinedweb.Describe(c.Stage()).Advice(report); !strings.Contains(strings.Join(advice, "\n"), "masked spans of 1 document") {
		t.Errorf("a format without a mask warns %q", advice)
	}
}

func TestRepeatingByFineWeb2sTable(t *testing.T) {
	var lines strings.Builder
	var want []string
	for _, row := range [][2]int{{1, 1}, {2, 2}, {3, 3}, {4, 3}, {5, 5}, {99, 5}, {100, 8}, {999, 8}, {1000, 1}} {
		fmt.Fprintf(&lines, `{"text":"%d","duplicate_count":%[1]d}`+"\n", row[0])
		want = append(want, slices.Repeat([]string{fmt.Sprint(row[0])}, row[1])...)
	}
	c := export.Default()
	c.NoShuffle, c.RepeatBy = true, "fineweb2"
	output, _ := run(t, c, write(t, "in.jsonl", lines.String()+`{"text":"uncounted"}`))
	if got := textsOf(t, output, "train"); !slices.Equal(got, append(want, "uncounted")) {
		t.Errorf("got %v", got)
	}
}

func TestTextFormatsKeepEveryField(t *testing.T) {
	in, want := input(t, "web", 300)
	for _, format := range []string{"jsonl", "jsonl.zst", "parquet"} {
		c := export.Default()
		c.Format, c.ShardBytes = format, 10_000
		output, _ := run(t, c, in)
		got, shards := make([]string, len(want)), map[string]bool{}
		for doc, err := range refinedweb.New().All(t.Context(), corpus.Read(output)) {
			must(t, err)
			var id int
			value, _ := doc.Fields.Get("id")
			must(t, json.Unmarshal([]byte(value), &id))
			got[id] += doc.Text
			shards[doc.Origin.File] = true
		}
		if !slices.Equal(got, want) || len(shards) != 4 {
			t.Errorf("%s: %d shards do not hold the input", format, len(shards))
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	in, _ := input(t, "web", 20)
	for want, change := range map[string]func(*export.Config, *string){
		`no format "npy"`:           func(c *export.Config, _ *string) { c.Format = "npy" },
		"no start or end token":     func(c *export.Config, _ *string) { c.Format, c.EndToken = "jsonl", "</s>" },
		`spelt "</s>"`:              func(c *export.Config, _ *string) { c.EndToken = "</s>" },
		"llm.c can be at most":      func(c *export.Config, _ *string) { c.Format, c.ShardBytes = "llmc", 2<<30 },
		"a share below 1":           func(c *export.Config, _ *string) { c.Validation = 5 },
		"a value for no document":   func(c *export.Config, _ *string) { c.RepeatBy = "duplicate_count" },
		"a whole number":            func(c *export.Config, _ *string) { c.RepeatBy = "id / 3" },
		"repeat it over 1000 times": func(c *export.Config, _ *string) { c.Weights, c.MaxTokens = []float64{1}, 1e9 },
		"crawled page":              func(_ *export.Config, in *string) { *in = "../examples/sample.warc" },
		"past the end of the text": func(c *export.Config, in *string) {
			c.Format, *in = "nanotron", write(t, "in.jsonl", `{"text":"a","exact_spans":[[0,2]]}`)
		},
	} {
		c, in := export.Default(), in
		change(&c, &in)
		j := newJob(t, c, in)
		if _, err := j.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSplitWeights(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("year=2024", 0o777))
	for args, want := range map[string]string{
		"web=0.8 code=20%":      "[web code] [0.8 0.2] <nil>",
		"year=2024":             "[year=2024] [] <nil>",
		"year=2024=3":           "[year=2024] [3] <nil>",
		"https://h.test/a?v=2":  "[https://h.test/a?v=2] [] <nil>",
		"https://h.test/?v=2=3": "[https://h.test/?v=2] [3] <nil>",
		"web=1 code":            "[] [] code has no weight: give one to every input, or to none",
	} {
		inputs, weights, err := export.SplitWeights(strings.Fields(args))
		if got := fmt.Sprint(inputs, weights, err); got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}
