package refinedweb_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/minhash"
)

type (
	doc  = refinedweb.Document
	docs = iter.Seq[doc]
)

// numbered yields n documents of up to 4 KB, so that they span many batches.
func numbered(n int) docs {
	return func(yield func(doc) bool) {
		for i := range n {
			if !yield(doc{Text: fmt.Sprint(i, strings.Repeat(" ", i*37%4000))}) {
				return
			}
		}
	}
}

type stream func(*refinedweb.Run, docs) docs

func (stream) Name() string                                { return "stream" }
func (s stream) Process(run *refinedweb.Run, in docs) docs { return s(run, in) }

// eachStream is a stream stage that passes on the documents for which keep is true.
func eachStream(keep func(*refinedweb.Run, doc) bool) stream {
	return func(run *refinedweb.Run, in docs) docs {
		return func(yield func(doc) bool) {
			for d := range in {
				if keep(run, d) && !yield(d) {
					return
				}
			}
		}
	}
}

// recorder is a sink that remembers what it is told.
type recorder struct {
	positions       []int64
	failAt          int64
	commits, aborts int
}

var errInjected = errors.New("injected")

func (r *recorder) Write(d doc) error {
	if d.Origin.Position == r.failAt {
		return errInjected
	}
	r.positions = append(r.positions, d.Origin.Position)
	return nil
}
func (r *recorder) Commit() error { r.commits++; return nil }
func (r *recorder) Abort()        { r.aborts++ }

// randomStage returns a stage that drops every position divisible by m, and
// fails on the position failAt.
func randomStage(random *rand.Rand, m, failAt int64) refinedweb.Stage {
	panics := random.IntN(2) == 0
	keep := func(d doc) (bool, error) {
		if d.Origin.Position != failAt {
			return d.Origin.Position%m != 0, nil
		} else if panics {
			panic(errInjected)
		}
		return false, errInjected
	}
	step := refinedweb.Step("step", "", func(d *doc, _ *refinedweb.Notes) error {
		if ok, err := keep(*d); ok || err != nil {
			return err
		}
		return refinedweb.Drop("multiple")
	})
	switch random.IntN(5) {
	case 0:
		return struct{ refinedweb.Stage }{step}
	case 1:
		return refinedweb.Chain(step, minhash.DefaultCopies().Stage())
	case 2:
		return eachStream(func(run *refinedweb.Run, d doc) bool {
			ok, err := keep(d)
			if err != nil {
				run.Fail(err)
			} else if !ok {
				run.Reject(d, "multiple")
			}
			return ok
		})
	}
	return step
}

// In a bubble, a goroutine that outlives its run fails the test.
func TestRandomPipelinesAccountForEveryDocument(t *testing.T) {
	for seed := range uint64(120) {
		dir := t.TempDir()
		synctest.Test(t, func(t *testing.T) { checkRandomPipeline(t, rand.New(rand.NewPCG(seed, 0)), dir) })
		if left, _ := os.ReadDir(dir); t.Failed() || len(left) > 0 {
			t.Fatalf("seed %d: %d files left", seed, len(left))
		}
	}
}

