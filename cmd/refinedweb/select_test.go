package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func urls(t *testing.T, output string) (found []string) {
	for _, doc := range documents(t, output, "data") {
		found = append(found, doc.URL)
	}
	return found
}

func TestSelectingByVerdictKeepsWhatFilterKeeps(t *testing.T) {
	raw, _ := runJob(t, "run", "--stages", "extract", sample)
	filtered, _ := runJob(t, "filter", raw)
	for _, format := range []string{"jsonl", "parquet"} {
		measured, _ := runJob(t, "filter", "--annotate", "--format", format, raw)
		selected, _ := runJob(t, "select", "--where", `verdict == "" && signals.too_few_words > 0`, measured)
		got, want := urls(t, selected), urls(t, filtered)
		if !slices.Equal(urls(t, measured), urls(t, raw)) || !slices.Equal(got, want) || len(want) == len(urls(t, raw)) {
			t.Errorf("%s: selected %v, want %v", format, got, want)
		}
		expect(t, 1, []string{"select", "-o", "-", "--where", "signals.words > 9", measured}, "no field signals.words", "too_few_words")
	}
}

func TestTopAndDeduplicationWorkWithinEachValue(t *testing.T) {
	var shards [2]strings.Builder
	for i := range 40 { // each source has the same ten texts, twice
		fmt.Fprintf(&shards[i/20], `{"text":"Text %d.","score":%d,"source":%q}`+"\n", i%10, i%10+100*(i/10%2), []string{"a", "../b"}[i/10%2])
	}
	inputs := []string{file(t, "1.jsonl", shards[0].String()), file(t, "2.jsonl", shards[1].String())}
	output, report := runJob(t, append([]string{"run", "--stages", "copies", "--split-by", "source", "--top", "20%", "--by", "score"}, inputs...)...)
	folders, err := os.ReadDir(filepath.Join(output, "data"))
	if err != nil || len(folders) != 2 || !slices.Equal(report.Groups(), []string{"../b", "a"}) {
		t.Fatal(folders, report.Groups(), err)
	}
	for i, folder := range folders {
		docs, funnel := documents(t, output, "data", folder.Name()), report.Group(report.Groups()[i]).Stages
		if len(docs) != 2 || docs[0].Text != "Text 8." || funnel[1].DocsIn != 20 || funnel[1].DocsOut != 10 {
			t.Errorf("%s has %v, after %+v", folder.Name(), docs, funnel[1])
		}
	}
	if !strings.Contains(content(t, output, "report.html"), "<td>../b") {
		t.Error("the page has no funnel for a value")
	}
	expect(t, 1, []string{"select", "-o", t.TempDir(), "--split-by", "sauce", inputs[0]}, `no document has a value in the field "sauce"`)
	typo := expect(t, 1, append([]string{"select", "-o", t.TempDir(), "--where", "scor > 1"}, inputs...), "source")
	if strings.Count(typo.stderr, "there is no field scor") != 1 {
		t.Errorf("a misspelt field does not stop the job at once:\n%s", typo.stderr)
	}
	expect(t, 2, []string{"select", "-o", t.TempDir(), inputs[0]}, "say what to select")
}

func TestAClassifierInTheConfigIsNeverSkipped(t *testing.T) {
	config := file(t, "c.toml", "[[classifier]]\nname = 'german'\nmodel = 'missing.ftz'\nkeep = ['de']\nthreshold = 0.5\n")
	run := func(args ...string) []string { return append(args, "-o", "-", "--config", config, sample) }
	for _, verb := range []string{"run", "filter", "select"} {
		expect(t, 2, run(verb), "german: open missing.ftz")
	}
	expect(t, 2, run("dedup"), "german of the config would not run")
	expect(t, 2, run("run", "--stages", "extract"), "german of the config would not run")
}

func TestSelectNamesItsMistakes(t *testing.T) {
	out := func() string { return filepath.Join(t.TempDir(), "out") }
	expect(t, 1, []string{"select", "-o", out(), "--where", "len(text) > 100", sample}, "extract stage must come first")

	// The scan fails while most of the input is still to be read.
	dated := file(t, "dated.jsonl", strings.Repeat(`{"text":"A line.","date":"today"}`+"\n", 50_000))
	expect(t, 1, []string{"select", "-o", out(), "--top", "10%", "--by", "date", dated}, `"today", and must be a number`)
}

func TestExportWarnsOfFailedVerdicts(t *testing.T) {
	measured := file(t, "measured.jsonl", `{"text":"One.","verdict":""}`+"\n"+`{"text":"Two.","verdict":"too_few_words"}`)
	expect(t, 0, []string{"export", "-o", filepath.Join(t.TempDir(), "out"), "--format", "tokens", measured}, "1 annotated document")
}
