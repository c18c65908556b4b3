package job_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/export"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/minhash"
)

func TestNothingOfOthersIsOverwritten(t *testing.T) {
	root := t.TempDir()
	in := shards(t, filepath.Join(root, "in"), 1, 2, 5)
	write(t, filepath.Join(root, "theirs", "job", "notes.txt"), "mine")
	must(t, os.Symlink(in, filepath.Join(root, "link")))
	must(t, os.Mkdir(filepath.Join(root, "linked"), 0o777))
	must(t, os.Symlink(in, filepath.Join(root, "linked", "data")))
	before := testkit.Snapshot(t, root)
	for output, want := range map[string]string{
		"in": "is or holds the input", "in/00.jsonl": "is or holds the input", ".": "is or holds the input",
		"link": "is or holds the input", "linked": "holds other files", "theirs": "notes.txt", "theirs/job/notes.txt": "is a file",
	} {
		j := newJob(t, in)
		j.Output = filepath.Join(root, output)
		_, err := j.Run(t.Context())
		wantError(t, err, want)
	}
	_, err := newJob(t, in, filepath.Join(root, "link")).Run(t.Context())
	wantError(t, err, "the same file")
	if after := testkit.Snapshot(t, root); after != before {
		t.Errorf("files changed from\n%s\nto\n%s", before, after)
	}
}

func TestFinishedJobChangesNothingEvenInsideItsInput(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 2, 20))
	j.Output = filepath.Join(j.Inputs[0], "out")
	_, err := j.Plan(t.Context())
	must(t, err)
	first := run(t, j)
	before := testkit.Snapshot(t, j.Inputs[0])
	if again := run(t, j); again.String() != first.String() || testkit.Snapshot(t, j.Inputs[0]) != before {
		t.Error("the second run changed something")
	}
}

func TestSecondRunAtOnceIsRefused(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 2, 5))
	second := *j
	var err error
	try := sync.OnceFunc(func() { _, err = second.Run(t.Context()) })
	j.Stages = stages(func(refinedweb.Document) { try() })
	run(t, j)
	wantError(t, err, "another run is using")
}

func TestChangesThatAlterTheOutputAreRefused(t *testing.T) {
	in := shards(t, t.TempDir(), 1, 2, 5)
	j := newJob(t, in)
	run(t, j)
	refused := func(changed func(), undo func(), want ...string) {
		t.Helper()
		changed()
		_, err := j.Run(t.Context())
		wantError(t, err, want...)
		undo()
		run(t, j)
	}
	usual, config := j.Stages[1], minhash.Default()
	config.Bands = 14
	refused(func() { j.Stages[1] = config.Stage() }, func() { j.Stages[1] = usual }, "stage minhash", "bands was 450 and is now 14")
	refused(func() { j.Format = corpus.JSONLZstd }, func() { j.Format = "" }, "format")
	extra, first := filepath.Join(in, "99.jsonl"), filepath.Join(in, "00.jsonl")
	refused(func() { write(t, extra, "") }, func() { must(t, os.Remove(extra)) }, "99.jsonl is new")
	text, _ := os.ReadFile(first)
	refused(func() {
		write(t, first, strings.Replace(string(text), "host", "HOST", 1))
		must(t, os.Chtimes(first, time.Time{}, time.Unix(1, 0)))
	}, func() { write(t, first, string(text)) }, "00.jsonl has changed")
	j.Workers, j.Memory, j.SkipDamaged = 3, 1<<20, true
	run(t, j)
}

func TestDamagedFileFailsAloneAndCanBeReplacedOrSkipped(t *testing.T) {
	in := shards(t, t.TempDir(), 1, 3, 20)
	bad := filepath.Join(in, "00.jsonl")
	whole, _ := os.ReadFile(bad)
	var read atomic.Int64
	replaced, skipped, unbroken := newJob(t, in), newJob(t, in), newJob(t, in)
	replaced.Stages = stages(func(refinedweb.Document) { read.Add(1) })
	write(t, bad, string(whole)+strings.Repeat("{broken\n", 11))

	_, err := replaced.Run(t.Context())
	wantError(t, err, "damaged", "00.jsonl", "line 21")
	if written(t, replaced.Output) != "" {
		t.Error("there are shards already")
	}
	skipped.SkipDamaged = true
	if report := run(t, skipped); len(report.Damaged) != 1 || report.Stages[0].DocsOut != 60 {
		t.Errorf("salvaged: %v\n%s", report.Damaged, report)
	}
	if text, _ := piped(t, refinedweb.New(), filepath.Join(skipped.Output, "rejected", "read")); strings.Count(text, "{broken") != 11 {
		t.Errorf("saved as bad records: %s", text)
	}

	write(t, bad, string(whole))
	read.Store(0)
	run(t, replaced)
	run(t, unbroken)
	sameResults(t, replaced.Output, unbroken.Output)
	if read.Load() != 20 {
		t.Errorf("the second run read %d documents, and only the 20 of one file were left", read.Load())
	}
}

