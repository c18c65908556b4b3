package main

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func TestEveryStageRemovesSomethingFromTheSample(t *testing.T) {
	for _, engine := range []string{"trafilatura", "fast"} {
		output, report := runJob(t, "run", "--extractor", engine, "--rejected", sample)
		if got := stageNames(report); got != "read url extract language repetition quality lines minhash exact" {
			t.Fatalf("stages: %s", got)
		}
		for _, stage := range report.Stages {
			if rejected := documents(t, output, "rejected", stage.Name); int64(len(rejected)) != stage.DocsIn-stage.DocsOut {
				t.Errorf("%s saved %d rejected documents, of\n%s", stage.Name, len(rejected), report)
			}
		}
		expect(t, 0, []string{"run", "-o", output, "--rejected", "--config", filepath.Join(output, "config.toml"), sample}, "finished already")
		docs := documents(t, output, "data", "sample.jsonl.gz")
		if len(docs) != 3 || docs[0].Fields.Text("language") != "en" || docs[0].Fields.Text("date") == "" {
			t.Fatalf("%s kept %v", engine, docs)
		}
		for _, gone := range []string{"https://", "12 likes", "volunteers", "Contact"} {
			if strings.Contains(docs[2].Text, gone) {
				t.Errorf("%s left %q in %q", engine, gone, docs[2].Text)
			}
		}
	}
}

func TestFlagsOverrideVerbConfigAndPreset(t *testing.T) {
	text := file(t, "in.jsonl", `{"text":"Hello there"}`)
	config := file(t, "c.toml", "\ufeffstages = ['quality']\r\n[minhash]\r\nrows = 3\r\nkeep = 'longest'\r\n")
	for want, args := range map[string][]string{
		"read url extract language":                     {"run", "--preset", "raw"},
		"read extract language c4 paragraphs sentences": {"run", "--preset", "c4"},
		"read quality":                                  {"run", "--preset", "raw", "--config", config},
		"read repetition quality lines":                 {"filter", "--config", config},
		"read minhash exact":                            {"dedup"},
		"read pii tokens":                               {"dedup", "--stages", "tokens,pii"},
		"read":                                          {"run", "--stages", "none"},
	} {
		if _, report := runJob(t, append(args, text)...); stageNames(report) != want {
			t.Errorf("%v ran %s", args, stageNames(report))
		}
	}
	args := []string{"--preset", "fineweb", "--config", config, "--keep", "random"}
	printed := expect(t, 0, append([]string{"config"}, args...), "bands = 14", "rows = 3", "keep = 'random'").stdout
	output, _ := runJob(t, append([]string{"run", text}, args...)...)
	if content(t, output, "config.toml") != printed {
		t.Error("the saved config differs from the printed one")
	}
	expect(t, 0, []string{"run", "-o", output, "--config", filepath.Join(output, "config.toml"), text}, "finished already")
}

func TestRefusalsNameTheirCause(t *testing.T) {
	text := file(t, "in.jsonl", `{"text":"Hello there"}`)
	for _, c := range []struct {
		status int
		phrase string
		args   []string
	}{
		{2, "unknown command", []string{"rum", text}},
		{2, "unknown flag", []string{"run", "--nonsense", text}},
		{2, "at least one input", []string{"run"}},
		{2, `no stage "minhush"`, []string{"run", "--stages", "minhush", text}},
		{2, "would block nothing", []string{"run", "--preset", "c4", "--blocklist", text, text}},
		{2, `"enn"`, []string{"filter", "--lang", "de, enn", text}},
		{1, "must be text", []string{"run", "--against", sample, text}},
		{1, `"text" is null`, []string{"run", file(t, "null.jsonl", `{"text":null}`)}},
		{2, "no preset", []string{"run", "--preset", "pile", text}},
		{2, "drop-any", []string{"run", "--exact", "snip", text}},
		{2, "256MiB", []string{"run", "--memory", "256", text}},
		{2, "from 1 to N", []string{"run", "--part", "0/3", text}},
		{2, "need --slurm", []string{"run", "--detach", text}},
		{2, "line 2: there is no setting quality.min_word", []string{"run", "--config", file(t, "c.toml", "[quality]\nmin_word = 3"), text}},
		{2, "min_words", []string{"run", "--config", file(t, "c.toml", "[quality]\nmin_words = -3"), text}},
		{2, "min_words", []string{"run", "--config", file(t, "c.toml", "[quality]\nmin_words = 'few'"), text}},
		{2, "nearest", []string{"run", "--lang", "enn", text}},
		{1, "matches no data", []string{"run", filepath.Join(t.TempDir(), "*.gz")}},
		{1, "--text-field", []string{"run", file(t, "in.jsonl", `{"body":"Hello"}`)}},
		{1, "array", []string{"run", file(t, "in.json", `[{"text":"Hello"}]`)}},
		{1, "CSV", []string{"run", file(t, "in.csv", "text,url\nHello,there\n")}},
		{1, "extract stage", []string{"dedup", sample}},
		{1, "extract stage", []string{"filter", sample}},
		{1, "both an input and protected", []string{"dedup", "--against", text, text}},
	} {
		output := filepath.Join(t.TempDir(), "out")
		expect(t, c.status, append(c.args, "-o", output), c.phrase)
		if shards, _ := os.ReadDir(filepath.Join(output, "data")); len(shards) > 0 {
			t.Errorf("%v left a shard", c.args)
		}
	}
}