func checkRandomPipeline(t *testing.T, random *rand.Rand, dir string) {
	const n, victim = 400, 211 // a prime, so no stage drops it
	stages := random.IntN(5)
	culprit := random.IntN(2 * (stages + 3)) // a stage, then the source, the sink, the caller; else nobody
	failAt := func(who int) int64 {
		if who == culprit {
			return victim
		}
		return -1
	}
	sink, rejected := &recorder{failAt: failAt(stages + 1)}, &recorder{}
	p := refinedweb.Pipeline{Workers: 1 + random.IntN(8), TempDir: dir, Rejected: rejected}
	var divisors []int64
	for i := range stages {
		divisors = append(divisors, 2+random.Int64N(9))
		p.Stages = append(p.Stages, randomStage(random, divisors[i], failAt(i)))
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	report, err := p.Run(ctx, func(run *refinedweb.Run) docs {
		return eachStream(func(run *refinedweb.Run, d doc) bool {
			if d.Origin.Position == failAt(stages) {
				run.Fail(errInjected)
			} else if d.Origin.Position == failAt(stages+2) {
				cancel(errInjected)
			}
			return true
		})(run, refinedweb.FromSeq(numbered(n))(run))
	}, sink)

	for i, s := range report.Stages {
		sum := s.DocsOut
		for _, count := range s.Rejected {
			sum += count
		}
		if sum != s.DocsIn || s.Rejected["dropped"] > 0 || i > 0 && s.DocsIn != report.Stages[i-1].DocsOut {
			t.Errorf("stage %d does not add up:\n%s", i, report)
		}
	}
	if culprit <= stages+2 {
		if err == nil || !strings.Contains(err.Error(), "injected") || sink.commits+rejected.commits > 0 || sink.aborts != 1 {
			t.Errorf("after a failure: error %v, sink %+v", err, sink)
		}
		return
	}
	var want []int64
	for position := int64(1); position <= n; position++ {
		if !slices.ContainsFunc(divisors, func(m int64) bool { return position%m == 0 }) {
			want = append(want, position)
		}
	}
	if err != nil || sink.commits != 1 || sink.aborts > 0 || !slices.Equal(sink.positions, want) {
		t.Errorf("error %v, sink %+v", err, sink)
	}
	if len(rejected.positions) != n-len(want) || report.Written() != int64(len(want)) {
		t.Errorf("%d rejected and %d written of %d", len(rejected.positions), report.Written(), n)
	}
}

func TestRejectedDocumentsComeInInputOrder(t *testing.T) {
	multiples := func(m int64) refinedweb.Stage {
		return refinedweb.Filter("f", func(d doc) bool { return d.Origin.Position%m != 0 })
	}
	threes := eachStream(func(run *refinedweb.Run, d doc) bool {
		if d.Origin.Position%3 == 0 {
			run.Reject(d, "three")
		}
		return d.Origin.Position%3 != 0
	})
	wrapped := wrapper{refinedweb.Chain(multiples(5), multiples(11))}
	rejected := &recorder{}
	p := refinedweb.Pipeline{Stages: []refinedweb.Stage{multiples(7), wrapped, threes, multiples(2)}, Workers: 8, Rejected: rejected}
	if _, err := p.Run(t.Context(), refinedweb.FromSeq(numbered(5000)), &recorder{}); err != nil {
		t.Fatal(err)
	}
	if len(rejected.positions) < 3000 || !slices.IsSorted(rejected.positions) {
		t.Errorf("%d rejected, sorted: %v", len(rejected.positions), slices.IsSorted(rejected.positions))
	}
}

func TestACommonHostOutlastsManyRareOnes(t *testing.T) {
	var docs []doc
	for i := range 20_000 {
		docs = append(docs, doc{URL: fmt.Sprintf("https://%d.example/", i)})
		if i%100 == 0 {
			docs = append(docs, doc{URL: "https://me@Common.example?q"})
		}
	}
	report, err := refinedweb.New().Run(t.Context(), refinedweb.FromSeq(slices.Values(docs)), nil)
	if err != nil || report.Domains["common.example"] != 200 || len(report.Domains) > 100 {
		t.Errorf("got %v, %v", report.Domains, err)
	}
}

func TestPanicNamesTheDocument(t *testing.T) {
	explode := func(d doc) bool { return 1/(d.Origin.Position-3) < 9 }
	for _, stage := range []refinedweb.Stage{
		refinedweb.Filter("mine", explode),
		eachStream(func(_ *refinedweb.Run, d doc) bool { return explode(d) }),
	} {
		_, err := refinedweb.New(stage).Run(t.Context(), refinedweb.FromSeq(numbered(9)), &recorder{})
		if want := stage.Name() + ": document:3: panic:"; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLeavingTheLoopCleansUp(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		p := refinedweb.New(minhash.DefaultCopies().Stage(), refinedweb.Map("same", func(d doc) doc { return d }))
		p.TempDir = dir
		all := p.All(t.Context(), refinedweb.FromSeq(numbered(5000)))
		for _, err := range all {
			if err != nil {
				t.Error(err)
			}
			break
		}
		defer func() {
			if got := recover(); got != errInjected { //nolint:errorlint // the very value
				t.Errorf("the loop's own panic came out as %v", got)
			}
		}()
		for _, err := range all {
			panic(cmp.Or(err, errInjected))
		}
	})
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%d files left", len(left))
	}
}

func TestSlowSourceIsNotHeldBackForABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answered := make(chan bool)
		source := refinedweb.FromSeq(func(yield func(doc) bool) {
			for d := range numbered(3) {
				yield(d)
				<-answered
			}
		})
		n := 0
		for _, err := range refinedweb.New(refinedweb.Map("same", func(d doc) doc { return d })).All(t.Context(), source) {
			n++
			answered <- err == nil
		}
		if n != 3 {
			t.Errorf("got %d documents", n)
		}
	})
}

func TestBadSettingsFailBeforeReading(t *testing.T) {
	source := func(*refinedweb.Run) docs { panic("read") }
	for _, err := range refinedweb.New(refinedweb.Chain(refinedweb.Invalid("mine", errInjected))).All(t.Context(), source) {
		if errors.Is(err, errInjected) {
			return
		}
	}
	t.Error("no error")
}

func TestSilentDropsAreCounted(t *testing.T) {
	none := eachStream(func(*refinedweb.Run, doc) bool { return false })
	report, err := refinedweb.New(none).Run(t.Context(), refinedweb.FromSeq(numbered(9)), &recorder{})
	if err != nil || report.Stages[1].Rejected["dropped"] != 9 {
		t.Errorf("error %v, report:\n%s", err, report)
	}
}

func TestProtectionThatNoStageGivesIsAnError(t *testing.T) {
	p := refinedweb.Pipeline{Protected: refinedweb.FromSeq(numbered(2))}
	if report, err := p.Run(t.Context(), refinedweb.FromSeq(numbered(5)), nil); err == nil || !strings.Contains(err.Error(), "deduplicating stage") {
		t.Errorf("got %v and\n%s", err, report)
	}
	p.Stages = append(p.Stages, minhash.DefaultCopies().Stage())
	if report, err := p.Run(t.Context(), refinedweb.FromSeq(numbered(5)), nil); err != nil || report.Written() != 3 {
		t.Errorf("got %v and\n%s", err, report)
	}
}
