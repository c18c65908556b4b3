package unpack

import (
	"context"
	"io"
	"slices"
)

// rewindBytes is how far back a file can at least be rewound.
const rewindBytes = 256 << 10

// A file is the bytes as stored. It remembers how reading them failed, since
// decompressors pass on an error such as a dropped connection's
// io.ErrUnexpectedEOF as if it were their own.
type file struct {
	ctx    context.Context
	r      io.Reader
	offset int64
	err    error

	rewindable bool
	recent     []byte // the bytes before offset
	replay     []byte // those after it, following a rewind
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
	if f.offset += int64(n); f.rewindable {
		if len(f.recent) >= 3*rewindBytes {
			f.recent = slices.Delete(f.recent, 0, len(f.recent)-2*rewindBytes)
		}
		f.recent = append(f.recent, p[:n]...)
	}
	return n, err
}

// rewind goes back to an offset that is among the recent bytes.
func (f *file) rewind(offset int64) {
	keep := len(f.recent) - int(f.offset-offset)
	f.replay = slices.Concat(f.recent[keep:], f.replay)
	f.recent, f.offset = f.recent[:keep], offset
}

func (f *file) failed() bool {
	return f.err != nil && f.err != io.EOF //nolint:errorlint // an error that wraps io.EOF is a failure
}
