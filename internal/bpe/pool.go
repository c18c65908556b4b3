package bpe

import (
	"runtime"
	"sync"
)

// A Pool keeps idle encoders, up to two a core. Unlike a [sync.Pool] it keeps
// them, and so their caches, through garbage collections, which behind an
// extractor come faster than texts do.
type Pool[E any] struct {
	New func() *E

	mu   sync.Mutex
	idle []*E
}

// Get returns the encoder used last, which is likely still in this core's cache.
func (p *Pool[E]) Get() *E {
	p.mu.Lock()
	last := len(p.idle) - 1
	if last < 0 {
		p.mu.Unlock()
		return p.New()
	}
	e := p.idle[last]
	p.idle[last] = nil
	p.idle = p.idle[:last]
	p.mu.Unlock()
	return e
}

// Put takes an encoder back.
func (p *Pool[E]) Put(e *E) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) < 2*runtime.NumCPU() {
		p.idle = append(p.idle, e)
	}
}
