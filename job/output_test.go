package job_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/linefix"
	"github.com/refinedweb-go/refinedweb/minhash"
)

// awkward are values that a path, a glob, YAML or Markdown could take for more than text.
var awkward = []string{
	"en", "EN", "eng_Latn", "", "_none", "..", ".", "../../up", "a/b", `a\b`, "default", "true", "a b: #c", "[x]*", "%41", "A", "日本語", "\x00\n",
	"__pycache__", "license", strings.Repeat("long", 100), strings.Repeat("long", 100) + "er",
}

// grouped writes two files that each have a document for every value.
func grouped(t *testing.T, values []string) string {
	dir := t.TempDir()
	for _, name := range []string{"a", "b"} {
		var lines []byte
		for _, value := range values {
			line, _ := json.Marshal(map[string]string{"text": "from " + name, "group": value})
			lines = append(append(lines, line...), '\n')
		}
		write(t, filepath.Join(dir, name+".jsonl"), string(lines))
	}
	return dir
}

func TestSplitGivesEachValueAFolderOfItsOwn(t *testing.T) {
	values := awkward
	for i := 0; i < 1100 && !testing.Short(); i++ { // more than have a section each
		values = append(values[:len(values):len(values)], fmt.Sprint(i))
	}
	j := newJob(t, filepath.Join(grouped(t, values), "a.jsonl"))
	j.Stages, j.SplitBy = []refinedweb.Stage{minhash.DefaultCopies().Stage()}, "group"
	report := run(t, j)
	folders := map[string]bool{}
	for _, doc := range documents(t, j.Output) {
		folder := filepath.Dir(doc.Origin.File)
		if filepath.Dir(folder) != filepath.Join(j.Output, "data") || folders[folder] {
			t.Errorf("the value %q is in %s", doc.Fields.Text("group"), doc.Origin.File)
		}
		folders[folder] = true
	}
	if len(folders) != len(values) || len(report.Shards) != len(values) || !folders[filepath.Join(j.Output, "data", "eng_Latn")] {
		t.Errorf("%d values gave %d folders and %d shards", len(values), len(folders), len(report.Shards))
	}
}

func TestEveryOutputLoadsAsADataset(t *testing.T) {
	if testing.Short() {
		t.Skip("starting Python takes seconds")
	}
	python := testkit.Python(t, []string{"datasets"}, "-c", `
import sys, datasets
for line in sys.stdin:
    folder, _, subset = line.rstrip("\n").partition("\t")
    print(*(f"{name}:{len(rows)}" for name, rows in datasets.load_dataset(folder, subset or None).items()))`)
	var asked, want strings.Builder
	ask := func(output, subset string, rows int64) {
		fmt.Fprintf(&asked, "%s\t%s\n", output, subset)
		fmt.Fprintf(&want, "train:%d\n", rows)
	}
	in := shards(t, t.TempDir(), 1, 3, 20)
	shards(t, filepath.Join(in, "test [1]*"), 2, 1, 5)
	write(t, filepath.Join(in, "0.jsonl"), "")
	for _, format := range []corpus.Format{corpus.JSONL, corpus.JSONLGzip, corpus.Parquet} {
		j := newJob(t, in)
		j.Format, j.Rejected = format, true
		ask(j.Output, "", run(t, j).Written())
	}
	split := newJob(t, grouped(t, awkward))
	split.Stages, split.SplitBy = nil, "group"
	ask(split.Output, "", run(t, split).Written())
	ask(split.Output, "eng_Latn", 2)
	ask(split.Output, "true", 2)

	python.Stdin = strings.NewReader(asked.String())
	var said strings.Builder
	python.Stderr = &said
	if got, err := python.Output(); err != nil || string(got) != want.String() {
		t.Errorf("got\n%swant\n%s%v\n%s", got, &want, err, &said)
	}
}

