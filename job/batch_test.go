package job_test

import (
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/mdr"
	"github.com/refinedweb-go/refinedweb/minhash"
)

// drive runs a job task by task, as an outside scheduler does.
func drive(t *testing.T, j *job.Job) *job.Plan {
	t.Helper()
	plan, err := j.Plan(t.Context())
	must(t, err)
	for _, phase := range plan.Phases {
		for index := range phase.Tasks {
			must(t, j.RunTask(t.Context(), phase.Name, index))
		}
	}
	return plan
}

func tasksOf(plan *job.Plan, phase string) int {
	for _, p := range plan.Phases {
		if p.Name == phase {
			return p.Tasks
		}
	}
	return 0
}

// numbering is a stream stage that numbers the documents that it sees.
type numbering struct{}

func (numbering) Name() string { return "number" }

func (numbering) Process(_ *refinedweb.Run, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		var n int64
		for doc := range in {
			n++
			doc.Fields.SetInt("n", n)
			if !yield(doc) {
				return
			}
		}
	}
}

func TestBatchesStillGiveEachInputItsOwnFiles(t *testing.T) {
	in := shards(t, t.TempDir(), 1, 60, 4)
	write(t, filepath.Join(in, "30.jsonl"), "")
	j := newJob(t, in)
	j.Rejected = true
	plain := j.Stages
	j.Stages = append(j.Stages[:3:3], job.PerShard(numbering{}))
	if tasks := tasksOf(drive(t, j), "read"); tasks > 10 {
		t.Errorf("60 small files take %d tasks", tasks)
	}

	want := map[string][]string{} // by input
	for doc, err := range refinedweb.New(plain...).All(t.Context(), corpus.Read(in)) {
		must(t, err)
		want[doc.Origin.File] = append(want[doc.Origin.File], fmt.Sprint(len(want[doc.Origin.File])+1, doc.Text))
	}
	for _, file := range run(t, j).Files {
		var got []string
		for _, doc := range documents(t, filepath.Join(j.Output, "data", file.Shard)) {
			n, _ := doc.Fields.Get("n")
			got = append(got, n+doc.Text)
		}
		if fmt.Sprint(got) != fmt.Sprint(want[file.Input]) || file.DocsOut != int64(len(got)) {
			t.Errorf("%s has %d documents, counted as %d, and a pipeline gives %d", file.Shard, len(got), file.DocsOut, len(want[file.Input]))
		}
	}
	for folder, field := range map[string]string{"rejected": "rejected_origin", "evidence": "origin"} {
		docs := documents(t, filepath.Join(j.Output, folder))
		for _, doc := range docs {
			if !strings.HasPrefix(filepath.Base(doc.Fields.Text(field)), filepath.Base(doc.Origin.File)[:2]) {
				t.Errorf("%s holds a record of %s", doc.Origin.File, doc.Fields.Text(field))
			}
		}
		if len(docs) == 0 {
			t.Errorf("there is nothing in %s", folder)
		}
	}
}

func TestHugeInputIsSplitAndGivesTheSameBytes(t *testing.T) {
	dir := shards(t, t.TempDir(), 1, 1, 300)
	shards(t, filepath.Join(dir, "small"), 2, 2, 3)
	huge, _ := os.ReadFile(filepath.Join(dir, "00.jsonl"))
	write(t, filepath.Join(dir, "00.jsonl"), string(huge)+"{broken\n")
	for name, keep := range map[string]int{"filter": 1, "all": 3} {
		t.Run(name, func(t *testing.T) {
			whole, split := newJob(t, dir), newJob(t, dir)
			for _, j := range []*job.Job{whole, split} {
				j.Stages, j.Rejected, j.Format = j.Stages[:keep], true, corpus.JSONLGzip
			}
			run(t, whole)
			job.SetPieceTextBytes(t, int64(len(huge)/5))
			plan := drive(t, split)
			if tasksOf(plan, "read") < 5 || tasksOf(plan, "split") != 1 || tasksOf(plan, "join") != 1 {
				t.Errorf("the phases are %v", plan.Phases)
			}
			sameResults(t, split.Output, whole.Output)

			must(t, os.Remove(filepath.Join(split.Output, "data", "00.jsonl.gz")))
			split.Redo = keep > 1
			run(t, split)
			sameResults(t, split.Output, whole.Output)
		})
	}
}

