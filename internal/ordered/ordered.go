// Package ordered spreads work over goroutines and keeps the results in order.
package ordered

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// Items travel in batches, so that small ones do not drown in scheduling.
	batchBytes = 128 << 10
	// itemBytes is added to each item's size, so that empty ones fill a batch too.
	itemBytes = 512
	// windowBytes is what may be in flight for each worker. It lets the others
	// run ahead while one is held up by a slow item.
	windowBytes = 2 << 20
	// patience is how long a part-filled batch waits for a slow source.
	patience = 20 * time.Millisecond
)

// A Run is what [Map] needs of a pipeline's run, or of a task in one.
type Run interface {
	Context() context.Context
	Workers() int
	// Limiter returns a semaphore to hold while working, or nil.
	Limiter() chan struct{}
}

// Map yields work(worker, item) for each item of in, in order. Worker numbers
// are below run.Workers(), and no two calls with the same number overlap.
//
// It reads in on a goroutine of its own, a bounded number of bytes ahead as
// measured by size. It ends early with the run's context, so check that afterwards.
// All its goroutines have ended when it returns, and a panic on one of them is
// raised again in the caller's.
func Map[In, Out any](run Run, in iter.Seq[In], size func(In) int, work func(worker int, item In) Out) iter.Seq[Out] {
	return func(yield func(Out) bool) {
		ctx := run.Context()
		p := &pool[In, Out]{workers: run.Workers(), limit: run.Limiter(), size: size, work: work}
		p.changed.L = &p.mu
		defer p.finish()
		defer context.AfterFunc(ctx, p.stop)()

		p.start(func() { p.produce(in) })
		for worker := range p.workers {
			p.start(func() { p.serve(worker) })
		}
		for b := p.nextDone(); b != nil; b = p.nextDone() {
			for _, out := range b.out {
				if ctx.Err() != nil || !yield(out) {
					return
				}
			}
		}
	}
}

type batch[In, Out any] struct {
	in    []In
	out   []Out
	bytes int
	done  bool
}

type pool[In, Out any] struct {
	workers int
	size    func(In) int
	work    func(int, In) Out
	limit   chan struct{}
	running sync.WaitGroup

	mu       sync.Mutex
	changed  sync.Cond
	filling  *batch[In, Out]
	timer    *time.Timer       // seals filling
	queue    []*batch[In, Out] // sealed, in order
	taken    int               // how many of the queue workers have taken
	bytes    int               // in the queue
	ended    bool
	stopped  bool
	panicked error
}

// update changes the state and wakes whoever waits for it.
func (p *pool[In, Out]) update(change func()) {
	p.mu.Lock()
	change()
	p.mu.Unlock()
	p.changed.Broadcast()
}

func (p *pool[In, Out]) stop() { p.update(func() { p.stopped = true }) }

func (p *pool[In, Out]) start(f func()) {
	p.running.Go(func() {
		defer func() {
			if value := recover(); value != nil {
				p.update(func() { p.stopped, p.panicked = true, fmt.Errorf("%v\n%s", value, debug.Stack()) })
			}
		}()
		f()
	})
}

func (p *pool[In, Out]) finish() {
	p.stop()
	p.running.Wait()
	if p.panicked != nil {
		panic(p.panicked)
	}
}

func (p *pool[In, Out]) produce(in iter.Seq[In]) {
	p.timer = time.AfterFunc(patience, func() { p.update(p.seal) })
	defer p.timer.Stop()
	in(p.add)
	p.update(func() {
		p.seal()
		p.ended = true
	})
}

func (p *pool[In, Out]) add(item In) bool {
	size := p.size(item) + itemBytes
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.filling == nil {
		p.filling = &batch[In, Out]{in: make([]In, 0, batchBytes/size+1)}
		p.timer.Reset(patience)
	}
	p.filling.in = append(p.filling.in, item)
	p.filling.bytes += size
	if p.filling.bytes >= batchBytes {
		p.seal()
		p.changed.Broadcast()
	}
	// However large the items are, each worker gets one.
	for !p.stopped && p.bytes >= p.workers*windowBytes && len(p.queue) > p.workers {
		p.changed.Wait()
	}
	return !p.stopped
}

func (p *pool[In, Out]) seal() {
	if p.filling != nil {
		p.queue = append(p.queue, p.filling)
		p.bytes += p.filling.bytes
		p.filling = nil
	}
}

func (p *pool[In, Out]) serve(worker int) {
	for b := p.nextSealed(); b != nil; b = p.nextSealed() {
		p.process(worker, b)
		p.update(func() { b.done = true })
	}
}

func (p *pool[In, Out]) process(worker int, b *batch[In, Out]) {
	if p.limit != nil {
		p.limit <- struct{}{}
		defer func() { <-p.limit }()
	}
	b.out = make([]Out, len(b.in))
	for i, item := range b.in {
		b.out[i] = p.work(worker, item)
	}
	b.in = nil
}

// nextSealed returns a batch to work on, or nil if there will be none.
func (p *pool[In, Out]) nextSealed() *batch[In, Out] {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.stopped {
		if p.taken < len(p.queue) {
			p.taken++
			return p.queue[p.taken-1]
		}
		if p.ended {
			break
		}
		p.changed.Wait()
	}
	return nil
}

// nextDone returns the oldest batch once it is done, or nil if there will be none.
func (p *pool[In, Out]) nextDone() *batch[In, Out] {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.stopped && (len(p.queue) > 0 || !p.ended) {
		if len(p.queue) > 0 && p.queue[0].done {
			b := p.queue[0]
			p.queue[0] = nil
			p.queue = p.queue[1:]
			p.taken--
			p.bytes -= b.bytes
			p.changed.Broadcast()
			return b
		}
		p.changed.Wait()
	}
	return nil
}
