package job

import (
	"sync"
	"time"

	"github.com/refinedweb-go/refinedweb"
)

const progressInterval = 250 * time.Millisecond

// weight is a task's share of its phase's work, in no particular unit.
func (p *step) weight(index int) float64 {
	if p.inputs == nil {
		return 1
	}
	return float64(p.inputs[index].bytes() + 1)
}

// A watch sums the progress of a phase's tasks, and reports it on a timer.
type watch struct {
	report  func(refinedweb.Progress)
	started time.Time
	pending float64 // the weight of the tasks that were left at the start
	timer   *time.Timer

	mu      sync.Mutex
	ended   refinedweb.Progress // of the tasks that are over
	running map[*meter]bool     // nil once stopped
}

// A meter is one task's progress. A nil meter ignores what it is told.
type meter struct {
	watch    *watch
	weight   float64
	expected int64 // documents, if known
	refinedweb.Progress
}

func newWatch(p *step, pending []int, report func(refinedweb.Progress)) *watch {
	w := &watch{report: report, started: time.Now(), running: map[*meter]bool{}}
	w.ended.Phase = p.name
	for _, index := range pending {
		w.pending += p.weight(index)
	}
	w.update(func() { w.timer = time.AfterFunc(0, func() { w.update(w.tick) }) })
	return w
}

func (w *watch) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *watch) tick() {
	if w.report == nil || w.running == nil {
		return
	}
	sum := w.ended
	for m := range w.running {
		m.addTo(&sum)
	}
	sum.Fraction, sum.Elapsed = min(sum.Fraction, 1), time.Since(w.started)
	w.report(sum)
	w.timer.Reset(progressInterval)
}

func (m *meter) addTo(sum *refinedweb.Progress) {
	sum.Fraction += m.Fraction * m.weight / m.watch.pending
	sum.Documents += m.Documents
	sum.Bytes += m.Bytes
}

func (w *watch) begin(weight float64) *meter {
	m := &meter{watch: w, weight: weight}
	w.update(func() { w.running[m] = true })
	return m
}

func (w *watch) end(m *meter) {
	w.update(func() {
		delete(w.running, m)
		m.Fraction = 1
		m.addTo(&w.ended)
	})
}

// stop makes a last report.
func (w *watch) stop() {
	w.update(func() {
		w.tick()
		w.timer.Stop()
		w.running = nil
	})
}

func (m *meter) update(change func()) {
	if m != nil {
		m.watch.update(change)
	}
}

// expect sets the number of documents by which to measure the task.
func (m *meter) expect(documents int64) { m.update(func() { m.expected = documents }) }

// read measures the task by the bytes of its input file.
func (m *meter) read(done, size int64) {
	m.update(func() { m.Fraction = min(float64(done)/float64(max(size, 1)), 1) })
}

func (m *meter) documents(p refinedweb.Progress) {
	m.update(func() {
		if m.Documents, m.Bytes = p.Documents, p.Bytes; m.expected > 0 {
			m.Fraction = float64(p.Documents) / float64(m.expected)
		}
	})
}
