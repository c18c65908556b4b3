package unpack

import (
	"context"
	"io"
)

const (
	storedBytes = 32 << 10 // are read at a time
	ringBytes   = 256 << 10
	// rewindBytes is how far the ring reaches back from any buffered byte.
	rewindBytes = ringBytes - 2*storedBytes
)

// A file is the bytes as stored. It remembers how reading them failed, since
// decompressors pass on an error such as a dropped connection's
// io.ErrUnexpectedEOF as if it were their own.
type file struct {
	ctx    context.Context
	r      io.Reader
	offset int64
	err    error

	ring   *[ringBytes]byte // the bytes before offset, if the file may be rewound
	replay []byte           // those after it, following a rewind
}

func (f *file) Read(p []byte) (n int, err error) {
	if f.err == nil {
		f.err = context.Cause(f.ctx)
	}
	switch {
	case len(f.replay) > 0:
		n = copy(p, f.replay)
		f.replay = f.replay[n:]
	case f.err == nil:
		n, f.err = f.r.Read(p)
		fallthrough
	default:
		err = f.err
	}
	if f.ring != nil {
		head := copy(f.ring[f.offset%ringBytes:], p[:n])
		copy(f.ring[:], p[head:n])
	}
	f.offset += int64(n)
	return n, err
}

// rewind goes back to an offset that the ring still holds.
func (f *file) rewind(offset int64) {
	again := make([]byte, f.offset-offset)
	head := copy(again, f.ring[offset%ringBytes:])
	copy(again[head:], f.ring[:])
	f.replay, f.offset = append(again, f.replay...), offset
}

func (f *file) failed() bool {
	return f.err != nil && f.err != io.EOF //nolint:errorlint // an error that wraps io.EOF is a failure
}
