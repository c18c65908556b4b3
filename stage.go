package refinedweb

import (
	"iter"
	"slices"
	"strings"
)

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
	for len(c) > 0 {
		steps := leadingSteps(c)
		if len(steps) > 0 {
			in = fusion{steps: steps, runs: slices.Repeat([]*Run{run}, len(steps)), wrapped: true}.process(in)
		} else {
			in = c[0].Process(run, in)
		}
		c = c[max(len(steps), 1):]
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

func (s invalid) Name() string   { return s.name }
func (s invalid) Describe() Info { return Info{Scope: PerDocument, Err: s.err} }

func (s invalid) Process(run *Run, _ iter.Seq[Document]) iter.Seq[Document] {
	run.Fail(s.err)
	return func(func(Document) bool) {}
}

// SinkFunc is a sink that hands each document to a function.
type SinkFunc func(Document) error

// Write calls f.
func (f SinkFunc) Write(doc Document) error { return f(doc) }

// Commit does nothing.
func (SinkFunc) Commit() error { return nil }

// Abort does nothing.
func (SinkFunc) Abort() {}
