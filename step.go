package refinedweb

import (
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"sync"
	"time"

	"github.com/refinedweb-go/refinedweb/internal/ordered"
)

// Step returns a stage that calls do on each document, from many goroutines at
// once. The function may edit the document and take notes for the report. It
// returns nil to keep the document, or the result of [Drop] or [Bad] to reject
// it. Any other error, or a panic, fails the run and names the document.
//
// The fingerprint stands for all settings that affect the output. It may be
// empty, and then a job resumes only under the same executable.
func Step(name, fingerprint string, do func(doc *Document, notes *Notes) error) Stage {
	return &step{name, fingerprint, do}
}

// Drop returns the error by which a [Step] rejects a document.
func Drop(reason string) error { return &verdict{reason: reason} }

// Bad returns the error by which a [Step] rejects a document that is broken or
// past a limit. See [Run.RejectBad].
func Bad(reason string, cause error) error { return &verdict{reason, cause} }

type verdict struct {
	reason string
	cause  error
}

func (v *verdict) Unwrap() error { return v.cause }

func (v *verdict) Error() string {
	if v.cause == nil {
		return v.reason
	}
	return v.reason + ": " + v.cause.Error()
}

type step struct {
	name, fingerprint string
	do                func(*Document, *Notes) error
}

func (s *step) Name() string        { return s.name }
func (s *step) Fingerprint() string { return s.fingerprint }

// PerShard tells package job that cutting the input into shards changes nothing.
func (s *step) PerShard() {}

// Process is reached only through a wrapper, whose documents the pipeline
// counts already.
func (s *step) Process(run *Run, in iter.Seq[Document]) iter.Seq[Document] {
	return fusion{steps: []*step{s}, runs: []*Run{run}, wrapped: true}.process(in)
}

func (s *step) call(doc *Document, notes *Notes) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = panicError(p)
		}
	}()
	return s.do(doc, notes)
}

func panicError(p any) error { return fmt.Errorf("panic: %v\n%s", p, debug.Stack()) }

// A fusion is a row of neighbouring steps, run as one pass on all cores.
type fusion struct {
	steps   []*step
	runs    []*Run // one for each step
	wrapped bool
}

// A visit is one document's passage through a fusion.
type visit struct {
	doc   Document
	sizes []int // on leaving each step that kept it
	err   error // from the step that did not
	aside *aside
}

func (f fusion) process(in iter.Seq[Document]) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		run := f.runs[0]
		notes := make([][]Notes, run.Workers()) // by worker and step, so that none contend
		for worker := range notes {
			notes[worker] = make([]Notes, len(f.steps))
		}
		defer func() {
			for _, taken := range notes {
				for i := range taken {
					f.runs[i].Notes().add(&taken[i])
				}
			}
		}()
		size := func(v visit) int {
			if v.aside != nil {
				return v.aside.doc.footprint()
			}
			return v.doc.footprint()
		}
		work := func(worker int, v visit) visit { return f.visit(v, notes[worker]) }
		for v := range ordered.Map(run.Context(), run.Workers(), f.arrivals(in), size, work) {
			if f.settle(v) && !yield(v.doc) {
				return
			}
		}
	}
}

// arrivals merges the input with what earlier stages set aside meanwhile, so
// that the side sinks too are written in an order that no timing can change.
func (f fusion) arrivals(in iter.Seq[Document]) iter.Seq[visit] {
	return func(yield func(visit) bool) {
		var mu sync.Mutex // a stream stage may reject from goroutines of its own
		open := true
		send := func(v visit) bool {
			mu.Lock()
			defer mu.Unlock()
			open = open && yield(v)
			return open
		}
		if !f.wrapped {
			queue := func(a aside) { send(visit{aside: &a}) }
			f.runs[0].queue.Store(&queue)
			defer f.runs[0].queue.Store(nil)
		}
		for doc := range in {
			if !send(visit{doc: doc}) {
				return
			}
		}
	}
}

func (f fusion) visit(v visit, notes []Notes) visit {
	if v.aside != nil {
		return v
	}
	v.sizes = make([]int, 0, len(f.steps))
	start := time.Now()
	var spent time.Duration
	for i, s := range f.steps {
		v.err = s.call(&v.doc, &notes[i])
		now := time.Since(start)
		notes[i].Spend(now - spent)
		spent = now
		if v.err != nil {
			break
		}
		v.sizes = append(v.sizes, v.doc.Size())
	}
	return v
}

// settle books a visit, in input order, and reports whether its document goes on.
func (f fusion) settle(v visit) bool {
	if v.aside != nil {
		f.runs[0].setAside(*v.aside)
		return false
	}
	if !f.wrapped {
		for i, size := range v.sizes {
			f.runs[i].emitted(size)
		}
	}
	if v.err == nil {
		return true
	}
	run := f.runs[len(v.sizes)]
	if why, ok := errors.AsType[*verdict](v.err); ok {
		run.RejectBad(v.doc, why.reason, why.cause)
	} else {
		run.Fail(fmt.Errorf("%s: %w", run.describe(v.doc), v.err))
	}
	return false
}

// footprint is about how much memory a document holds.
func (d Document) footprint() int {
	n := d.Size() + len(d.URL)
	for _, field := range d.Fields {
		n += len(field.Value)
	}
	return n
}
