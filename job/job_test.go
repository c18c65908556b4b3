package job_test

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/minhash"
	"github.com/refinedweb-go/refinedweb/urlfilter"
)

// piped returns what a plain pipeline writes.
func piped(t *testing.T, p *refinedweb.Pipeline, input string) (string, *refinedweb.Report) {
	var out strings.Builder
	report, err := p.Run(t.Context(), corpus.Read(input), corpus.NewWriter(&out, corpus.JSONL))
	must(t, err)
	return out.String(), report
}

func TestJobEqualsPipelineUnderAnyResources(t *testing.T) {
	in := shards(t, t.TempDir(), 1, 5, 60)
	small, large := newJob(t, in), newJob(t, in)
	small.Workers, small.Memory, small.Rejected = 1, 64<<10, true
	large.Workers, large.Memory, large.Rejected = 8, 8<<30, true
	report := run(t, small)
	run(t, large)
	sameResults(t, small.Output, large.Output)

	text, plain := piped(t, refinedweb.New(small.Stages...), in)
	if written(t, small.Output) != text || report.String() != plain.String() {
		t.Errorf("the job gives\n%s\nand the pipeline\n%s", report, plain)
	}
	_, rejected := piped(t, refinedweb.New(), filepath.Join(small.Output, "rejected"))
	if report.Stages[2].Rejected["near_duplicate"] == 0 || report.Stages[3].BytesOut >= report.Stages[3].BytesIn ||
		rejected.Written()+report.Written() != 300 {
		t.Errorf("%d rejected documents were saved, of\n%s", rejected.Written(), report)
	}
	var in2, out int64
	for _, file := range report.Files {
		in2, out = in2+file.DocsIn, out+file.DocsOut
	}
	if in2 != 300 || out != report.Written() {
		t.Errorf("the files sum to %d in and %d out", in2, out)
	}
}

func TestTasksCanBeDrivenFromOutside(t *testing.T) {
	in := shards(t, t.TempDir(), 1, 3, 30)
	whole, driven := newJob(t, in), newJob(t, in)
	run(t, whole)
	wantError(t, driven.RunTask(t.Context(), "read", 0), "no job has been planned")
	plan, err := driven.Plan(t.Context())
	must(t, err)
	wantError(t, driven.RunTask(t.Context(), "report", 0), "read:0 is not done")
	wantError(t, driven.RunTask(t.Context(), "read", 3), "no task 3")
	for _, phase := range plan.Phases {
		for _, index := range slices.Backward(phase.Pending) {
			must(t, driven.RunTask(t.Context(), phase.Name, index))
			must(t, driven.RunTask(t.Context(), phase.Name, index))
		}
	}
	sameResults(t, driven.Output, whole.Output)
}

func TestProtectedCorpusAndItsSavedIndexAgree(t *testing.T) {
	dir := shards(t, t.TempDir(), 1, 6, 40)
	old, fresh := filepath.Join(dir, "0[0-2].jsonl"), filepath.Join(dir, "0[3-5].jsonl")
	direct := newJob(t, fresh)
	direct.Against = []string{old}
	report := run(t, direct)
	p := refinedweb.Pipeline{Stages: direct.Stages, Protected: corpus.Read(old)}
	if text, _ := piped(t, &p, fresh); text != written(t, direct.Output) || report.Stages[2].Rejected["protected_near_duplicate"] == 0 {
		t.Errorf("a pipeline gives another output than\n%s", report)
	}

	index := newJob(t, filepath.Join(dir, "0[12].jsonl"))
	index.Stages, index.IndexOnly = index.Stages[1:], true
	run(t, index)
	both := newJob(t, filepath.Join(dir, "02.jsonl"))
	both.Against = []string{index.Output}
	_, err := both.Run(t.Context())
	wantError(t, err, "02.jsonl is both an input and protected")

	must(t, os.Remove(filepath.Join(dir, "01.jsonl")))
	indexed := newJob(t, fresh)
	indexed.Against = []string{index.Output, filepath.Join(dir, "00.jsonl")}
	if got := run(t, indexed); written(t, indexed.Output) != written(t, direct.Output) || got.Stages[3].Notes.Counts["protected_documents"] != 120 {
		t.Errorf("the index gives\n%s", got)
	}

	other, config := newJob(t, fresh), minhash.Default()
	config.Rows = 10
	other.Stages[1], other.Against = config.Stage(), indexed.Against
	_, err = other.Run(t.Context())
	wantError(t, err, "other settings", "20", "10")
}

