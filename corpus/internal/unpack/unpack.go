// Package unpack reads a file that may be compressed, through a window that
// parsers look into without copying. It keeps three endings apart: the end of
// the file, damage to it, and a failure to read it.
package unpack

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"

	windowBytes = 256 << 10
	// A window that a huge record has grown beyond this is not kept for reuse.
	maxPooledBytes = 4 << 20
)

// Damage is a fault in the compressed data.
type Damage struct {
	Err error
	// Trusted is the offset from which the bytes that were read may be wrong.
	Trusted int64
}

func (d *Damage) Error() string { return d.Err.Error() }

// A Reader is a window on a file's decompressed bytes.
type Reader struct {
	window     []byte
	start, end int   // of the unread bytes in window
	offset     int64 // of window[start] in the decompressed file
	err        error

	from   io.Reader // what fills the window
	file   file
	stored *bufio.Reader // over file
	gzip   members
	zstd   *zstd.Decoder
	packer string // "gzip", "zstd" or ""
	ring   [ringBytes]byte
}

var readers = sync.Pool{New: func() any { return &Reader{stored: bufio.NewReaderSize(nil, storedBytes)} }}

// Open tells the compression of r by its first bytes. It refuses zstd frames
// that need more than maxWindow bytes of history. The caller must Release the
// result.
func Open(ctx context.Context, r io.Reader, maxWindow int) *Reader {
	u := readers.Get().(*Reader)
	if u.window == nil {
		u.window = make([]byte, windowBytes)
	}
	u.start, u.end, u.offset, u.err, u.packer = 0, 0, 0, nil, ""
	u.file = file{ctx: ctx, r: r, ring: &u.ring}
	u.stored.Reset(&u.file)
	u.from = u.stored

	magic, _ := u.stored.Peek(4) // file gives any error again
	cutIn := func(whole string) bool { return len(magic) > 0 && strings.HasPrefix(whole, string(magic)) }
	switch {
	case IsGzip(magic), cutIn(gzipMagic):
		u.gzip.reset(u.stored, &u.file)
		u.from, u.packer = &u.gzip, "gzip"
	case IsZstd(magic), cutIn(zstdMagic):
		u.zstd, u.err = ResetZstd(u.zstd, u.stored, maxWindow)
		u.from, u.packer = u.zstd, "zstd"
	}
	if u.packer != "gzip" {
		u.file.ring = nil
	}
	return u
}

// IsGzip reports whether data starts like gzip.
func IsGzip(data []byte) bool { return bytes.HasPrefix(data, []byte(gzipMagic)) }

// IsZstd reports whether data starts with a zstd frame, skippable or not.
func IsZstd(data []byte) bool {
	return bytes.HasPrefix(data, []byte(zstdMagic)) ||
		len(data) >= 4 && data[0]&0xf0 == 0x50 && string(data[1:4]) == "\x2a\x4d\x18"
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

// Release ends the use of u and of all that Peek returned.
func (u *Reader) Release() {
	if len(u.window) > maxPooledBytes {
		u.window = nil
	}
	u.file, u.from = file{}, nil
	readers.Put(u)
}

// Compressed reports whether the file is.
func (u *Reader) Compressed() bool { return u.packer != "" }

// Compression returns "gzip", "zstd" or "".
func (u *Reader) Compression() string { return u.packer }

// DecodeUTF16 turns the rest of the file, which starts with a byte order mark,
// into UTF-8.
func (u *Reader) DecodeUTF16() {
	rest := io.MultiReader(bytes.NewReader(bytes.Clone(u.window[u.start:u.end])), u.from)
	u.from = transform.NewReader(rest, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder())
	u.start, u.end, u.err = 0, 0, nil
}

// Peek returns unread bytes: n or more, unless the stream ends first. They stay
// valid until the next Peek. Memory grows with the bytes that come, not with n.
func (u *Reader) Peek(n int) []byte {
	for u.end-u.start < n && u.err == nil {
		u.fill()
	}
	return u.window[u.start:u.end]
}

func (u *Reader) fill() {
	// Sliding only once half is spent moves each byte once, on average.
	if unread := u.window[u.start:u.end]; u.start >= len(unread) {
		u.start, u.end = 0, copy(u.window, unread)
	} else if u.end == len(u.window) {
		u.window = make([]byte, 2*len(u.window))
		u.start, u.end = 0, copy(u.window, unread)
	}
	n, err := u.from.Read(u.window[u.end:])
	u.end += n
	if err != nil {
		u.err = u.explain(err)
	}
}

// explain tells a failure to read the file from damage to it.
func (u *Reader) explain(err error) error {
	stored := u.file.offset - int64(u.stored.Buffered())
	switch {
	case u.file.failed():
		return u.file.err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrNoProgress):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &Damage{fmt.Errorf("the %s data is cut short at byte %d of the file", u.packer, stored), math.MaxInt64}
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd data needs a larger max_window_bytes: %w", err)
	case errors.Is(err, zstd.ErrUnknownDictionary):
		return errors.New("the zstd data needs a dictionary, which is not supported: decompress it first")
	}
	damage := &Damage{fmt.Errorf("the %s data is corrupt before byte %d of the file: %w", u.packer, stored, err), math.MaxInt64}
	if u.packer == "gzip" {
		damage.Trusted = u.gzip.verified
	}
	return damage
}

// Discard passes over n bytes that Peek returned.
func (u *Reader) Discard(n int) {
	u.start += n
	u.offset += int64(n)
}

// Read implements [io.Reader].
func (u *Reader) Read(p []byte) (int, error) {
	data := u.Peek(1)
	if len(data) == 0 {
		return 0, u.err
	}
	n := copy(p, data)
	u.Discard(n)
	return n, nil
}

// Offset returns the number of decompressed bytes passed over.
func (u *Reader) Offset() int64 { return u.offset }

// Err says why Peek gave less than was asked: io.EOF, a *Damage or a failure.
func (u *Reader) Err() error { return u.err }

// Sound reports whether the next n bytes exist, and are not known to be corrupt.
// It looks a little past them, so that a checksum that ends there is checked.
func (u *Reader) Sound(n int) bool {
	const lookahead = 64
	data := u.Peek(n + lookahead)
	if len(data) >= n+lookahead {
		return true
	}
	damage, damaged := errors.AsType[*Damage](u.err)
	return len(data) >= n && (!damaged || u.offset+int64(n) <= damage.Trusted)
}

// Resume moves on from damage to the next gzip member, if there is one.
func (u *Reader) Resume() bool {
	if u.from != &u.gzip {
		return false
	}
	u.Discard(u.end - u.start)
	if u.err = u.gzip.resume(); u.err != nil {
		u.err = u.explain(u.err)
	}
	return u.err == nil
}
