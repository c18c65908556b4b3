package schedule

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/refinedweb-go/refinedweb"
)

const progressInterval = 250 * time.Millisecond

// A Meter is one task's progress, which any goroutine may add to.
type Meter struct {
	// Done of Total is how far the task is, in any unit.
	Done, Total atomic.Int64
	// Documents and Bytes count what it has read.
	Documents, Bytes atomic.Int64

	share float64 // of the phase's pending work
}

// A tracker sums the progress of a phase's tasks, and reports it on a timer.
type tracker struct {
	phase   *Phase
	weight  int64 // of the tasks that were pending at the start
	report  func(refinedweb.Progress)
	started time.Time

	mu      sync.Mutex
	timer   *time.Timer
	ended   refinedweb.Progress // of the tasks that are over
	running map[*Meter]bool     // nil once stopped
}

func newTracker(p *Phase, pending []int, report func(refinedweb.Progress)) *tracker {
	t := &tracker{phase: p, report: report, started: time.Now(), running: map[*Meter]bool{}}
	t.ended.Phase = p.Name
	for _, task := range pending {
		t.weight += p.weight(task)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = time.AfterFunc(0, t.tick)
	return t
}

func (t *tracker) shareOf(task int) float64 {
	return float64(t.phase.weight(task)) / float64(max(t.weight, 1))
}

func (t *tracker) tick() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.report == nil || t.running == nil {
		return
	}
	sum := t.ended
	for m := range t.running {
		m.addTo(&sum, float64(m.Done.Load())/float64(max(m.Total.Load(), 1)))
	}
	sum.Fraction = min(sum.Fraction, 1)
	sum.Elapsed = time.Since(t.started)
	t.report(sum)
	t.timer.Reset(progressInterval)
}

func (m *Meter) addTo(sum *refinedweb.Progress, fraction float64) {
	sum.Fraction += min(fraction, 1) * m.share
	sum.Documents += m.Documents.Load()
	sum.Bytes += m.Bytes.Load()
}

func (t *tracker) begin(task int) *Meter {
	m := &Meter{share: t.shareOf(task)}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running[m] = true
	return m
}

func (t *tracker) end(m *Meter) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.running, m)
	m.addTo(&t.ended, 1)
}

// stop makes a last report.
func (t *tracker) stop() {
	t.tick()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer.Stop()
	t.running = nil
}
