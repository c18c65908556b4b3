package refinedweb_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/refinedweb-go/refinedweb"
)

func textsOf(texts ...string) iter.Seq[doc] {
	return func(yield func(doc) bool) {
		for _, text := range texts {
			if !yield(doc{Text: text}) {
				return
			}
		}
	}
}

func gather(docs iter.Seq2[doc, error]) (texts []string, err error) {
	for d, err := range docs {
		if err != nil {
			return texts, err
		}
		texts = append(texts, d.Text)
	}
	return texts, nil
}

var (
	shout    = refinedweb.Map("shout", func(d doc) doc { return doc{Text: strings.ToUpper(d.Text)} })
	withoutB = refinedweb.Filter("no_b", func(d doc) bool { return d.Text != "B" })
)

func TestApplyChainsPipelinesWithTheirErrors(t *testing.T) {
	ctx := t.Context()
	got, err := gather(refinedweb.Apply(ctx, refinedweb.Apply(ctx, textsOf("a", "b", "c"), shout), withoutB))
	if err != nil || !slices.Equal(got, []string{"A", "C"}) {
		t.Errorf("got %v, %v", got, err)
	}
	report, err := refinedweb.New(withoutB).Run(ctx, refinedweb.New(shout).All(ctx, textsOf("a", "b")), nil)
	if err != nil || report.Stages[0].DocsOut != 2 || report.Written() != 1 {
		t.Errorf("got %v and\n%s", err, report)
	}
	broken := errors.New("broken")
	failing := refinedweb.Step("failing", "", func(*doc, *refinedweb.Notes) error { return broken })
	if _, err := gather(refinedweb.Apply(ctx, refinedweb.Apply(ctx, textsOf("a"), failing), shout)); !errors.Is(err, broken) {
		t.Errorf("the first pipeline's error came out as %v", err)
	}
}

func TestProcessWithoutAPipeline(t *testing.T) {
	run := refinedweb.NewRun(t.Context())
	got := slices.Collect(refinedweb.Chain(shout, withoutB).Process(run, textsOf("a", "b")))
	if run.Err() != nil || len(got) != 1 || got[0].Text != "A" {
		t.Errorf("got %v, %v", got, run.Err())
	}
}

// A firstFive reads a sixth document, and stops.
type firstFive struct{}

func (firstFive) Name() string { return "five" }

func (firstFive) Process(_ *refinedweb.Run, in iter.Seq[doc]) iter.Seq[doc] {
	return func(yield func(doc) bool) {
		n := 0
		for d := range in {
			n++
			if n > 5 || !yield(d) {
				return
			}
		}
	}
}

