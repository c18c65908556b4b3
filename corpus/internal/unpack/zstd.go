package unpack

import (
	"bytes"
	"context"
	"io"
	"math/bits"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"
)

// A zstd frame (RFC 8878) declares the window of history that its decoder must
// keep: 2 GiB after zstd --long=31, however small the file. The library allocates
// all of that at once. But no match can reach back further than the frame has
// come, so a frame is decoded with a smaller window written into its header until
// it nearly fills that, and then again from its start with a larger one.

const (
	firstWindow   = 8 << 20 // what zstd's usual levels need at most
	windowGrowth  = 4
	maxBlockBytes = 128 << 10
	windowByte    = 5 // in the header of a frame that has several segments
)

// frames reads zstd frame by frame.
type frames struct {
	file    *file
	options Options
	decoder *zstd.Decoder
	frame   frame
	inside  bool

	declared int64 // the frame's window
	window   int64 // the one in use
	largest  int64 // of those that decoder has had
	decoded  int64 // of the frame
	hasTurn  bool  // it holds largeWindow
}

// A frame reads the bytes of one frame from a file, and then ends.
type frame struct {
	file     *file
	left     int64 // of the current header or block
	last     bool
	checksum bool
	keep     bool
	kept     []byte // all so far, if it may be decoded again
}

func (f *frame) Read(p []byte) (int, error) {
	if f.left == 0 {
		if err := f.nextBlock(); err != nil {
			return 0, err
		}
	}
	n, err := f.file.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	if f.keep {
		f.kept = append(f.kept, p[:n]...)
	}
	if err != nil {
		return n, f.file.errShort()
	}
	return n, nil
}

func (f *frame) nextBlock() error {
	const headerBytes, checksumBytes, runLength = 3, 4, 1
	if f.last {
		return io.EOF
	}
	data := f.file.peek(headerBytes)
	if len(data) < headerBytes {
		return f.file.errShort()
	}
	header := int64(data[0]) | int64(data[1])<<8 | int64(data[2])<<16
	f.last = header&1 == 1
	f.left = headerBytes + header>>3
	if header>>1&3 == runLength {
		f.left = headerBytes + 1
	}
	if f.last && f.checksum {
		f.left += checksumBytes
	}
	return nil
}

func (z *frames) Read(p []byte) (int, error) {
	if !z.inside {
		if err := z.open(); err != nil {
			return 0, err
		}
	}
	if z.frame.keep && z.decoded+int64(len(p))+2*maxBlockBytes > z.window {
		p = p[:min(len(p), maxBlockBytes)]
		if z.decoded+3*maxBlockBytes > z.window {
			if err := z.decodeWith(z.window * windowGrowth); err != nil {
				return 0, err
			}
		}
	}
	n, err := z.decoder.Read(p)
	z.decoded += int64(n)
	if z.hasTurn {
		largeWindow.progress.Add(1)
	}
	if err == io.EOF { //nolint:errorlint // an error that wraps io.EOF is a failure
		z.inside = false
		return n, nil
	}
	return n, err
}

// open starts on the next frame.
func (z *frames) open() error {
	data := z.file.peek(zstd.HeaderMaxSize)
	if len(data) == 0 {
		return z.file.err
	}
	var header zstd.Header
	if err := header.Decode(data); err == io.ErrUnexpectedEOF { //nolint:errorlint // Decode does not wrap it
		return z.file.errShort()
	} else if err != nil {
		return err
	}
	declared := header.WindowSize
	if header.SingleSegment {
		declared = header.FrameContentSize
	}
	if declared > uint64(max(z.options.MaxWindow, zstd.MinWindowSize)) {
		return zstd.ErrWindowSizeExceeded
	}
	z.frame = frame{file: z.file, left: int64(header.SkippableSize), last: header.Skippable, checksum: header.HasCheckSum}
	z.frame.kept = bytes.Clone(data[:header.HeaderSize])
	z.file.discard(header.HeaderSize)
	z.declared = int64(declared)
	z.decoded = 0
	z.inside = true
	if header.SingleSegment { // it fills its window
		return z.decodeWith(z.declared)
	}
	return z.decodeWith(firstWindow)
}

// decodeWith decodes the frame from its start to where it was, in a window of
// the given size, which is a power of two, or else of the declared one.
func (z *frames) decodeWith(window int64) (err error) {
	stored := z.frame.kept
	z.window = min(window, z.declared)
	z.frame.keep = window < z.declared
	if z.frame.keep {
		stored = bytes.Clone(stored[:windowByte+1])
		stored[windowByte] = byte(bits.Len64(uint64(window))-11) << 3
	}
	replay := io.MultiReader(bytes.NewReader(stored), bytes.NewReader(z.frame.kept[len(stored):]), &z.frame)
	if !z.frame.keep {
		z.frame.kept = nil
	}
	if z.window > max(firstWindow, z.options.Memory/2) && !z.hasTurn {
		z.hasTurn = largeWindow.take(z.file.ctx)
	}
	if z.decoder, err = ResetZstd(z.decoder, replay, z.options.MaxWindow); err != nil {
		return err
	}
	z.largest = max(z.largest, z.window)
	_, err = io.CopyN(io.Discard, z.decoder, z.decoded)
	return err
}

// stop returns the decoder, if it is small enough to be kept for another file.
func (z *frames) stop() *zstd.Decoder {
	decoder := z.decoder
	if z.largest > firstWindow {
		decoder = nil
	}
	hadTurn := z.hasTurn
	*z = frames{}
	if hadTurn {
		debug.FreeOSMemory() // before the next window is allocated
		<-largeWindow.held
	}
	return decoder
}

// largeWindow lets the windows that do not fit their runs' memory take turns.
var largeWindow = turns{held: make(chan struct{}, 1)}

type turns struct {
	held     chan struct{}
	progress atomic.Int64
}

// take waits for the turn, and reports whether it got it. It gives up on a holder
// that has stopped reading, which may itself be waiting for the caller.
func (t *turns) take(ctx context.Context) bool {
	const patience = 10 * time.Second
	for {
		before := t.progress.Load()
		select {
		case t.held <- struct{}{}:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(patience):
			if t.progress.Load() == before {
				return false
			}
		}
	}
}

// ResetZstd points d, or a new decoder if d is nil, at r. The decoder starts no
// goroutine, so it needs no Close.
func ResetZstd(d *zstd.Decoder, r io.Reader, maxWindow int) (*zstd.Decoder, error) {
	limit := zstd.WithDecoderMaxWindow(uint64(max(maxWindow, zstd.MinWindowSize)))
	if d == nil {
		// Otherwise a small bytes.Buffer would be decoded whole, past any limit.
		return zstd.NewReader(r, limit, zstd.WithDecoderConcurrency(1), zstd.WithDecodeBuffersBelow(0))
	}
	return d, d.ResetWithOptions(r, limit)
}
