package phase_test

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/minhash"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

type doc = refinedweb.Document

// A lowering hides the stage that it wraps, and shows it the text in lower case.
type lowering struct{ refinedweb.Stage }

func (lowering) Name() string { return "lowered" }

func (l lowering) Process(run *refinedweb.Run, in iter.Seq[doc]) iter.Seq[doc] {
	return l.Stage.Process(run, func(yield func(doc) bool) {
		for d := range in {
			d.Text = strings.ToLower(d.Text)
			if d.Text == "skip" {
				run.Reject(d, "skipped")
			} else if !yield(d) {
				return
			}
		}
	})
}

func TestAWrappedStageStillSeesTheWholeJob(t *testing.T) {
	in := t.TempDir()
	for i, lines := range []string{`{"text":"One"}` + "\n" + `{"text":"Skip"}`, `{"text":"ONE"}` + "\n" + `{"text":"One"}`} {
		if err := os.WriteFile(filepath.Join(in, fmt.Sprint(i, ".jsonl")), []byte(lines), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	copies := minhash.DefaultCopies().Stage()
	j := job.Job{
		Stages: []refinedweb.Stage{refinedweb.Rename(copies, "first"), job.PerShard(lowering{copies})},
		Inputs: []string{in}, Output: filepath.Join(t.TempDir(), "out"),
	}
	report, err := j.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	first, second := report.Stages[1].Rejected, report.Stages[2].Rejected
	if report.Written() != 1 || first["copy"] != 1 || second["copy"] != 1 || second["skipped"] != 1 {
		t.Errorf("got\n%s", report)
	}
}

// A collector is a final stage, which hands all documents to its one round.
type collector struct {
	phase.Algorithm // no Apply
	got             *[]doc
}

func (collector) Plan(phase.Layout) phase.Plan {
	kinds := []string{"stored"}
	return phase.Plan{ScanWrites: kinds, Rounds: []phase.Round{{Name: "collect", Tasks: 1, Reads: kinds}}, Final: true}
}

func (collector) Scan(t *phase.Task, in iter.Seq[doc]) error {
	return t.Write("stored", 1, func(out *spill.Writer) error {
		for d := range in {
			out.Append(0, phase.AppendDocument(nil, d))
		}
		return nil
	})
}

func (c collector) Reduce(t *phase.Task, _ int) error {
	return t.Gather("stored", t.Layout.Shards, 0, 1, func(_ int, in *spill.Stream) error {
		for in.More() {
			d, err := phase.ReadDocument(in)
			if err != nil {
				return err
			}
			*c.got = append(*c.got, d)
		}
		return nil
	})
}

func TestAFinalStageGetsWholeDocumentsAndEmitsNone(t *testing.T) {
	want := []doc{
		{Text: strings.Repeat("long ", 99_999), URL: "u", Schema: "s", Origin: refinedweb.Origin{File: "f", Position: 9}},
		{Text: "b", Fields: refinedweb.Fields{{Name: "id", Value: "1"}, refinedweb.TextField("body")}, Origin: refinedweb.Origin{File: "f", Position: 10}},
	}
	var got []doc
	stage := phase.New(refinedweb.Info{Name: "collect"}, collector{got: &got})
	report, err := refinedweb.New(phase.Local{Stage: stage, ShardDocs: 1, Output: t.TempDir()}).Run(t.Context(), refinedweb.FromSeq(slices.Values(want)), nil)
	if err != nil || report.Written() != 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("%d documents, %v", len(got), err)
	}
}

func TestGroupsRefuseAProtectedCorpus(t *testing.T) {
	one := refinedweb.FromSeq(slices.Values([]doc{{Text: "a"}}))
	p := refinedweb.Pipeline{Stages: []refinedweb.Stage{minhash.DefaultCopies().Stage()}, GroupBy: "language", Protected: one}
	if _, err := p.Run(t.Context(), one, nil); !errors.Is(err, phase.ErrGrouped) {
		t.Error(err)
	}
}

func TestPartitionsKeepTheCoresBusy(t *testing.T) {
	for _, c := range []struct {
		layout phase.Layout
		want   int
	}{
		{phase.Layout{Bytes: 1 << 20, Cores: 64}, 1},
		{phase.Layout{Bytes: 64 << 20, Cores: 64}, 16},
		{phase.Layout{Bytes: 1 << 30, Cores: 64}, 64},
		{phase.Layout{Bytes: 1 << 30}, 8},
		{phase.Layout{Bytes: 1 << 50}, 256},
	} {
		if got := c.layout.Partitions(256<<20, 256); got != c.want {
			t.Errorf("%+v has %d partitions, want %d", c.layout, got, c.want)
		}
	}
}

// A sparing hides the stage that it wraps from the documents of one group.
type sparing struct{ refinedweb.Stage }

func (s sparing) Process(run *refinedweb.Run, in iter.Seq[doc]) iter.Seq[doc] {
	return s.Stage.Process(run, func(yield func(doc) bool) {
		for d := range in {
			if run.Group(d) != "junk" && !yield(d) {
				return
			}
		}
	})
}

func TestAWrapperHasTheSameSettingsInScanAndApply(t *testing.T) {
	in := filepath.Join(t.TempDir(), "in.jsonl")
	lines := `{"text":"a","kind":"junk"}` + "\n" + strings.Repeat(`{"text":"b","kind":"good"}`+"\n", 2) + `{"text":"c","kind":"good"}`
	if err := os.WriteFile(in, []byte(lines), 0o666); err != nil {
		t.Fatal(err)
	}
	j := job.Job{
		Stages: []refinedweb.Stage{job.PerShard(sparing{minhash.DefaultCopies().Stage()})},
		Inputs: []string{in}, Output: filepath.Join(t.TempDir(), "out"), SplitBy: "kind",
	}
	if _, err := j.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(filepath.Join(j.Output, "data", "good", "in.jsonl"))
	if want := `{"text":"b","kind":"good"}` + "\n" + `{"text":"c","kind":"good"}` + "\n"; err != nil || string(got) != want {
		t.Errorf("kept\n%s%v", got, err)
	}
}
