package refinedweb

import (
	"iter"
	"strings"
)

// A Stage is one step of a pipeline. It holds no state of a run, so one value
// can serve many runs at once.
//
// Most stages look at one document at a time: make those with [Filter], [Map]
// or [Step], which run on all cores. Implement Stage to see the whole stream.
//
// A stage may also have a method Fingerprint() string, which changes whenever
// its output would. Package job uses it to tell whether a run can resume.
type Stage interface {
	// Name labels the stage in reports.
	Name() string
	// Process returns the documents that leave the stage. It tells run of those
	// that it drops, and of errors. When in ends, run.Err says whether the
	// input was whole.
	Process(run *Run, in iter.Seq[Document]) iter.Seq[Document]
}

// Filter returns a stage that keeps the documents for which keep is true, and
// rejects the others as "filtered". Many goroutines call keep at once. Before
// extraction, a crawled page has a URL and a Page but no Text.
func Filter(name string, keep func(Document) bool) Stage {
	return Step(name, "", func(doc *Document, _ *Notes) error {
		if keep(*doc) {
			return nil
		}
		return Drop("filtered")
	})
}

// Map returns a stage that replaces each document with edit's result.
// Many goroutines call edit at once.
func Map(name string, edit func(Document) Document) Stage {
	return Step(name, "", func(doc *Document, _ *Notes) error {
		origin := doc.Origin
		*doc = edit(*doc)
		doc.Origin = origin // an edit cannot change which document this is
		return nil
	})
}

// Chain returns a stage that runs the given stages in order.
// A pipeline reports on each of them separately.
func Chain(stages ...Stage) Stage { return chain(flatten(stages)) }

type chain []Stage

func (c chain) Name() string {
	names := make([]string, len(c))
	for i, stage := range c {
		names[i] = stage.Name()
	}
	return strings.Join(names, "+")
}

// Process is reached only through a wrapper, as pipelines flatten chains.
func (c chain) Process(run *Run, in iter.Seq[Document]) iter.Seq[Document] {
	for _, stage := range c {
		in = stage.Process(run, in)
	}
	return in
}

func flatten(stages []Stage) []Stage {
	var flat []Stage
	for _, stage := range stages {
		if c, ok := stage.(chain); ok {
			flat = append(flat, c...)
		} else {
			flat = append(flat, stage)
		}
	}
	return flat
}

// Invalid returns a stage that fails any run with err before anything is read.
// A config's Stage method returns it for bad settings, so that building a
// pipeline needs no error checks.
func Invalid(name string, err error) Stage { return invalid{name, err} }

type invalid struct {
	name string
	err  error
}

func (s invalid) Name() string { return s.name }

func (s invalid) Process(run *Run, _ iter.Seq[Document]) iter.Seq[Document] {
	run.Fail(s.err)
	return func(func(Document) bool) {}
}

// A Source yields a run's input. It reports to run as the stage "read".
type Source func(run *Run) iter.Seq[Document]

// FromSeq returns a source of the given documents.
// Those without an origin are numbered from 1.
func FromSeq(docs iter.Seq[Document]) Source {
	return func(*Run) iter.Seq[Document] {
		return func(yield func(Document) bool) {
			var position int64
			for doc := range docs {
				position++
				if doc.Origin == (Origin{}) {
					doc.Origin = Origin{"document", position}
				}
				if !yield(doc) {
					return
				}
			}
		}
	}
}

// A Sink receives documents, one at a time. A run ends each of its sinks with
// Commit if all went well, and otherwise with Abort.
type Sink interface {
	Write(Document) error
	// Commit publishes what was written. If it fails, it cleans up as Abort does.
	Commit() error
	// Abort discards what was written, as far as it can.
	Abort()
}

// SinkFunc is a sink that hands each document to a function.
type SinkFunc func(Document) error

// Write calls f.
func (f SinkFunc) Write(doc Document) error { return f(doc) }

// Commit does nothing.
func (SinkFunc) Commit() error { return nil }

// Abort does nothing.
func (SinkFunc) Abort() {}
