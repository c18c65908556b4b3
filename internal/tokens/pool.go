package tokens

import (
	"runtime"
	"sync"
)

// A pool keeps idle encoders. Unlike a [sync.Pool] it keeps them through garbage
// collections, which behind an extractor come faster than texts do.
type pool struct {
	create func() *encoder

	mu   sync.Mutex
	idle []*encoder
}

// The same bytes have other tokens as a word to normalise than as a plain
// piece, so each use has its own encoders.
var (
	wordEncoders  = pool{create: func() *encoder { return newEncoder().withWords() }}
	pieceEncoders = pool{create: newEncoder}
)

// get returns the encoder used last, which is likely still in this core's cache.
func (p *pool) get() *encoder {
	p.mu.Lock()
	if n := len(p.idle) - 1; n >= 0 {
		defer p.mu.Unlock()
		e := p.idle[n]
		p.idle[n], p.idle = nil, p.idle[:n]
		return e
	}
	p.mu.Unlock()
	return p.create()
}

// keptScratch is the most scratch that an idle encoder holds on to.
const keptScratch = 64 << 10

func (p *pool) put(e *encoder) {
	if cap(e.normal) > keptScratch || cap(e.spare) > keptScratch {
		e.normal, e.spare = nil, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) < 2*runtime.NumCPU() {
		p.idle = append(p.idle, e)
	}
}