func TestCardNamesNothingOutsideTheFolder(t *testing.T) {
	s := newServer(t, 2)
	j := s.job(t)
	j.Remote.BaseURL = strings.Replace(s.URL, "://", "://user:secret@", 1)
	j.Stages = append(j.Stages, refinedweb.Filter("<b>[a](b)|\n# c", func(refinedweb.Document) bool { return true }))
	j.About = job.About{Config: "model = '/home/me/model'", Used: map[string]string{"Model": "/home/me/model"}}
	run(t, j)
	card, err := os.ReadFile(filepath.Join(j.Output, "README.md"))
	must(t, err)
	for _, unwanted := range []string{"secret", "127.0.0.1", "/home/me", os.TempDir(), "<b>", "[a](b)", "\n# c"} {
		if strings.Contains(string(card), unwanted) {
			t.Errorf("the card holds %q:\n%s", unwanted, card)
		}
	}
}

func TestAddressesAreMaskedWhereverTextIsQuoted(t *testing.T) {
	var lines []byte
	for _, length := range []int{185, 190, 195, 585, 590, 595} { // around the ends of excerpts
		text := strings.Repeat(fmt.Sprint(length, " word "), 100)[:length] + " private.person@mail.test.org " + strings.Repeat("and more ", 50)
		line := fmt.Appendf(nil, `{"text":%q}`+"\n", text)
		lines = append(append(lines, line...), line...)
	}
	j := newJob(t, filepath.Join(t.TempDir(), "in.jsonl"))
	write(t, j.Inputs[0], string(lines))
	j.Stages = []refinedweb.Stage{minhash.DefaultCopies().Stage(), linefix.DefaultPII().Stage(), j.Stages[2]}
	run(t, j)
	quoted := fmt.Sprint(documents(t, filepath.Join(j.Output, "evidence")))
	for _, name := range []string{"report.json", "report.html", "job/done/read/000000", "job/done/copies-apply/000000"} {
		text, err := os.ReadFile(filepath.Join(j.Output, name))
		must(t, err)
		quoted += string(text)
	}
	if at := strings.Index(quoted, " priv"); at >= 0 {
		t.Errorf("it quotes %q", quoted[at:at+30])
	}
}

func TestEmptyProtectedCorpusIsRefused(t *testing.T) {
	dir := shards(t, t.TempDir(), 1, 2, 5)
	for _, text := range []string{"", "\n\n"} {
		j := newJob(t, filepath.Join(dir, "00.jsonl"))
		j.Against = []string{filepath.Join(dir, "01.jsonl"), filepath.Join(t.TempDir(), "tests.jsonl")}
		write(t, j.Against[1], text)
		_, err := j.Run(t.Context())
		wantError(t, err, "no documents in", "tests.jsonl")
	}
}

func TestSlurmArgumentsThatCannotWorkAreRefused(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 1, 5))
	for arg, advice := range map[string]string{
		"--clusters=other": "login node", "-Mother": "login node", "--cluster=other": "login node",
		"--array=0-99%20": "--max-tasks", "-a0-9": "--max-tasks", "--job-name=mine": "--comment",
	} {
		j.Slurm = &job.Slurm{Command: []string{"false"}, Args: []string{"--qos=low", "--cluster-constraint=a", "--ntasks-per-core=1", arg}}
		_, err := j.Run(t.Context())
		wantError(t, err, arg, advice)
	}
}

func TestValuesThatDifferInCaseTakeNoOtherInputsShard(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.jsonl"), `{"text":"one","kind":"News"}`+"\n"+`{"text":"two","kind":"news"}`)
	write(t, filepath.Join(dir, "a-2.jsonl"), `{"text":"three","kind":"news"}`)
	j := newJob(t, dir)
	j.Stages, j.SplitBy = nil, "kind"
	run(t, j)
	if docs := documents(t, filepath.Join(j.Output, "data")); len(docs) != 3 {
		t.Errorf("the shards hold %d of 3 documents", len(docs))
	}
}
