package refinedweb

import (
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

// An arrival is a document for the steps or, in its place, one that an earlier
// stage has set aside.
type arrival struct {
	doc   Document
	aside *aside
}

// A visit is what came of an arrival.
type visit struct {
	doc     *Document
	passed  []tally  // on leaving each step that kept it
	dropped *verdict // by the step that did not
	err     error    // of that step, if it failed instead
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
	notes   []Notes
	tallies []tally // room for those of the next visits
	// These are of the document in hand.
	records []record
	draft   draft
}

// takeTallies returns an empty slice with room for a tally of each step.
func (w *worker) takeTallies() []tally {
	const visits = 64
	steps := len(w.notes)
	if len(w.tallies) < steps {
		w.tallies = make([]tally, visits*steps)
	}
	taken := w.tallies[:0:steps]
	w.tallies = w.tallies[steps:]
	return taken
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
		defer f.mergeNotes(workers)
		work := func(i int, a arrival) visit {
			if a.aside != nil {
				return visit{aside: a.aside}
			}
			if workers[i] == nil {
				workers[i] = f.newWorker()
			}
			return f.visit(new(a.doc), workers[i])
		}
		for v := range ordered.Map(f.runs[0], f.arrivals(in), arrival.footprint, work) {
			if !f.settle(v) {
				continue
			}
			if !yield(*v.doc) {
				return
			}
		}
	}
}

func (f fusion) mergeNotes(workers []*worker) {
	for _, w := range workers {
		if w == nil {
			continue
		}
		for i, run := range f.runs {
			run.Notes().add(&w.notes[i])
		}
	}
}

func (a arrival) footprint() int {
	if a.aside != nil {
		return a.aside.doc.Footprint()
	}
	return a.doc.Footprint()
}

// arrivals merges the input with what earlier stages set aside meanwhile, so
// that the side sinks too are written in an order that no timing can change.
func (f fusion) arrivals(in iter.Seq[Document]) iter.Seq[arrival] {
	return func(yield func(arrival) bool) {
		var mu sync.Mutex // a stream stage may reject from goroutines of its own
		open := true
		send := func(a arrival) bool {
			mu.Lock()
			defer mu.Unlock()
			open = open && yield(a)
			return open
		}
		queue := func(a aside) { send(arrival{aside: &a}) }
		f.runs[0].queue.CompareAndSwap(nil, &queue) // fusions in one wrapper share a run
		defer f.runs[0].queue.CompareAndSwap(&queue, nil)
		for doc := range in {
			if !send(arrival{doc: doc}) {
				return
			}
		}
	}
}

// visit takes a document through the steps, up to the first that rejects it.
func (f fusion) visit(doc *Document, w *worker) visit {
	v := visit{doc: doc, passed: w.takeTallies()}
	start := sinceStartUp()
	for i, s := range f.steps {
		run, notes := f.runs[i], &w.notes[i]
		text, page := doc.Text, doc.Page
		v.dropped, v.err = s.judge(run.Context(), doc, notes)
		end := sinceStartUp()
		notes.Spend(end - start)
		start = end
		if v.dropped != nil {
			notes.sampleRejected(*doc, v.dropped.reason)
		}
		if v.dropped != nil || v.err != nil {
			break
		}
		if page == nil && doc.Text != text {
			doc.moveSpans(text)
		}
		var t tally
		switch {
		case f.wrapped: // the pipeline measures what leaves the wrapper
		case i > 0 && doc.Text == text && doc.Page == nil && page == nil:
			t = v.passed[i-1] // the same text need not be tokenised again
			t.group = run.Group(*doc)
		default:
			t = run.measure(doc)
		}
		v.passed = append(v.passed, t)
	}
	v.records = w.records
	w.records = nil
	w.draft = draft{}
	return v
}

var startUp = time.Now()

// sinceStartUp reads one clock, where time.Now reads two.
func sinceStartUp() time.Duration { return time.Since(startUp) }

// settle counts a visit, and reports whether its document goes on. It runs on
// one goroutine, so all that need not be done in order is left to visit.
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
	switch {
	case v.dropped != nil:
		f.runs[len(v.passed)].reject(*v.doc, *v.dropped)
		return false
	case v.err != nil:
		f.runs[len(v.passed)].Fail(v.doc.blame(v.err))
		return false
	}
	return true
}
