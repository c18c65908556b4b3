package refinedweb

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"
	"sync"
)

// New returns a pipeline of the given stages, with chains flattened.
func New(stages ...Stage) *Pipeline { return &Pipeline{Stages: flatten(stages)} }

// Validate returns the error of the first stage with bad settings, if any.
func (p *Pipeline) Validate() error {
	for _, stage := range flatten(p.Stages) {
		if info := Describe(stage); info.Err != nil {
			return stageError(info.Name, info.Err)
		}
	}
	return nil
}

// Run writes the documents that pass all stages to sink. It commits the sink
// only if the whole input went through. The report is never nil: after an error
// it counts the documents then in flight as "unfinished". With a nil sink, the
// report is all that there is.
func (p *Pipeline) Run(ctx context.Context, source Source, sink Sink) (*Report, error) {
	s := newSession(ctx, *p)
	defer s.cancel(nil)
	// The main sink commits last: output that exists has its side files too.
	open := distinct(p.Evidence, p.Bad, p.Rejected, sink)
	defer func() {
		for _, sink := range open {
			sink.Abort()
		}
	}()

	stages := flatten(p.Stages)
	runs := s.newRuns(stages)
	if err := s.begin(runs[0], open, sink != nil); err != nil {
		s.cancel(err)
	}
	for doc := range connect(source, stages, runs) {
		if err := s.deliver(doc, sink); err != nil {
			s.cancel(err)
			break
		}
	}
	err := context.Cause(s.ctx)
	s.closeReport(runs, err != nil)
	for err == nil && len(open) > 0 {
		next := open[0]
		open = open[1:]
		if err = next.Commit(); err != nil {
			err = stageError("write", err)
		}
	}
	return s.report, err
}

var errStopped = errors.New("the caller stopped reading")

// All yields the documents that pass all stages. If the run fails, the last
// pair carries the error. Leaving the loop early ends the run and cleans up.
func (p *Pipeline) All(ctx context.Context, source Source) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		stopped := false
		_, err := p.Run(ctx, source, SinkFunc(func(doc Document) error {
			if !yield(doc, nil) {
				stopped = true
				return errStopped
			}
			return nil
		}))
		if err != nil && !stopped {
			yield(Document{}, err)
		}
	}
}

// distinct drops nil sinks, and repeats of one that has several roles.
func distinct(sinks ...Sink) []Sink {
	var unique []Sink
	for _, sink := range sinks {
		if sink != nil && !slices.ContainsFunc(unique, func(seen Sink) bool { return same(sink, seen) }) {
			unique = append(unique, sink)
		}
	}
	return unique
}

func same(a, b Sink) bool { return reflect.ValueOf(a).Comparable() && a == b }

// connect joins the source and the stages into one sequence.
// The first run is the source's, and the others are the stages'.
func connect(source Source, stages []Stage, runs []*Run) iter.Seq[Document] {
	docs := runs[0].guard(nil, func(run *Run, _ iter.Seq[Document]) iter.Seq[Document] {
		return run.watch(source(run))
	})
	runs = runs[1:]
	for len(stages) > 0 {
		steps := leadingSteps(stages)
		if len(steps) > 0 {
			docs = fusion{steps: steps, runs: runs[:len(steps)]}.process(docs)
		} else {
			docs = runs[0].guard(docs, stages[0].Process)
		}
		joined := max(len(steps), 1)
		stages, runs = stages[joined:], runs[joined:]
	}
	return docs
}

func leadingSteps(stages []Stage) []*step {
	var steps []*step
	for _, stage := range stages {
		s, ok := stage.(*step)
		if !ok {
			break
		}
		steps = append(steps, s)
	}
	return steps
}

// guard runs a source or stream stage: it counts what comes out, stops at the
// run's first error, and turns a panic into one.
func (r *Run) guard(in iter.Seq[Document], process func(*Run, iter.Seq[Document]) iter.Seq[Document]) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		var current lastRead
		downstream := false
		defer func() {
			if downstream {
				return // not this stage's panic
			}
			if p := recover(); p != nil {
				r.Fail(current.blame(panicError(p)))
			}
		}()
		if r.Err() != nil {
			return
		}
		tracked := func(yield func(Document) bool) {
			for doc := range in {
				current.set(doc)
				if !yield(doc) {
					r.stopReading()
					return
				}
			}
		}
		for doc := range process(r, tracked) {
			if r.Err() != nil {
				return
			}
			r.emitted(r.measure(&doc))
			downstream = true
			more := yield(doc)
			downstream = false
			if !more {
				return
			}
		}
	}
}

// A lastRead is the document that a stream stage took last, which it may do on
// a goroutine of its own.
type lastRead struct {
	mu    sync.Mutex
	doc   Document
	isSet bool
}

func (l *lastRead) set(doc Document) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.doc = doc
	l.isSet = true
}

func (l *lastRead) blame(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isSet {
		return err
	}
	return l.doc.blame(err)
}
