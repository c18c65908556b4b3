// Package blockzip compresses a stream on all cores. It cuts the stream into
// blocks of a fixed size and compresses each by itself, so the bytes that come
// out depend only on the bytes that went in.
package blockzip

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb/corpus/internal/deflate"
)

// A Method is a kind of compression.
type Method int

const (
	// None only buffers.
	None Method = iota
	// Gzip writes one member, as pigz does: each block ends on a byte boundary.
	Gzip
	// Zstd writes a frame, with a checksum, for each block, as pzstd does.
	Zstd
)

var blockBytes = [...]int{None: 64 << 10, Gzip: 1 << 20, Zstd: 2 << 20}

// maxPending bounds memory on large machines; no one writer feeds more cores.
const maxPending = 32

// A Writer compresses to another writer. It must end with Close or Abort.
type Writer struct {
	to      io.Writer
	method  Method
	filling *block
	pending []*block // being compressed, oldest first
	size    int64    // of the blocks that were sent
	crc     uint32
	err     error
}

type block struct {
	plain  []byte
	packed []byte
	done   chan struct{}
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// NewWriter returns a writer that compresses to w.
func NewWriter(w io.Writer, method Method) *Writer {
	return &Writer{to: w, method: method, filling: blocks.Get().(*block)}
}

// Write implements [io.Writer].
func (w *Writer) Write(p []byte) (written int, err error) {
	for written < len(p) && w.err == nil {
		b := w.filling
		room := blockBytes[w.method] - len(b.plain)
		if room == 0 {
			w.send(false)
			continue
		}
		n := min(room, len(p)-written)
		b.plain = append(b.plain, p[written:written+n]...)
		written += n
	}
	return written, w.err
}

// send starts on the block being filled, and writes out older ones.
func (w *Writer) send(last bool) {
	b := w.filling
	if w.method == None {
		w.write(b.plain)
		b.plain = b.plain[:0]
		return
	}
	if w.method == Gzip {
		if w.size == 0 {
			w.write([]byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff")) // no name, time or system
		}
		w.crc = crc32.Update(w.crc, crc32.IEEETable, b.plain)
	}
	w.size += int64(len(b.plain))
	w.pending = append(w.pending, b)
	w.filling = blocks.Get().(*block)
	b.done = make(chan struct{})
	if last {
		b.compress(w.method, true)
		w.drain(0)
		return
	}
	go b.compress(w.method, false)
	w.drain(min(runtime.GOMAXPROCS(0), maxPending))
}

// drain writes finished blocks, and waits until at most keep are pending.
func (w *Writer) drain(keep int) {
	for ; len(w.pending) > 0; w.pending = w.pending[1:] {
		b := w.pending[0]
		if len(w.pending) > keep {
			<-b.done
		}
		select {
		case <-b.done:
			w.write(b.packed)
			b.release()
		default:
			return
		}
	}
}

func (w *Writer) write(p []byte) {
	if w.err == nil && len(p) > 0 {
		_, w.err = w.to.Write(p)
	}
}

// Close ends the stream. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.err == nil {
		w.send(true)
	}
	if w.method == Gzip {
		w.write(binary.LittleEndian.AppendUint64(nil, uint64(w.size)<<32|uint64(w.crc)))
	}
	err := w.err
	w.Abort()
	return err
}

// Abort writes no more, and waits for the work under way.
func (w *Writer) Abort() {
	w.err = io.ErrClosedPipe
	w.drain(0)
	if w.filling != nil {
		w.filling.release()
		w.filling = nil
	}
}

func (b *block) release() {
	b.plain = b.plain[:0]
	blocks.Put(b)
}

var (
	deflaters    = sync.Pool{New: func() any { return new(deflate.Encoder) }}
	zstdEncoders = sync.Pool{New: func() any {
		// This cannot fail, since the options are valid.
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(blockBytes[Zstd]), zstd.WithZeroFrames(true))
		return w
	}}
)

func (b *block) compress(method Method, last bool) {
	defer close(b.done)
	if method == Zstd {
		encoder := zstdEncoders.Get().(*zstd.Encoder)
		defer zstdEncoders.Put(encoder)
		b.packed = encoder.EncodeAll(b.plain, b.packed[:0])
		return
	}
	encoder := deflaters.Get().(*deflate.Encoder)
	defer deflaters.Put(encoder)
	b.packed = encoder.Append(b.packed[:0], b.plain, last)
}
