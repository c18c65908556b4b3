package job_test

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/phase"
)

func TestMovedShardOfADeduplicatedJobChangesNothing(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 3, 20))
	run(t, j)
	must(t, os.Remove(filepath.Join(j.Output, "data", "01.jsonl")))
	before := testkit.Snapshot(t, j.Output)

	_, err := j.Run(t.Context())
	missing, ok := errors.AsType[*job.MissingError](err)
	if !ok || len(missing.Files) != 1 || missing.Inputs != 3 || missing.Tasks == 0 {
		t.Errorf("got %v", err)
	}
	wantError(t, err, "01.jsonl", "--redo", "3 inputs")
	if plan := drive(t, j); plan.Missing == nil {
		t.Error("the plan does not say what is missing")
	}
	if testkit.Snapshot(t, j.Output) != before {
		t.Error("the job was changed")
	}
}

func TestJobWithAMovedShardFinishesTheRest(t *testing.T) {
	in := shards(t, t.TempDir(), 1, 3, 20)
	j, unbroken := newJob(t, in), newJob(t, in)
	run(t, unbroken)
	plan, err := j.Plan(t.Context())
	must(t, err)
	for _, phase := range plan.Phases {
		for index := 0; index < phase.Tasks && (phase.Name != "exact-apply" || index == 0); index++ {
			must(t, j.RunTask(t.Context(), phase.Name, index))
		}
		if phase.Name == "exact-apply" {
			break
		}
	}
	shard, away := filepath.Join(j.Output, "data", "00.jsonl"), filepath.Join(t.TempDir(), "away")
	must(t, os.Rename(shard, away))
	_, err = j.Run(t.Context())
	wantError(t, err, "00.jsonl", "--redo")
	must(t, os.Rename(away, shard))
	sameResults(t, j.Output, unbroken.Output)
}

func TestLookingAtAJobChangesNothing(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 3, 20))
	j.Stages = j.Stages[:1]
	run(t, j)
	must(t, os.Remove(filepath.Join(j.Output, "data", "01.jsonl")))
	before := testkit.Snapshot(t, j.Output)
	plan, err := j.Plan(t.Context())
	must(t, err)
	if len(plan.Phases[0].Pending) != 1 || testkit.Snapshot(t, j.Output) != before {
		t.Errorf("the job was changed, or the plan is %v", plan)
	}

	running := newJob(t, j.Inputs...)
	looker := *running
	look := sync.OnceFunc(func() { plan, err = looker.Plan(t.Context()) })
	running.Stages = stages(func(refinedweb.Document) { look() })
	run(t, running)
	if err != nil || len(plan.Phases[0].Pending) == 0 {
		t.Errorf("of a running job, got %v and %v", plan, err)
	}
}

func TestTaskWaitsForALookAtItsJob(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 2, 5))
	_, err := j.Plan(t.Context())
	must(t, err)
	synctest.Test(t, func(t *testing.T) {
		planner := flock.New(filepath.Join(j.Output, "job", "task.lock"))
		must(t, planner.Lock())
		time.AfterFunc(time.Minute, func() { _ = planner.Close() })
		wantError(t, j.RunTask(t.Context(), "report", 0), "read:0 is not done") // and not that the job is in use
	})
}

func TestNewVersionOfAStageNeverMixesWithTheOld(t *testing.T) {
	stamp := func(version int) refinedweb.Stage {
		return refinedweb.Versioned(version, refinedweb.Step("stamp", "settings", func(doc *refinedweb.Document, _ *refinedweb.Notes) error {
			doc.Fields.SetInt("version", int64(version))
			return nil
		}))
	}
	in := shards(t, t.TempDir(), 1, 3, 20)
	// upgraded runs so many tasks, and then changes the stage.
	upgraded := func(stampAt, tasks int) *job.Job {
		j := newJob(t, in)
		j.Stages = j.Stages[:2]
		j.Stages[1-stampAt], j.Stages[stampAt] = j.Stages[1], stamp(1)
		_, err := j.Plan(t.Context())
		must(t, err)
		for index := range tasks {
			must(t, j.RunTask(t.Context(), "read", index))
		}
		j.Stages[stampAt] = stamp(2)
		return j
	}
	wantOnly := func(j *job.Job, version string) {
		t.Helper()
		docs := run(t, j).Written()
		if got := strings.Count(written(t, j.Output), `"version":`+version); docs == 0 || int64(got) != docs {
			t.Errorf("%d of %d documents have version %s", got, docs, version)
		}
	}
	wantOnly(upgraded(0, 3), "1") // it has seen all
	wantOnly(upgraded(1, 1), "2") // it has seen none

	half := upgraded(0, 1)
	_, err := half.Run(t.Context())
	wantError(t, err, "stamp had version 1 and now has version 2", "--redo")
	wantError(t, half.RunTask(t.Context(), "read", 1), "--redo")
	half.Redo = true
	wantOnly(half, "2")
}

// partitioned is a whole-corpus stage of so many tasks. If it is final, each writes a file.
type partitioned struct {
	tasks int
	final bool
}

func (p partitioned) Plan(phase.Layout) phase.Plan {
	return phase.Plan{Rounds: []phase.Round{{Name: "rest", Tasks: p.tasks}}, Final: p.final}
}

func (partitioned) Scan(_ *phase.Task, in iter.Seq[refinedweb.Document]) error {
	in(func(refinedweb.Document) bool { return true })
	return nil
}

func (p partitioned) Reduce(t *phase.Task, _ int) error {
	if !p.final {
		return nil
	}
	return os.WriteFile(t.Output(fmt.Sprintf("%d-of-%d.txt", t.Index, p.tasks)), []byte("x"), 0o666)
}

func (partitioned) Apply(_ *phase.Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return in
}

func TestRoundsThatAreDividedAnewNeverMixWithTheOld(t *testing.T) {
	for _, final := range []bool{false, true} {
		j := newJob(t, shards(t, t.TempDir(), 1, 1, 5))
		divide := func(tasks int) {
			j.Stages = []refinedweb.Stage{phase.New(refinedweb.Info{Name: "idle", Fingerprint: "same"}, partitioned{tasks, final})}
		}
		divide(6)
		_, err := j.Plan(t.Context())
		must(t, err)
		must(t, j.RunTask(t.Context(), "read", 0))
		must(t, j.RunTask(t.Context(), "idle-rest", 5))

		divide(4)
		_, err = j.Run(t.Context())
		wantError(t, err, "[rest:6]", "[rest:4]", "--redo")
		wantError(t, j.RunTask(t.Context(), "idle-rest", 1), "--redo")
		j.Redo = true
		run(t, j)
		if got := written(t, j.Output); final && got != "xxxx" {
			t.Errorf("four tasks have left %q", got)
		}

		divide(8)
		j.Redo = false
		before := testkit.Snapshot(t, j.Output)
		run(t, j)
		if testkit.Snapshot(t, j.Output) != before {
			t.Error("the finished job was changed")
		}
	}
}