// Before each phase in turn, each kind of scratch file that is there is spoiled.
func TestSpoiledScratchFilesAreRemade(t *testing.T) {
	in := shards(t, t.TempDir(), 1, 2, 25)
	unbroken := newJob(t, in)
	plan, err := unbroken.Plan(t.Context())
	must(t, err)
	run(t, unbroken)
	spoilers := []func(path string, data []byte) error{
		func(path string, _ []byte) error { return os.Remove(path) },
		func(path string, data []byte) error { return os.Truncate(path, int64(len(data)/2)) },
		func(path string, data []byte) error {
			data[len(data)/4] ^= 1
			return os.WriteFile(path, data, 0o666)
		},
	}
	failures := 0
	for at := 1; at < len(plan.Phases); at++ {
		for victim := 0; ; victim++ {
			j := newJob(t, in)
			_, err := j.Plan(t.Context())
			must(t, err)
			drive := func(from, to int) error {
				for _, phase := range plan.Phases[from:to] {
					for index := range phase.Tasks {
						if err := j.RunTask(t.Context(), phase.Name, index); err != nil {
							return err
						}
					}
				}
				return nil
			}
			must(t, drive(0, at))
			shallow, _ := filepath.Glob(filepath.Join(j.Output, "job/scratch/*/000000"))
			deep, _ := filepath.Glob(filepath.Join(j.Output, "job/scratch/*/*/000000"))
			files := append(shallow, deep...)
			if victim == len(files) {
				break
			}
			data, _ := os.ReadFile(files[victim])
			must(t, spoilers[(at+victim)%len(spoilers)](files[victim], data))
			if err := drive(at, len(plan.Phases)); err != nil { // unless no task needs it any more
				failures++
				wantError(t, err, strings.TrimPrefix(files[victim], j.Output))
			}
			plan, err := j.Plan(t.Context())
			must(t, err)
			j.Redo = plan.Missing != nil
			if at == 1 && j.Redo {
				t.Errorf("%s depends on one input, and is not remade unasked: %v", files[victim], plan.Missing)
			}
			run(t, j)
			sameResults(t, j.Output, unbroken.Output)
		}
	}
	if failures < len(plan.Phases) {
		t.Errorf("only %d spoiled files were noticed", failures)
	}
}

func TestInputChangedBetweenPhases(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 1, 20))
	plan, err := j.Plan(t.Context())
	must(t, err)
	must(t, j.RunTask(t.Context(), "read", 0))
	path := filepath.Join(j.Inputs[0], "00.jsonl")
	text, _ := os.ReadFile(path)
	write(t, path, string(text)+"\n")
	for i := 1; err == nil && i < len(plan.Phases); i++ {
		err = j.RunTask(t.Context(), plan.Phases[i].Name, 0)
	}
	wantError(t, err, "00.jsonl has changed")
	write(t, path, string(text))
	run(t, j)
}

func TestReopenedTaskStillPinsItsInput(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 3, 20))
	run(t, j)
	must(t, os.Remove(filepath.Join(j.Output, "data", "02.jsonl")))
	j.Redo = true
	_, err := j.Plan(t.Context())
	must(t, err)
	write(t, filepath.Join(j.Inputs[0], "00.jsonl"), `{"text":"other"}`)
	_, err = j.Run(t.Context())
	wantError(t, err, "00.jsonl has changed")
}

func TestAnythingMayChangeUntilATaskHasFinished(t *testing.T) {
	j := newJob(t, filepath.Join(t.TempDir(), "in.jsonl"))
	write(t, j.Inputs[0], `{"body":"Hello"}`)
	_, err := j.Run(t.Context())
	wantError(t, err, "body")
	j.Read = corpus.Default()
	j.Read.TextField = "body"
	if report := run(t, j); report.Stages[0].DocsOut != 1 {
		t.Errorf("got\n%s", report)
	}
}

func TestChangedShardIsRefusedAndMadeAgainOnRequest(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 3, 20))
	run(t, j)
	want := results(t, j.Output)
	shard := filepath.Join(j.Output, "data", "01.jsonl")
	must(t, os.Truncate(shard, 100))
	_, err := j.Run(t.Context())
	wantError(t, err, "01.jsonl has 100 bytes")
	must(t, os.Remove(shard))
	j.Redo = true
	run(t, j)
	if got := results(t, j.Output); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Error("the output differs")
	}
}

func TestExportDoesNotResumeWithAFileUnderAnotherWeight(t *testing.T) {
	dir := shards(t, t.TempDir(), 1, 3, 5)
	config := export.Default()
	config.Weights = []float64{1, 9}
	j := newJob(t, filepath.Join(dir, "00.jsonl"), filepath.Join(dir, "0[12].jsonl"))
	j.Stages = []refinedweb.Stage{config.Stage()}
	_, err := j.Plan(t.Context())
	must(t, err)
	must(t, j.RunTask(t.Context(), "read", 0))

	j.Inputs = []string{filepath.Join(dir, "0[01].jsonl"), filepath.Join(dir, "02.jsonl")}
	_, err = j.Run(t.Context())
	wantError(t, err, "01.jsonl", "argument 2", "argument 1")
}
