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

// A board sums the progress of a phase's tasks, and reports it on a timer.
type board struct {
	phase   *Phase
	weight  int64 // of the tasks that were pending at the start
	report  func(refinedweb.Progress)
	started time.Time

	mu      sync.Mutex
	timer   *time.Timer
	ended   refinedweb.Progress // of the tasks that are over
	running map[*Meter]bool     // nil once stopped
}

func newBoard(p *Phase, pending []int, report func(refinedweb.Progress)) *board {
	b := &board{phase: p, report: report, started: time.Now(), running: map[*Meter]bool{}}
	b.ended.Phase = p.Name
	for _, task := range pending {
		b.weight += p.weight(task)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.timer = time.AfterFunc(0, b.tick)
	return b
}

func (b *board) shareOf(task int) float64 {
	return float64(b.phase.weight(task)) / float64(max(b.weight, 1))
}

func (b *board) tick() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.report == nil || b.running == nil {
		return
	}
	sum := b.ended
	for m := range b.running {
		m.addTo(&sum, float64(m.Done.Load())/float64(max(m.Total.Load(), 1)))
	}
	sum.Fraction = min(sum.Fraction, 1)
	sum.Elapsed = time.Since(b.started)
	b.report(sum)
	b.timer.Reset(progressInterval)
}

func (m *Meter) addTo(sum *refinedweb.Progress, fraction float64) {
	sum.Fraction += min(fraction, 1) * m.share
	sum.Documents += m.Documents.Load()
	sum.Bytes += m.Bytes.Load()
}

func (b *board) begin(task int) *Meter {
	m := &Meter{share: b.shareOf(task)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running[m] = true
	return m
}

func (b *board) end(m *Meter) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.running, m)
	m.addTo(&b.ended, 1)
}

// stop makes a last report.
func (b *board) stop() {
	b.tick()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.timer.Stop()
	b.running = nil
}
