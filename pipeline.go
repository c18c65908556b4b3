package refinedweb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/refinedweb-go/refinedweb/internal/machine"
	"github.com/refinedweb-go/refinedweb/internal/targets"
)

// A Pipeline is a list of stages and the means to run them.
// All fields but Stages are optional.
type Pipeline struct {
	Stages []Stage

	Workers int    // goroutines for per-document work; by default, the usable cores
	Memory  int64  // bytes that deduplication holds before it spills; by default, a share of the machine's
	TempDir string // where it spills; by default, the system's temporary folder

	// Protected is a corpus that deduplicating stages compare the input with.
	// It is never changed or written out, and is read once for each such stage.
	Protected Source
	// SkipDamaged salvages what is whole of a damaged file, rather than fail.
	SkipDamaged bool

	// Rejected receives every dropped document, with the added fields
	// rejected_stage, rejected_origin and rejected_reason.
	Rejected Sink
	// Bad receives only those that were broken or past a limit, with
	// rejected_error too.
	Bad Sink
	// Evidence receives records of the clusters and spans that deduplication found.
	Evidence Sink
	// Progress is called a few times a second while documents are read.
	Progress func(Progress)
}

// Progress says how far one phase of a run has come.
type Progress struct {
	Phase     string
	Fraction  float64 // from 0 to 1; negative if unknown
	Documents int64   // so far in this phase
	Bytes     int64   // of their text or HTML
	Elapsed   time.Duration
}

const progressInterval = 200 * time.Millisecond

// New returns a pipeline of the given stages, with chains flattened.
func New(stages ...Stage) *Pipeline { return &Pipeline{Stages: flatten(stages)} }

// Validate returns the error of the first stage with bad settings, if any.
func (p *Pipeline) Validate() error {
	for _, stage := range flatten(p.Stages) {
		if bad, ok := stage.(invalid); ok {
			return stageError(bad.name, bad.err)
		}
	}
	return nil
}

// Run writes the documents that pass all stages to sink. It commits the sink
// only if the whole input went through. The report is never nil: after an error
// it counts the documents then in flight as "unfinished". With a nil sink, the
// report is all that there is.
func (p *Pipeline) Run(ctx context.Context, source Source, sink Sink) (*Report, error) {
	s := &session{config: *p, report: &Report{Domains: map[string]int64{}}}
	if p.Workers <= 0 {
		s.config.Workers = machine.Workers()
	}
	if p.Memory <= 0 {
		s.config.Memory = machine.Memory()
	}
	// The main sink commits last: output that exists has its side files too.
	open := distinct(p.Evidence, p.Bad, p.Rejected, sink)
	ctx, clash := targets.With(ctx, open)
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	defer s.cancel(nil)
	if err := cmp.Or(p.Validate(), clash); err != nil {
		s.cancel(err)
	}
	defer func() {
		for _, sink := range open {
			sink.Abort()
		}
	}()

	for doc := range s.connect(source) {
		if err := s.deliver(doc, sink); err != nil {
			s.cancel(err)
			break
		}
	}
	err := context.Cause(s.ctx)
	s.report.close(err != nil)
	for err == nil && len(open) > 0 {
		next := open[0]
		open = open[1:]
		if err = next.Commit(); err != nil {
			err = stageError("write", err)
		}
	}
	return s.report, err
}

func (s *session) deliver(doc Document, sink Sink) error {
	if s.config.Protected != nil && !s.compared.Load() {
		return errors.New("a protected corpus needs a deduplicating stage, and the pipeline has none")
	}
	if sink != nil {
		if err := sink.Write(doc); err != nil {
			return stageError("write", err)
		}
	}
	s.report.countDomain(doc.URL)
	return nil
}

// distinct drops nil sinks, and repeats of one that has several roles.
func distinct(sinks ...Sink) []Sink {
	var unique []Sink
next:
	for _, sink := range sinks {
		if sink == nil {
			continue
		}
		for _, seen := range unique {
			if reflect.ValueOf(sink).Comparable() && sink == seen {
				continue next
			}
		}
		unique = append(unique, sink)
	}
	return unique
}

var errStopped = errors.New("the caller stopped reading")

// All yields the documents that pass all stages. If the run fails, the last
// pair carries the error. Leaving the loop early ends the run and cleans up.
func (p *Pipeline) All(ctx context.Context, source Source) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		stopped := false
		_, err := p.Run(ctx, source, SinkFunc(func(doc Document) error {
			if stopped = !yield(doc, nil); stopped {
				return errStopped
			}
			return nil
		}))
		if err != nil && !stopped {
			yield(Document{}, err)
		}
	}
}

// connect joins the source and the stages into one sequence.
func (s *session) connect(source Source) iter.Seq[Document] {
	last := s.newRun("read", nil)
	docs := last.guard(nil, func(run *Run, _ iter.Seq[Document]) iter.Seq[Document] { return run.watch(source(run)) })
	for stages := flatten(s.config.Stages); len(stages) > 0; {
		var f fusion
		for ; len(stages) > 0; stages = stages[1:] {
			next, ok := stages[0].(*step)
			if !ok {
				break
			}
			last = s.newRun(next.name, last)
			f.steps, f.runs = append(f.steps, next), append(f.runs, last)
		}
		if len(f.steps) > 0 {
			docs = f.process(docs)
			continue
		}
		last = s.newRun(stages[0].Name(), last)
		docs = last.guard(docs, stages[0].Process)
		stages = stages[1:]
	}
	return docs
}

func (s *session) newRun(name string, previous *Run) *Run {
	run := &Run{session: s, stage: &StageReport{Name: name, Rejected: map[string]int64{}, Notes: &Notes{}}}
	s.report.Stages = append(s.report.Stages, run.stage)
	if previous != nil {
		previous.next = run
	}
	return run
}

// guard runs a source or stream stage: it counts what comes out, stops at the
// run's first error, and turns a panic into one.
func (r *Run) guard(in iter.Seq[Document], process func(*Run, iter.Seq[Document]) iter.Seq[Document]) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		var current atomic.Pointer[Document] // the stage may read on another goroutine
		downstream := false
		defer func() {
			if downstream {
				return // not this stage's panic
			}
			if p := recover(); p != nil {
				err := panicError(p)
				if doc := current.Load(); doc != nil {
					err = fmt.Errorf("%s: %w", r.describe(*doc), err)
				}
				r.Fail(err)
			}
		}()
		if r.Err() != nil {
			return
		}
		tracked := func(yield func(Document) bool) {
			for doc := range in {
				if current.Store(&doc); !yield(doc) {
					return
				}
			}
		}
		for doc := range process(r, tracked) {
			if r.Err() != nil {
				return
			}
			r.emitted(doc.Size())
			downstream = true
			more := yield(doc)
			downstream = false
			if !more {
				return
			}
		}
	}
}

// watch times a source and reports its progress.
func (r *Run) watch(docs iter.Seq[Document]) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		start := time.Now()
		var resumed, reported, spent time.Duration
		report := func(now time.Duration) {
			if reported = now; r.config.Progress != nil {
				r.config.Progress(Progress{"read", -1, r.stage.DocsOut, r.stage.BytesOut, now})
			}
		}
		defer func() { r.Notes().Spend(spent) }()
		for doc := range docs {
			now := time.Since(start)
			if spent += now - resumed; now-reported >= progressInterval {
				report(now)
			}
			if !yield(doc) {
				return
			}
			resumed = time.Since(start)
		}
		report(time.Since(start))
	}
}