func TestDamagedInputGetsNoShard(t *testing.T) {
	whole := content(t, sample)
	var zipped strings.Builder
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(whole))
	must(t, w.Close())
	for name, text := range map[string]string{"body.warc": whole[:len(whole)/2], "trailer.warc.gz": zipped.String()[:zipped.Len()-3]} {
		output := filepath.Join(t.TempDir(), "out")
		args := []string{"run", "--stages", "extract", "-o", output, file(t, name, text), file(t, "good.warc", whole)}
		expect(t, 1, args, name, "byte", "--skip-damaged")
		if shards, _ := filepath.Glob(filepath.Join(output, "data", "*", "*")); len(shards) != 1 || filepath.Base(shards[0]) != "good.jsonl.gz" {
			t.Errorf("shards: %v", shards)
		}
		expect(t, 0, append(args, "--skip-damaged"), "Damaged: ", name)
	}
}

func TestBrokenLineIsSavedAndTheRestStreamThrough(t *testing.T) {
	lines := strings.Repeat(`{"id":12345678901234567890,"content":"é","x":NaN}`+"\n", 500)
	broken := lines + "{oops\n" + lines
	r := execute(t, "\ufeff"+strings.ReplaceAll(broken, "\n", "\r\n"), "run", "--stages", "none", "-o", "-", "-")
	if r.status != 0 || r.stdout != lines+lines || !strings.Contains(r.stderr, "-:501") {
		t.Errorf("status %d, %d bytes: %s", r.status, len(r.stdout), r.stderr)
	}
	output, report := runJob(t, "run", "--stages", "none", file(t, "in.jsonl", broken))
	saved := documents(t, output, "rejected")
	if report.Written() != 1000 || len(saved) != 1 || saved[0].Text != "{oops" || !strings.HasSuffix(saved[0].Fields.Text("rejected_origin"), "in.jsonl:501") {
		t.Errorf("saved %v of\n%s", saved, report)
	}
}

func TestOtherLanguagesGetTheirOwnRules(t *testing.T) {
	pages, _ := runJob(t, "run", "--stages", "extract,language", "--lang", "de", sample)
	german := file(t, "de.jsonl", fmt.Sprintf(`{"text":%q}`, documents(t, pages)[0].Text))
	for lang, want := range map[string]int64{"en": 0, "de": 1, "de,fr": 1} {
		if _, report := runJob(t, "filter", "--lang", lang, german); report.Written() != want {
			t.Errorf("--lang %s:\n%s", lang, report)
		}
	}
	expect(t, 0, []string{"filter", "--lang", "any", "-o", "-", german}, "only the rules that hold for any")
}

func TestEmptyParquetShardHasItsNeighboursColumns(t *testing.T) {
	lines := `{"text":"Hello there","n":1}`
	dir := filepath.Dir(file(t, "a.jsonl", lines))
	must(t, os.WriteFile(filepath.Join(dir, "b.jsonl"), []byte(lines), 0o666))
	output, report := runJob(t, "run", "--stages", "minhash,tokens", "--format", "parquet", dir)
	if report.Files[1].DocsOut != 0 || !strings.Contains(content(t, output, "data", "b.parquet"), "token_count") {
		t.Errorf("the empty shard lacks the column: %+v", report.Files)
	}
}

