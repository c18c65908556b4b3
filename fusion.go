package refinedweb

import (
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/refinedweb-go/refinedweb/internal/ordered"
)

// A fusion is a row of neighbouring steps, run as one pass on all cores. A
// worker takes a document through all of them, and the outcomes are counted and
// written in input order.
type fusion struct {
	steps []*step
	runs  []*Run // one for each step
	// wrapped is set for a step inside another stage, whose output the pipeline
	// counts already.
	wrapped bool
}

// A visit is one document's passage through a fusion.
type visit struct {
	doc     Document
	passed  []tally // on leaving each step that kept it
	err     error   // from the step that did not
	records []record
	aside   *aside // set instead of all else
}

// A record is evidence from one of a fusion's steps.
type record struct {
	step int
	doc  Document
}

// A worker has notes of its own for each step, so that workers never contend.
type worker struct {
	notes []Notes
	// These are of the document in hand.
	records []record
	draft   draft
}

func (f fusion) newWorker() *worker {
	w := &worker{notes: make([]Notes, len(f.steps))}
	for i := range w.notes {
		w.notes[i].draft = &w.draft
		w.notes[i].mask = f.runs[i].config.Mask
		w.notes[i].record = func(doc Document) { w.records = append(w.records, record{i, doc}) }
	}
	return w
}

func (f fusion) process(in iter.Seq[Document]) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		workers := make([]*worker, f.runs[0].Workers())
		for i := range workers {
			workers[i] = f.newWorker()
		}
		defer f.mergeNotes(workers)
		work := func(worker int, v visit) visit { return f.visit(v, workers[worker]) }
		for v := range ordered.Map(f.runs[0], f.arrivals(in), visit.footprint, work) {
			if !f.settle(v) {
				continue
			}
			if !yield(v.doc) {
				return
			}
		}
	}
}

func (f fusion) mergeNotes(workers []*worker) {
	for _, w := range workers {
		for i, run := range f.runs {
			run.Notes().add(&w.notes[i])
		}
	}
}

func (v visit) footprint() int {
	if v.aside != nil {
		return v.aside.doc.footprint()
	}
	return v.doc.footprint()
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

// visit takes a document through the steps, up to the first that rejects it.
func (f fusion) visit(v visit, w *worker) visit {
	if v.aside != nil {
		return v
	}
	v.passed = make([]tally, 0, len(f.steps))
	start := time.Now()
	var spent time.Duration
	for i, s := range f.steps {
		before := v.doc
		v.err = s.call(f.runs[i].Context(), &v.doc, &w.notes[i])
		now := time.Since(start)
		w.notes[i].Spend(now - spent)
		spent = now
		if v.err != nil {
			break
		}
		if i > 0 && v.doc.Text == before.Text && v.doc.Page == nil && before.Page == nil {
			// The same text need not be tokenised again.
			same := v.passed[i-1]
			same.group = f.runs[i].Group(v.doc)
			v.passed = append(v.passed, same)
		} else {
			v.passed = append(v.passed, f.runs[i].measure(v.doc))
		}
	}
	v.records = w.records
	w.records = nil
	w.draft = draft{}
	return v
}

// settle counts a visit, and reports whether its document goes on.
func (f fusion) settle(v visit) bool {
	if v.aside != nil {
		f.runs[0].setAside(*v.aside)
		return false
	}
	for _, r := range v.records {
		f.runs[r.step].Record(r.doc)
	}
	if !f.wrapped {
		for i, t := range v.passed {
			f.runs[i].emitted(t)
		}
	}
	if v.err == nil {
		return true
	}
	run := f.runs[len(v.passed)]
	if why, ok := errors.AsType[*verdict](v.err); ok {
		run.RejectBad(v.doc, why.reason, why.cause)
	} else {
		run.Fail(v.doc.blame(v.err))
	}
	return false
}
