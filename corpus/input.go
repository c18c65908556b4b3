package corpus

import (
	"context"
	"errors"
	"io"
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
	// Open returns the bytes as stored, from the start. Any error of the reader
	// but io.EOF fails the run, and never counts as damage to the file.
	Open func(context.Context) (io.ReadCloser, error)
}

// ErrMissing is for [Input.Open] to wrap when a server says that it has no such
// file. That counts as damage, so that one gap in a listing need not stop a job.
var ErrMissing = errors.New("there is no such file")
