// Package unpack reads a file that may be compressed, through a window that
// parsers look into without copying. It keeps three endings apart: the end of
// the file, damage to it, and a failure to read it.
package unpack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/refinedweb-go/refinedweb/corpus/internal/inflate"
)

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"

	windowBytes = 256 << 10
	// A buffer that has grown beyond this is not kept for reuse.
	maxPooledBytes = 4 << 20
)

// Options say what a reader may use.
type Options struct {
	MaxWindow int   // a zstd frame that needs more history is refused
	Memory    int64 // zstd windows of over half of this take turns
	Workers   int   // goroutines that inflate gzip members
	Lend      bool  // [Reader.Keep] lends its memory
}

// Damage is a fault in the compressed data.
type Damage struct {
	Err error
	// Trusted is the offset from which the bytes that were read may be wrong.
	Trusted int64
}

func (d *Damage) Error() string { return d.Err.Error() }

// A Reader is a window on a file's decompressed bytes.
type Reader struct {
	unread []byte // in buffer, or in member
	offset int64  // of unread in the decompressed file
	err    error
	buffer []byte
	member *memory // of a whole gzip member, unless Keep has handed that on
	lend   bool

	packer string    // "gzip", "zstd" or ""
	from   io.Reader // what fills the buffer; nil for gzip
	file   file
	gzip   members
	zstd   frames
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// Open tells the compression of r by its first bytes. The caller must Release the result.
func Open(ctx context.Context, r io.Reader, options Options) *Reader {
	u := readers.Get().(*Reader)
	u.file.ctx = ctx
	u.file.r = r
	u.from = &u.file
	u.lend = options.Lend

	magic := u.file.peek(len(zstdMagic))
	cutIn := func(whole string) bool { return len(magic) > 0 && strings.HasPrefix(whole, string(magic)) }
	switch {
	case IsGzip(magic), cutIn(gzipMagic):
		u.packer = "gzip"
		u.from = nil
		u.gzip.file = &u.file
		u.gzip.ahead.workers = options.Workers
		u.gzip.ahead.pooled = options.Lend
		if u.gzip.decoder == nil {
			u.gzip.decoder = new(inflate.Decoder)
			u.gzip.history = make([]byte, 0, inflate.History+streamBytes)
		}
	case IsZstd(magic), cutIn(zstdMagic):
		u.packer = "zstd"
		u.from = &u.zstd
		u.zstd.file = &u.file
		u.zstd.options = options
	}
	return u
}

// Release ends the use of u and of all that Peek returned.
func (u *Reader) Release() {
	u.gzip.ahead.stop()
	u.member.release()
	*u = Reader{
		buffer: reusable(u.buffer),
		file:   file{buffer: reusable(u.file.buffer)[:0]},
		gzip:   members{decoder: u.gzip.decoder, history: u.gzip.history},
		zstd:   frames{decoder: u.zstd.stop()},
	}
	readers.Put(u)
}

func reusable(buffer []byte) []byte {
	if cap(buffer) > maxPooledBytes {
		return nil
	}
	return buffer
}

// IsGzip reports whether data starts like gzip.
func IsGzip(data []byte) bool { return bytes.HasPrefix(data, []byte(gzipMagic)) }

// IsZstd reports whether data starts with a zstd frame, skippable or not.
func IsZstd(data []byte) bool {
	return bytes.HasPrefix(data, []byte(zstdMagic)) ||
		len(data) >= 4 && data[0]&0xf0 == 0x50 && string(data[1:4]) == "\x2a\x4d\x18"
}

// Compression returns "gzip", "zstd" or "".
func (u *Reader) Compression() string { return u.packer }

// DecodeUTF16 turns the rest of the file, which starts with a byte order mark,
// into UTF-8.
func (u *Reader) DecodeUTF16() {
	rest := u.from
	if rest == nil {
		rest = &u.gzip
	}
	if u.err != nil {
		rest = failingReader{u.err}
	}
	wide := io.MultiReader(bytes.NewReader(bytes.Clone(u.unread)), rest)
	u.from = transform.NewReader(wide, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder())
	u.unread = nil
	u.err = nil
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// Peek returns unread bytes: n or more, unless the stream ends first. They stay
// valid until the next Peek. Memory grows with the bytes that come, not with n.
func (u *Reader) Peek(n int) []byte {
	for len(u.unread) < n && u.err == nil {
		if err := u.fill(); err != nil {
			u.err = u.explain(err)
		}
	}
	return u.unread
}

func (u *Reader) fill() error {
	if u.from != nil {
		u.makeRoom(readBytes)
		n, err := u.from.Read(u.unread[len(u.unread):cap(u.unread)])
		u.unread = u.unread[:len(u.unread)+n]
		return err
	}
	data, member, err := u.gzip.next()
	if member != nil && len(u.unread) == 0 {
		u.member.release()
		u.member = member
		u.unread = slices.Clip(data)
		return err
	}
	u.makeRoom(len(data))
	u.unread = append(u.unread, data...)
	member.release()
	return err
}

// makeRoom moves the unread bytes, unless n more fit behind them.
func (u *Reader) makeRoom(n int) {
	if cap(u.unread)-len(u.unread) < n {
		u.moveToBuffer(n)
		u.member.release()
		u.member = nil
	}
}

// moveToBuffer moves the unread bytes to the start of the buffer, with room for
// n more. It keeps half of the buffer free, so each byte is moved once, on average.
func (u *Reader) moveToBuffer(n int) {
	if size := max(2*len(u.unread)+n, windowBytes); size > len(u.buffer) {
		u.buffer = make([]byte, max(size, len(u.buffer)*3/2))
	}
	u.unread = append(u.buffer[:0], u.unread...)
}

// Keep returns bytes that Peek has returned as the caller's own. If they are lent,
// the caller may give them back by calling release, once; otherwise that is nil.
func (u *Reader) Keep(data []byte) (kept []byte, release func()) {
	owner := u.member
	if u.fillsMember(data) {
		u.moveToBuffer(0)
		u.member = nil
	} else {
		owner = allocate(len(data), u.lend)
		data = append(owner.bytes[:0], data...)
	}
	if owner.pooled {
		release = owner.release
	}
	return slices.Clip(data), release
}

// fillsMember reports whether data is much of a gzip member that has been read
// to its end, line ends aside, as a crawl's page is.
func (u *Reader) fillsMember(data []byte) bool {
	const maxUnread = 64
	if u.member == nil || len(data) == 0 || 4*len(data) < len(u.member.bytes) || len(u.unread) > maxUnread {
		return false
	}
	start := len(u.member.bytes) - cap(data)
	return start >= 0 && &u.member.bytes[start] == &data[0]
}

// explain tells a failure to read the file from damage to it.
func (u *Reader) explain(err error) error {
	_, explained := errors.AsType[*Damage](err)
	switch {
	case explained, errors.Is(err, io.ErrNoProgress):
		return err
	case u.file.failed():
		return u.file.err
	case errors.Is(err, io.EOF):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &Damage{fmt.Errorf("the %s data is cut short at byte %d of the file", u.packer, u.file.offset), math.MaxInt64}
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd data needs a larger max_window_bytes: %w", err)
	case errors.Is(err, zstd.ErrUnknownDictionary):
		return errors.New("the zstd data needs a dictionary, which is not supported: decompress it first")
	}
	damage := &Damage{fmt.Errorf("the %s data is corrupt near byte %d of the file: %w", u.packer, u.file.offset, err), math.MaxInt64}
	if u.from == nil {
		damage.Trusted = u.gzip.verified
	}
	return damage
}

// Discard passes over n bytes that Peek returned.
func (u *Reader) Discard(n int) {
	u.unread = u.unread[n:]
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
// It looks a little past them, so that a checksum that comes there is checked.
func (u *Reader) Sound(n int) bool {
	const lookahead = 64
	end := u.offset + int64(n)
	if u.from == nil && end <= u.gzip.verified && n <= len(u.unread) {
		return true
	}
	data := u.Peek(n + lookahead)
	if len(data) >= n+lookahead {
		return true
	}
	damage, damaged := errors.AsType[*Damage](u.err)
	return len(data) >= n && (!damaged || end <= damage.Trusted)
}

// Resume moves on from damage to the next gzip member, if there is one.
func (u *Reader) Resume() bool {
	if u.from != nil {
		return false
	}
	u.Discard(len(u.unread))
	u.err = nil
	if err := u.gzip.resume(); err != nil {
		u.err = u.explain(err)
	}
	return u.err == nil
}
