// Package ordered spreads work over goroutines and keeps the results in order.
package ordered

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const (
	// Items travel in batches, so that small ones do not drown in scheduling.
	batchBytes = 128 << 10
	// The first batches are small and then double, so that a few slow items
	// reach all workers too.
	firstBatchBytes = itemBytes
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
		p := &pool[In, Out]{workers: run.Workers(), limit: run.Limiter(), size: size, work: work, full: firstBatchBytes}
		p.hasRoom.L = &p.mu
		p.hasWork.L = &p.mu
		p.hasResult.L = &p.mu
		defer p.finish()
		defer context.AfterFunc(ctx, p.stop)()

		p.start(func() { p.produce(in) })
		for b := p.nextDone(); b != nil; b = p.nextDone() {
			for _, out := range b.out {
				if ctx.Err() != nil || !yield(out) {
					return
				}
			}
			p.recycle(b)
		}
	}
}

type batch[In, Out any] struct {
	in    []In
	out   []Out
	bytes int
	done  bool
}

// A pool has one producer, some workers and one consumer. Each of the three has
// its own condition, so that a batch wakes one goroutine and not a hundred.
type pool[In, Out any] struct {
	workers int
	size    func(In) int
	work    func(int, In) Out
	limit   chan struct{}
	running sync.WaitGroup

	mu                          sync.Mutex
	hasRoom, hasWork, hasResult sync.Cond

	filling *batch[In, Out]
	full    int         // the bytes at which filling is sealed
	timer   *time.Timer // seals it sooner
	sealed  int         // batches so far

	queue []*batch[In, Out] // sealed, in order
	taken int               // how many of the queue workers have taken
	bytes int               // in the queue
	spare []*batch[In, Out]

	started, idle int // workers, which start only when there is work for them
	ended         bool
	stopped       bool
	panicked      error
}

func (p *pool[In, Out]) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.hasRoom.Signal()
	p.hasWork.Broadcast()
	p.hasResult.Signal()
}

func (p *pool[In, Out]) start(f func()) {
	p.running.Go(func() {
		defer func() {
			if value := recover(); value != nil {
				p.mu.Lock()
				p.panicked = fmt.Errorf("%v\n%s", value, debug.Stack())
				p.mu.Unlock()
				p.stop()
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
	p.timer = time.AfterFunc(patience, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.seal()
	})
	defer p.timer.Stop()
	in(p.add)

	p.mu.Lock()
	defer p.mu.Unlock()
	p.seal()
	p.ended = true
	p.hasResult.Signal()
}

func (p *pool[In, Out]) add(item In) bool {
	size := p.size(item) + itemBytes
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.filling == nil {
		p.filling = p.newBatch(p.full/size + 1)
		p.timer.Reset(patience)
	}
	p.filling.in = append(p.filling.in, item)
	p.filling.bytes += size
	if p.filling.bytes >= p.full {
		p.seal()
	}
	// However large the items are, each worker gets one.
	for !p.stopped && p.bytes >= p.workers*windowBytes && len(p.queue) > p.workers {
		p.hasRoom.Wait()
	}
	return !p.stopped
}

// newBatch needs the lock.
func (p *pool[In, Out]) newBatch(items int) *batch[In, Out] {
	if len(p.spare) == 0 {
		return &batch[In, Out]{in: make([]In, 0, items)}
	}
	b := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	return b
}

func (p *pool[In, Out]) recycle(b *batch[In, Out]) {
	clear(b.out)
	*b = batch[In, Out]{in: b.in[:0], out: b.out[:0]}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = append(p.spare, b)
}

// seal hands the batch that is filling to a worker. It needs the lock.
func (p *pool[In, Out]) seal() {
	if p.filling == nil || p.stopped {
		return
	}
	p.queue = append(p.queue, p.filling)
	p.bytes += p.filling.bytes
	p.filling = nil
	p.sealed++
	if p.sealed%p.workers == 0 {
		p.full = min(2*p.full, batchBytes)
	}

	if waiting := len(p.queue) - p.taken; waiting > p.idle && p.started < p.workers {
		worker := p.started
		p.started++
		p.start(func() { p.serve(worker) })
	}
	p.hasWork.Signal()
}

func (p *pool[In, Out]) serve(worker int) {
	for b := p.nextSealed(); b != nil; b = p.nextSealed() {
		p.process(worker, b)
		p.mu.Lock()
		b.done = true
		if b == p.queue[0] {
			p.hasResult.Signal()
		}
		p.mu.Unlock()
	}
}

func (p *pool[In, Out]) process(worker int, b *batch[In, Out]) {
	if p.limit != nil {
		p.limit <- struct{}{}
		defer func() { <-p.limit }()
	}
	b.out = slices.Grow(b.out, len(b.in))
	for _, item := range b.in {
		b.out = append(b.out, p.work(worker, item))
	}
	clear(b.in)
}

// nextSealed returns a batch to work on, or nil once the pool has stopped.
func (p *pool[In, Out]) nextSealed() *batch[In, Out] {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.stopped {
		if p.taken < len(p.queue) {
			p.taken++
			return p.queue[p.taken-1]
		}
		p.idle++
		p.hasWork.Wait()
		p.idle--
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
			p.hasRoom.Signal()
			return b
		}
		p.hasResult.Wait()
	}
	return nil
}
