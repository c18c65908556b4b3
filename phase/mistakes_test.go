package phase_test

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A sketch is an algorithm that keeps all documents, made of the parts under test.
type sketch struct {
	plan   phase.Plan
	scan   func(*phase.Task, iter.Seq[doc]) error
	reduce func(*phase.Task) error
}

func (s sketch) Plan(phase.Layout) phase.Plan                      { return s.plan }
func (s sketch) Scan(t *phase.Task, in iter.Seq[doc]) error        { return s.scan(t, in) }
func (s sketch) Reduce(t *phase.Task, _ int) error                 { return s.reduce(t) }
func (sketch) Apply(_ *phase.Task, in iter.Seq[doc]) iter.Seq[doc] { return in }

func (s sketch) stage() refinedweb.Stage {
	return phase.New(refinedweb.Info{Name: "sketch", Fingerprint: "1"}, s)
}

func scanAll(_ *phase.Task, in iter.Seq[doc]) error {
	for range in {
	}
	return nil
}

func inPipeline(t *testing.T, stages ...refinedweb.Stage) error {
	_, err := refinedweb.New(stages...).Run(t.Context(), slices.Values([]doc{{Text: "a"}, {Text: "b"}}), nil)
	return err
}

func inJob(t *testing.T, stages ...refinedweb.Stage) error {
	in := filepath.Join(t.TempDir(), "in.jsonl")
	if err := os.WriteFile(in, []byte(`{"text":"a"}`+"\n"+`{"text":"b"}`), 0o666); err != nil {
		t.Fatal(err)
	}
	j := job.Job{Stages: stages, Inputs: []string{in}, Output: filepath.Join(t.TempDir(), "out")}
	_, err := j.Run(t.Context())
	return err
}

func TestAScanThatLeavesDocumentsUnreadFails(t *testing.T) {
	none := func(*phase.Task, iter.Seq[doc]) error { return nil }
	one := func(_ *phase.Task, in iter.Seq[doc]) error {
		in(func(doc) bool { return false })
		return nil
	}
	for _, stage := range []refinedweb.Stage{sketch{scan: none}.stage(), sketch{scan: one}.stage()} {
		for i, err := range []error{inPipeline(t, stage), inJob(t, stage), inJob(t, sketch{scan: scanAll}.stage(), stage)} {
			if err == nil || !strings.Contains(err.Error(), "must read all") {
				t.Errorf("run %d: %v", i, err)
			}
		}
	}
}

func TestAKindOfFileMayBeCalledDocuments(t *testing.T) {
	kinds := []string{"documents"}
	stage := sketch{
		plan: phase.Plan{ScanWrites: kinds, Rounds: []phase.Round{{Name: "look", Tasks: 1, Reads: kinds}}},
		scan: func(t *phase.Task, in iter.Seq[doc]) error {
			return t.Write(kinds[0], 2, func(*spill.Writer) error { return scanAll(t, in) })
		},
		reduce: func(t *phase.Task) error { return t.Read(kinds[0], 0, 0, 2, (*spill.Stream).Err) },
	}.stage()
	for i, err := range []error{inPipeline(t, stage), inJob(t, stage)} {
		if err != nil {
			t.Errorf("run %d: %v", i, err)
		}
	}
}

func TestAJobRefusesRoundsThatWouldShareTheirMarks(t *testing.T) {
	for _, name := range []string{"merge", "apply"} {
		stage := sketch{
			plan:   phase.Plan{Rounds: []phase.Round{{Name: "merge", Tasks: 1}, {Name: name, Tasks: 1}}},
			scan:   scanAll,
			reduce: func(*phase.Task) error { return nil },
		}.stage()
		if err := inJob(t, stage); err == nil || !strings.Contains(err.Error(), "sketch-"+name) {
			t.Errorf("a second round %s: %v", name, err)
		}
	}
}

func TestMapCountsFieldsInWhatItReadsAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		heavy := doc{Text: "a", Fields: refinedweb.Fields{{Name: "html", Value: strings.Repeat("1", 1<<20)}}}
		task := &phase.Task{Run: refinedweb.NewRun(t.Context()), Share: 1 << 20}
		read := 0
		endless := func(yield func(doc) bool) {
			for yield(heavy) {
				read++
			}
		}
		for range phase.Map(task, endless, func(_ int, d doc) doc { return d }) {
			synctest.Wait()
			break
		}
		if read > 16 {
			t.Errorf("one worker held %d MiB", read)
		}
	})
}