func TestAfterDropsWhatAnyEarlierRunKept(t *testing.T) {
	var previous []string
	for i, urls := range [][]string{
		{"http://a.example/x", "http://dropped.example/"},
		{"HTTP://A.example/x", "http://a.example/X", "http://dropped.example/"},
		{"http://a.example/x", "http://a.example/X", "http://new.example/"},
	} {
		var lines string
		for _, url := range urls {
			lines += fmt.Sprintf(`{"url":%q,"text":"t"}`+"\n", url)
		}
		j := newJob(t, filepath.Join(t.TempDir(), "in.jsonl"))
		write(t, j.Inputs[0], lines)
		j.After = previous
		j.Stages = []refinedweb.Stage{refinedweb.Filter("f", func(doc refinedweb.Document) bool { return i > 0 || doc.Origin.Position == 1 })}
		if got, want := run(t, j).Written(), []int64{1, 2, 1}[i]; got != want {
			t.Errorf("run %d wrote %d documents, want %d", i, got, want)
		}
		previous = []string{j.Output}
		if text, _ := piped(t, refinedweb.New(urlfilter.After(j.Output)), j.Inputs[0]); i > 0 && text != "" {
			t.Errorf("after run %d, a pipeline still keeps %s", i, text)
		}
	}
}

func TestPartsShareOutEachDump(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"2023-50/a", "2023-50/b", "2023-50/c", "2024-10/a", "2024-10/b"} {
		write(t, filepath.Join(dir, "CC-MAIN-"+name+".jsonl"), `{"text":"t"}`)
	}
	for i, want := range []string{"2023-50/a 2023-50/c 2024-10/a ", "2023-50/b 2024-10/b "} {
		j := newJob(t, dir)
		j.Stages, j.Part = nil, job.Part{I: i + 1, N: 2}
		var got string
		for _, file := range run(t, j).Files {
			got += strings.NewReplacer("CC-MAIN-", "", ".jsonl", " ").Replace(file.Shard)
		}
		if got != want {
			t.Errorf("part %d has %s, want %s", i+1, got, want)
		}
	}
}

func TestShardsKeepTheirNamesAndNeverCollide(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a/x.jsonl", "b/x.json", "b/x.jsonl", "c.data"} {
		write(t, filepath.Join(dir, name), `{"text":"`+name+`"}`)
	}
	for format, want := range map[corpus.Format][]string{
		"":               {"a/x.jsonl", "b/x.json", "b/x.jsonl", "c.data.jsonl"},
		corpus.JSONLZstd: {"a/x.jsonl.zst", "b/x.jsonl.zst", "b/x-2.jsonl.zst", "c.data.jsonl.zst"},
	} {
		j := newJob(t, dir)
		j.Stages, j.Format = nil, format
		for i, file := range run(t, j).Files {
			text, _ := piped(t, refinedweb.New(), filepath.Join(j.Output, "data", file.Shard))
			if own, _ := piped(t, refinedweb.New(), file.Input); file.Shard != want[i] || text != own {
				t.Errorf("%s became %s, with %s", file.Input, file.Shard, text)
			}
		}
	}
}

type firstOnly struct{}

func (firstOnly) Name() string { return "first" }

func (firstOnly) Process(_ *refinedweb.Run, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		in(func(doc refinedweb.Document) bool { return doc.Origin.Position > 1 || yield(doc) })
	}
}

func TestStreamStagesMustBeMarkedPerShard(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 3, 5))
	for _, stage := range []refinedweb.Stage{firstOnly{}, struct{ refinedweb.Stage }{minhash.Default().Stage()}} {
		j.Stages = []refinedweb.Stage{stage}
		_, err := j.Run(t.Context())
		wantError(t, err, stage.Name(), "job.PerShard")
	}
	j.Stages = []refinedweb.Stage{job.PerShard(refinedweb.Chain(firstOnly{}, minhash.Default().Stage()))}
	if report := run(t, j); report.Written() != 3 || len(report.Stages) != 3 {
		t.Errorf("got\n%s", report)
	}
}
