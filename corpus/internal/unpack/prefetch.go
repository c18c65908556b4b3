package unpack

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/refinedweb-go/refinedweb/corpus/internal/inflate"
)

// A crawl is compressed a record to a member, and members are independent. Where
// one ends is known only by inflating it, but it can be guessed: at the next bytes
// that look like a header. The four bytes before those then give its size, so it
// can be inflated on any core, straight into the memory that its page will keep.
//
// A guess counts only if the stream ends exactly there and passes its checksum.
// Any other member, the damaged ones among them, is left to be streamed. So the
// bytes and the faults that come out do not depend on the guesses or the cores.

const (
	maxGuessedBytes  = 2 << 20  // of a member, as stored
	maxInflatedBytes = 16 << 20 // of a member
	batchBytes       = 512 << 10
	minMemberBytes   = 10 + 2 + trailerBytes
)

// A guess is what may be one member.
type guess struct {
	offset int64 // in the file
	stored int
	size   int     // by its trailer; -1 if that is not credible
	data   *memory // nil unless the guess was right
}

// A batch is consecutive guesses that another goroutine inflates.
type batch struct {
	guesses []guess
	done    chan struct{}
}

// A prefetcher inflates whole members ahead of their reader.
type prefetcher struct {
	workers int
	pooled  bool  // members get memory that is used again
	scanned int64 // the offset in the file at which the next guess starts
	ready   []guess
	batches []*batch // oldest first
}

// batchesAlive counts the batches of all files, which share the cores and memory.
var batchesAlive atomic.Int64

// take returns the content of the member at the file's offset and passes over
// it, or returns nil if it has to be streamed.
func (p *prefetcher) take(f *file) *memory {
	if f.offset == 0 {
		return nil // most files have one member, and a pipe may be slow
	}
	g := p.guessAt(f)
	if g.data != nil {
		f.discard(g.stored)
	}
	return g.data
}

// guessAt returns the guess that starts at the file's offset, if there is one.
func (p *prefetcher) guessAt(f *file) guess {
	for {
		for len(p.ready) > 0 && p.ready[0].offset <= f.offset {
			g := p.ready[0]
			p.ready[0] = guess{}
			p.ready = p.ready[1:]
			if g.offset == f.offset {
				return g
			}
		}
		if len(p.ready) > 0 {
			return guess{}
		}
		p.scanned = max(p.scanned, f.offset)
		p.startBatches(f)
		if len(p.batches) == 0 {
			break
		}
		p.ready = p.wait()
	}
	if p.scanned != f.offset {
		return guess{}
	}
	g, ok := p.scan(f)
	if ok {
		g.inflate(f.unread(), p.pooled)
	}
	return g
}

// wait ends the oldest batch.
func (p *prefetcher) wait() []guess {
	b := p.batches[0]
	p.batches[0] = nil
	p.batches = p.batches[1:]
	<-b.done
	batchesAlive.Add(-1)
	return b.guesses
}

func (p *prefetcher) stop() {
	for len(p.batches) > 0 {
		p.wait()
	}
	*p = prefetcher{}
}

// scan returns the next guess, and leaves its bytes unread in the file's buffer.
func (p *prefetcher) scan(f *file) (g guess, ok bool) {
	start := int(p.scanned - f.offset)
	length := 0
	for searched := minMemberBytes; length == 0; {
		data := f.peek(start + searched + len(memberMagic) + 1)[start:]
		rest := data[min(searched, len(data)):]
		switch next := indexHeader(rest); {
		case next >= 0:
			length = searched + next
		case len(data) > maxGuessedBytes || len(data) < minMemberBytes:
			return guess{}, false
		case len(rest) <= len(memberMagic): // the file ends
			length = len(data)
		default:
			searched = len(data) - len(memberMagic)
		}
	}
	g = guess{offset: p.scanned, stored: length, size: -1}
	const maxRatio = 1032 // of DEFLATE
	if size := int64(binary.LittleEndian.Uint32(f.unread()[start+length-4:])); size <= min(maxInflatedBytes, maxRatio*int64(length)) {
		g.size = int(size)
	}
	p.scanned += int64(length)
	return g, true
}

// indexHeader finds the magic of a member, followed by valid flags.
func indexHeader(data []byte) int {
	for at := 0; ; at++ {
		i := bytes.Index(data[at:], []byte(memberMagic))
		if i < 0 || at+i+len(memberMagic) == len(data) {
			return -1
		}
		at += i
		if data[at+len(memberMagic)] < 0x20 {
			return at
		}
	}
}

// startBatches keeps a batch going for each worker, as far as other files leave room.
func (p *prefetcher) startBatches(f *file) {
	for p.workers > 1 && len(p.batches) <= p.workers && batchesAlive.Load() < 2*int64(runtime.GOMAXPROCS(0)) {
		first := p.scanned
		b := &batch{done: make(chan struct{})}
		for size := 0; size < batchBytes; {
			g, ok := p.scan(f)
			if !ok {
				break
			}
			b.guesses = append(b.guesses, g)
			size += max(g.size, g.stored)
		}
		if len(b.guesses) == 0 {
			return
		}
		stored := copies.Get().(*[]byte)
		*stored = append((*stored)[:0], f.unread()[first-f.offset:p.scanned-f.offset]...)
		p.batches = append(p.batches, b)
		batchesAlive.Add(1)
		go b.inflate(stored, p.pooled)
	}
}

var (
	copies   = sync.Pool{New: func() any { return new([]byte) }} // of the file's buffer, which moves on
	decoders = sync.Pool{New: func() any { return new(inflate.Decoder) }}
)

func (b *batch) inflate(stored *[]byte, pooled bool) {
	defer close(b.done)
	defer copies.Put(stored)
	for i := range b.guesses {
		g := &b.guesses[i]
		g.inflate((*stored)[g.offset-b.guesses[0].offset:], pooled)
	}
}

// inflate tries the guess, with which stored starts.
func (g *guess) inflate(stored []byte, pooled bool) {
	member := stored[:g.stored]
	header, err := headerSize(member)
	if err != nil || g.size < 0 {
		return
	}
	decoder := decoders.Get().(*inflate.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset()
	data := allocate(g.size, pooled)
	end, used, err := decoder.Decode(data.bytes, 0, member[header:])
	trailer := member[header+used:]
	if err != nil || len(trailer) != trailerBytes || checkTrailer(trailer, crc32.ChecksumIEEE(data.bytes), int64(end)) != nil {
		data.release()
		return
	}
	g.data = data
}
