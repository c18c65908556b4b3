package refinedweb

import (
	"iter"
	"sync"
)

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
				if !r.offer(doc, yield) {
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

// offer hands the stage a document. Unless the stage wants more, the stages before
// it stop: on a panic too, which would otherwise wait for them as it unwinds.
func (r *Run) offer(doc Document, take func(Document) bool) (more bool) {
	defer func() {
		if !more {
			r.stopReading()
		}
	}()
	return take(doc)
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