func TestExplain(t *testing.T) {
	expect(t, 0, []string{"explain", sample, "--url", "https://shop.example/walking-boots"},
		"| These boots", "removed: uppercase", "removed: pattern", "at most 0.05", "Dropped by lines: flagged_words.")
	expect(t, 0, []string{"explain", sample, "--line", "8"}, "  de ", "Dropped by language", "quality: passes")
	expect(t, 0, []string{"explain", sample, "--json"}, `"rule":"top_2_gram"`)
	expect(t, 1, []string{"explain", sample, "--url", "https://almanac.example/gone"}, "dropped on reading")
	r := expect(t, 0, []string{"explain", file(t, "a.txt", "These few words are \x1b[2Jall that there is.")}, "Dropped by quality", "at least 50")
	if strings.Contains(r.stdout, "\x1b") {
		t.Error("an escape sequence reached the terminal")
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	expect(t, 0, []string{"--version"}, "refinedweb version")
	expect(t, 0, []string{"dedup", "--help"}, "Examples:", "--against")
	expect(t, 0, []string{"completion", "bash"}, "__start_refinedweb")
	expect(t, 0, []string{"__complete", "run", "--exact", ""}, "drop-partial")
}

func TestSameTextsInTwoLayoutsDeduplicateToTheFirst(t *testing.T) {
	c4, copies := testkit.Data(t, "shards/c4.json.gz"), testkit.Data(t, "shards/redpajama-c4-rp1.jsonl.zst")
	alone, _ := runJob(t, "dedup", c4)
	both, report := runJob(t, "dedup", c4, copies)
	if content(t, both, "data", "c4.json.gz") != content(t, alone, "data", "c4.json.gz") || report.Files[0].DocsOut < 990 {
		t.Errorf("the first shard differs from what it gives alone:\n%s", report)
	}
	if left := documents(t, both, "data", "redpajama-c4-rp1.jsonl.zst"); len(left) > 0 {
		t.Errorf("%d documents are left of the second", len(left))
	}
}

func TestAProtectedTextThatIsTooShortGetsANote(t *testing.T) {
	const question = "Which river runs through the old town, and which bridge crosses it?"
	args := []string{
		"dedup", "--exact", "drop-any", "--against", file(t, "test.jsonl", fmt.Sprintf(`{"question":%q}`, question)),
		"--against-text-field", "question", file(t, "in.jsonl", fmt.Sprintf(`{"text":"Our quiz. %s Send in a card."}`, question)),
	}
	expect(t, 0, append(args, "-o", "-"), "1 protected text shorter", "decontaminate", "Our quiz")
	if _, report := runJob(t, append(args, "--min-tokens", "10")...); report.Written() != 0 {
		t.Errorf("the page stayed:\n%s", report)
	}
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, sample) }))
	defer server.Close()
	url := strings.Replace(server.URL, "//", "//bob:SECRET@", 1) + "/a.warc?signature=SECRET"
	output, _ := runJob(t, "run", url)
	said := content(t, output, "report.json") + content(t, output, "job", "manifest.json") + content(t, output, "report.html") +
		expect(t, 1, []string{"explain", url, "--line", "99"}).stderr + expect(t, 2, []string{"explain", "--blocklist", url, sample}).stderr
	if strings.Contains(said, "SECRET") || !strings.Contains(said, "/a.warc: it holds no such document") {
		t.Error("a credential was shown or stored")
	}
}

func TestAnnotationsSayWhatARealRunDoes(t *testing.T) {
	pages, _ := runJob(t, "run", "--stages", "extract", sample)
	actual, _ := runJob(t, "dedup", pages)
	annotated, report := runJob(t, "dedup", "--annotate", pages)
	var kept, marked []string
	for _, doc := range documents(t, actual) {
		kept = append(kept, doc.URL)
	}
	for _, doc := range documents(t, annotated) {
		if duplicate, _ := doc.Fields.Get("minhash_duplicate"); duplicate == "false" && doc.Fields.Text("exact_verdict") != "drop" {
			marked = append(marked, doc.URL)
		}
	}
	if !slices.Equal(kept, marked) || report.Written() != report.Stages[0].DocsIn || len(kept) == int(report.Written()) {
		t.Errorf("a real run keeps %v, and the fields %v", kept, marked)
	}
}

func TestFileThatTheServerLacksCountsAsDamaged(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(sample))))
	defer server.Close()
	args := []string{"run", "-o", filepath.Join(t.TempDir(), "out"), "--base-url", server.URL, file(t, "warc.paths", "gone.warc\nsample.warc\n")}
	expect(t, 1, args, "gone.warc", "404")
	expect(t, 0, append(args, "--skip-damaged"), "Damaged: ", "gone.warc", "near_duplicate 1")
}

func TestRemoteParquetGivesWhatTheLocalFileGives(t *testing.T) {
	pages, _ := runJob(t, "run", "--stages", "extract", "--format", "parquet", sample)
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(pages, "data"))))
	defer server.Close()
	local, _ := runJob(t, "dedup", pages)
	remote, report := runJob(t, "dedup", server.URL+"/sample.parquet")
	if report.Written() == 0 || content(t, remote, "data", "sample.parquet") != content(t, local, "data", "sample.parquet") {
		t.Errorf("the shards differ:\n%s", report)
	}
}

func TestSpansHoldAfterAddressesAreMasked(t *testing.T) {
	var passage string
	for i := range 60 {
		passage += fmt.Sprintf(" word%d", i*i)
	}
	lines := `{"text":"Ask somebody.with.a.long.name@mill.test first` + passage + `"}` + "\n" + `{"text":"Here is another text that ends alike` + passage + `"}`
	output, _ := runJob(t, "run", "--stages", "exact,pii", "--exact", "mask", file(t, "in.jsonl", lines))
	doc := documents(t, output)[0]
	want := fmt.Sprintf("[[%d,%d]]", len(doc.Text)-len(passage)+1, len(doc.Text))
	if got, _ := doc.Fields.Get("exact_byte_spans"); got != want || strings.Contains(doc.Text, "mill.test") {
		t.Errorf("the spans are %s, want %s, in %q", got, want, doc.Text)
	}
}