func TestASourceThatWaitsDoesNotHoldTheRun(t *testing.T) {
	waiting := func(t *testing.T) iter.Seq[doc] {
		never := make(chan struct{})
		t.Cleanup(func() { close(never) })
		return func(yield func(doc) bool) {
			numbered(6)(yield)
			<-never
		}
	}
	for _, stages := range [][]refinedweb.Stage{nil, {shout}} {
		synctest.Test(t, func(t *testing.T) { // which fails if all goroutines wait
			for _, err := range refinedweb.Apply(t.Context(), waiting(t), stages...) {
				if err != nil {
					t.Error(err)
				}
				break
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if _, err := gather(refinedweb.Apply(ctx, waiting(t), stages...)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("at the deadline: %v", err)
			}
			if got, err := gather(refinedweb.Apply(t.Context(), waiting(t), append(stages, firstFive{})...)); err != nil || len(got) != 5 {
				t.Errorf("behind a stage that stops: %d documents, %v", len(got), err)
			}
		})
	}
}

func TestAStepSeesTheRunEnd(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	patient := refinedweb.StepContext("patient", "", func(ctx context.Context, _ *doc, _ *refinedweb.Notes) error {
		cancel()
		<-ctx.Done()
		return ctx.Err()
	})
	if _, err := gather(refinedweb.Apply(ctx, textsOf("a"), patient)); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestUnreadDocumentsAreNotDrops(t *testing.T) {
	report, err := refinedweb.New(shout, firstFive{}).Run(t.Context(), refinedweb.FromSeq(numbered(10_000)), nil)
	if err != nil || report.Written() != 5 {
		t.Fatal(report, err)
	}
	for _, s := range report.Stages {
		if len(s.Rejected) > 0 || s.DocsIn != s.DocsOut+s.Unread {
			t.Errorf("%+v", s)
		}
	}
}

type wrapper struct{ refinedweb.Stage }

func (w wrapper) Describe() refinedweb.Info { return refinedweb.Describe(w.Stage) }

func TestWrappersAndRenamesKeepTheDescription(t *testing.T) {
	step := refinedweb.Step("old", "limit 3", func(*doc, *refinedweb.Notes) error { return nil })
	step = refinedweb.With(refinedweb.Versioned(4, step), func(info *refinedweb.Info) { info.Mask = strings.ToUpper })
	info := refinedweb.Describe(refinedweb.Rename(wrapper{step}, "new"))
	if info.Name != "new" || info.Version != 4 || info.Fingerprint != "limit 3" || info.Scope != refinedweb.PerDocument || info.Mask("a") != "A" {
		t.Errorf("%+v", info)
	}
	bad := errors.New("bad")
	if err := refinedweb.New(wrapper{refinedweb.Invalid("x", bad)}).Validate(); !errors.Is(err, bad) {
		t.Errorf("a wrapper hid the error: %v", err)
	}
}

func TestAMaskCoversSamplesAndEvidenceOfEarlierStages(t *testing.T) {
	const secret = "jane.doe@example.org"
	mask := strings.NewReplacer(secret, "[address]").Replace
	var evidence []string
	p := refinedweb.New(
		refinedweb.Step("drop", "", func(d *doc, notes *refinedweb.Notes) error {
			notes.Record(doc{Text: notes.Excerpt(d.Text, 600)})
			return refinedweb.Drop("all")
		}),
		refinedweb.With(shout, func(info *refinedweb.Info) { info.Mask = mask }),
	)
	p.Evidence = refinedweb.SinkFunc(func(d doc) error {
		evidence = append(evidence, d.Text)
		return nil
	})
	report, err := p.Run(t.Context(), refinedweb.FromSeq(textsOf(strings.Repeat(" ", 590)+secret)), nil)
	if err != nil || len(evidence) != 1 {
		t.Fatal(evidence, err)
	}
	for _, quoted := range []string{evidence[0], report.Stages[1].Notes.Samples["rejected:all"][0].Text} {
		if strings.TrimSpace(quoted) != "[address]" {
			t.Errorf("quoted %q", strings.TrimSpace(quoted))
		}
	}
}

func TestAFunnelForEachGroup(t *testing.T) {
	p := refinedweb.New(refinedweb.Step("label", "", func(d *doc, _ *refinedweb.Notes) error {
		d.Fields.SetJSON("meta", `{"case":`+map[bool]string{true: `"lower"`, false: "7"}[d.Text >= "a"]+`}`)
		return nil
	}), withoutB)
	p.GroupBy = "meta.case"
	report, err := p.Run(t.Context(), refinedweb.FromSeq(textsOf("A", "B", "C", "a")), nil)
	if err != nil {
		t.Fatal(err)
	}
	upper := report.Group("7")
	if last := upper.Stages[1]; upper.Stages[0].Name != "label" || last.DocsIn != 3 || last.DocsOut != 2 || report.Group("lower").Written() != 1 {
		t.Errorf("got\n%s", upper)
	}
}

func TestAFieldWithoutAValueIsNull(t *testing.T) {
	fields := refinedweb.Fields{{Name: "note"}, refinedweb.TextField("body")}
	if note, _ := fields.Get("note"); note != "null" || fields[0].IsText() || !fields[1].IsText() {
		t.Errorf("note is %q", note)
	}
}

func TestAnExcerptHalvesNoAddressHoweverMuchTheMaskRemoves(t *testing.T) {
	const secret = "jane.doe.of.the.faculty@physics.example.org"
	p := refinedweb.New(refinedweb.Filter("drop", func(doc) bool { return false }))
	p.Mask = strings.NewReplacer(secret, "[address]").Replace
	report, err := p.Run(t.Context(), textsOf(strings.Repeat(secret+" ", 100)), nil)
	if quoted := report.Stages[1].Notes.Samples["rejected:filtered"][0].Text; err != nil || strings.Contains(quoted, "jane") {
		t.Errorf("quoted %q, %v", quoted, err)
	}
}

// A panicking is a stream stage that panics on its first document.
type panicking struct{}

func (panicking) Name() string { return "panicking" }

func (panicking) Process(_ *refinedweb.Run, in iter.Seq[doc]) iter.Seq[doc] {
	return func(func(doc) bool) { in(func(doc) bool { panic("oops") }) }
}

func TestAPanicDoesNotWaitForTheSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if all goroutines wait
		never := make(chan struct{})
		defer close(never)
		waiting := func(yield func(doc) bool) {
			numbered(6)(yield)
			<-never
		}
		if _, err := gather(refinedweb.Apply(t.Context(), waiting, shout, panicking{})); err == nil {
			t.Error("a stage's panic gave no error")
		}
		defer func() {
			if p := recover(); p != "oops" {
				t.Errorf("the caller's panic came back as %v", p)
			}
		}()
		for _, err := range refinedweb.Apply(t.Context(), waiting, shout) {
			if err != nil {
				t.Error(err)
			}
			panic("oops")
		}
	})
}
