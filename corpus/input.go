package corpus

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// An Input is one file of a corpus, wherever it is kept.
type Input struct {
	// Name is the path or URL, as messages and [refinedweb.Origin] give it.
	Name string
	// Size is the number of bytes as stored, or -1 if that is unknown.
	Size int64
	// Version changes when the content does: a modification time or an ETag.
	// It may be empty.
	Version string
	// Listed is the path by which a listing such as warc.paths.gz gave the file,
	// which is the same on every mirror. It is empty for any other input.
	Listed string
	// Open returns the bytes as stored, from the start. Any error of the reader
	// but io.EOF fails the run, and never counts as damage to the file.
	Open func(context.Context) (io.ReadCloser, error)
}

var (
	// ErrMissing is for [Input.Open] to wrap when a server says that it has no such
	// file. That counts as damage, so that one gap in a listing need not stop a job.
	ErrMissing = errors.New("there is no such file")
	// ErrNoText is wrapped by the failure on a file whose records have no field
	// of the names in [Config.TextFields].
	ErrNoText = errors.New("no text field")
)

func fileInput(path string, info fs.FileInfo) Input {
	open := func(context.Context) (io.ReadCloser, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		return file, nil
	}
	return Input{Name: path, Size: info.Size(), Version: info.ModTime().UTC().Format(time.RFC3339Nano), Open: open}
}

// streamInput is for standard input and named pipes. Opening or reading those
// cannot be interrupted, so a goroutine does it, and the run need not wait.
func streamInput(name string, open func() (io.ReadCloser, error)) Input {
	return Input{Name: name, Size: -1, Open: func(ctx context.Context) (io.ReadCloser, error) {
		r, w := io.Pipe()
		go func() {
			defer context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })()
			w.CloseWithError(copyStream(ctx, w, open))
		}()
		return r, nil
	}}
}

func copyStream(ctx context.Context, w io.Writer, open func() (io.ReadCloser, error)) error {
	stream, err := open()
	if err != nil {
		return err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	_, err = io.CopyBuffer(w, struct{ io.Reader }{stream}, make([]byte, 64<<10))
	return err
}
