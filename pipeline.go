package refinedweb

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"
)

// Apply yields the documents of in that pass the stages. If the input or a
// stage fails, the last pair carries the error. It is [Pipeline.All] with the
// default settings.
func Apply[In Input](ctx context.Context, in In, stages ...Stage) iter.Seq2[Document, error] {
	return New(stages...).All(ctx, in)
}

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
func (p *Pipeline) Run[In Input](ctx context.Context, in In, sink Sink) (*Report, error) {
	return p.run(ctx, sourceOf(in), sink)
}

func (p *Pipeline) run(ctx context.Context, source Source, sink Sink) (*Report, error) {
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
		if !s.deliver(doc, sink) {
			break
		}
	}
	err := context.Cause(s.ctx)
	s.closeReport(runs, err != nil)
	for err == nil && len(open) > 0 {
		next := open[0]
		open = open[1:]
		if failure := next.Commit(); failure != nil {
			err = stageError("write", failure)
		}
	}
	return s.report, err
}

var errStopped = errors.New("the caller stopped reading")

// All yields the documents that pass all stages. If the run fails, the last
// pair carries the error. Leaving the loop early ends the run and cleans up.
func (p *Pipeline) All[In Input](ctx context.Context, in In) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		stopped := false
		_, err := p.Run(ctx, in, SinkFunc(func(doc Document) error {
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
