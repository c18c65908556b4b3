package unpack

import (
	"context"
	"io"
)

const (
	readBytes = 64 << 10 // are asked of the file at a time
	// rewindBytes is how many bytes that have been passed over stay at hand.
	rewindBytes = 64 << 10
)

// A file is a buffer of the bytes as stored. It remembers how reading them failed,
// since decompressors pass on an error such as a dropped connection's
// io.ErrUnexpectedEOF as if it were their own.
type file struct {
	ctx    context.Context
	r      io.Reader
	err    error
	buffer []byte
	start  int   // of the unread bytes in buffer
	offset int64 // of those in the file
}

func (f *file) unread() []byte { return f.buffer[f.start:] }

// discard passes over n unread bytes, or goes back by up to rewindBytes.
func (f *file) discard(n int) {
	f.start += n
	f.offset += int64(n)
}

// peek returns the unread bytes: n or more, unless the file ends or fails first.
func (f *file) peek(n int) []byte {
	for len(f.unread()) < n && f.fill() {
	}
	return f.unread()
}

// fill reads once more, and reports whether that could be done.
func (f *file) fill() bool {
	if f.err != nil {
		return false
	}
	if cap(f.buffer)-len(f.buffer) < readBytes {
		kept := f.buffer[max(f.start-rewindBytes, 0):]
		if size := 3*len(kept) + 2*readBytes; size > 2*cap(f.buffer) {
			f.buffer = make([]byte, 0, size)
		}
		f.buffer = append(f.buffer[:0], kept...)
		f.start = min(f.start, rewindBytes)
	}
	n := f.readInto(f.buffer[len(f.buffer):][:readBytes])
	f.buffer = f.buffer[:len(f.buffer)+n]
	return true
}

func (f *file) readInto(p []byte) (n int) {
	if f.err == nil {
		f.err = context.Cause(f.ctx)
	}
	if f.err == nil {
		n, f.err = f.r.Read(p)
	}
	return n
}

// Read passes the buffer by once that is empty. It cannot be mixed with going back.
func (f *file) Read(p []byte) (int, error) {
	if n := copy(p, f.unread()); n > 0 {
		f.discard(n)
		return n, nil
	}
	n := f.readInto(p)
	f.offset += int64(n)
	if n > 0 {
		return n, nil
	}
	return 0, f.err
}

// errShort explains why fewer bytes have come than were needed.
func (f *file) errShort() error {
	if f.err == io.EOF { //nolint:errorlint // an error that wraps io.EOF is a failure
		f.discard(len(f.unread()))
		return io.ErrUnexpectedEOF
	}
	return f.err
}

func (f *file) failed() bool {
	return f.err != nil && f.err != io.EOF //nolint:errorlint // an error that wraps io.EOF is a failure
}