func TestDumpPlansFewTasks(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Range", "bytes 0-0/1100000000")
		w.WriteHeader(http.StatusPartialContent)
		_, _ = w.Write([]byte{0x1f})
	}))
	defer server.Close()
	var paths []byte
	for i := range 90_000 {
		paths = fmt.Appendf(paths, "segments/%d/warc/%05d.warc.gz\n", i/900, i)
	}
	j := newJob(t, filepath.Join(t.TempDir(), "warc.paths"))
	write(t, j.Inputs[0], string(paths))
	j.Stages, j.Remote = []refinedweb.Stage{mdr.Default().Stage()}, remote.Default()
	j.Remote.BaseURL = server.URL
	plan, err := j.Plan(t.Context())
	must(t, err)
	tasks := 0
	for _, phase := range plan.Phases {
		tasks += phase.Tasks
	}
	if tasks > 5000 || tasksOf(plan, "read") < 400 || plan.InputBytes != 90_000*1_100_000_000 {
		t.Errorf("%d bytes take %d tasks, of which %d read", plan.InputBytes, tasks, tasksOf(plan, "read"))
	}
}

func TestTwoPassesOfOneStageAreBothGlobal(t *testing.T) {
	loose := minhash.Default()
	loose.Bands, loose.Rows, loose.Verify = 100, 2, 0
	j := newJob(t, shards(t, t.TempDir(), 1, 4, 30))
	j.Stages = []refinedweb.Stage{minhash.Default().Stage(), job.PerShard(struct{ refinedweb.Stage }{loose.Stage()})}
	report := run(t, j)
	text, _ := piped(t, refinedweb.New(j.Stages...), j.Inputs[0])
	if second := report.Stages[2]; written(t, j.Output) != text || second.Name != "minhash_2" || second.DocsOut == second.DocsIn {
		t.Errorf("a pipeline gives another output than\n%s", report)
	}
}

func TestScratchEstimateFollowsTheSizeOfDocuments(t *testing.T) {
	for name, words := range map[string]int{"short": 5, "long": 600} {
		var lines []byte
		for i := range 60_000 / words {
			lines = append(lines, `{"text":"`...)
			for word := range words {
				lines = fmt.Appendf(lines, "%x ", uint32(i*words+word)*2654435761>>12)
			}
			lines = append(lines, "\"}\n"...)
		}
		j := newJob(t, filepath.Join(t.TempDir(), "in.jsonl"))
		write(t, j.Inputs[0], string(lines))
		j.Stages = j.Stages[1:2]
		plan, err := j.Plan(t.Context())
		must(t, err)
		must(t, j.RunTask(t.Context(), "read", 0))
		var used int64
		must(t, filepath.Walk(filepath.Join(j.Output, "job", "scratch"), func(_ string, info os.FileInfo, err error) error {
			used += info.Size()
			return err
		}))
		if plan.Scratch < used/2 || plan.Scratch > 2*used {
			t.Errorf("%s texts: %d bytes were estimated, and %d used", name, plan.Scratch, used)
		}
	}
}

func TestPieceOfAnInputThatIsNotSplitIsNeverTakenForEmpty(t *testing.T) {
	dir := shards(t, t.TempDir(), 1, 1, 300)
	whole, split := newJob(t, dir), newJob(t, dir)
	whole.Stages, split.Stages = whole.Stages[:1], split.Stages[:1]
	run(t, whole)
	job.SetPieceTextBytes(t, 40<<10)
	_, err := split.Plan(t.Context())
	must(t, err)
	wantError(t, split.RunTask(t.Context(), "read", 1), "split:0 is not done")

	must(t, split.RunTask(t.Context(), "split", 0))
	write(t, filepath.Join(split.Output, "job", "done", "split", "000000"), "{garbled")
	_, err = split.Run(t.Context())
	wantError(t, err, "garbled", "run the job again")
	run(t, split)
	sameResults(t, split.Output, whole.Output)
}

// A head is a stream stage that stops reading after one document.
type head struct{}

func (head) Name() string { return "head" }

func (head) Process(_ *refinedweb.Run, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		in(func(doc refinedweb.Document) bool {
			yield(doc)
			return false
		})
	}
}

func TestStageMayStopEarlyBehindAWholeCorpusOne(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 1, 300))
	j.Stages = []refinedweb.Stage{minhash.DefaultCopies().Stage(), job.PerShard(head{})}
	if report := run(t, j); report.Written() != 1 || report.Stages[1].DocsIn != 300 {
		t.Errorf("got\n%s", report)
	}
}
