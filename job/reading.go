package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

func (in input) file() corpus.Input {
	return corpus.Input{Name: in.Name, Size: in.Size, Version: in.Version, Open: in.open}
}

// reading returns the settings by which a phase reads its files.
func (w *workspace) reading(phase string) corpus.Config {
	config := w.Read
	if phase == protectPhase {
		config.TextField = cmp.Or(w.AgainstTextField, config.TextField)
	}
	return config
}

// refresh looks at a local file again.
func (in *input) refresh() error {
	if in.Path == "" {
		return nil
	}
	if _, err := os.Stat(in.Path); err != nil { // or Expand would take it for a pattern
		return err
	}
	found, err := corpus.Expand(in.Path)
	if err == nil {
		in.state, in.open = state{found[0].Size, found[0].Version}, found[0].Open
	}
	return err
}

// checkUnchanged fails if a task has read an input, and it is not now what it was.
func (w *workspace) checkUnchanged(reader string, index int, now input) error {
	m, err := w.readMark(doneDir, reader, index, nil)
	if errors.Is(err, fs.ErrNotExist) {
		m, err = w.readMark(undoneDir, reader, index, nil)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case now.Stream:
		return fmt.Errorf("the input %s is a stream that has been read, and may now hold other data", now.Name)
	case m.Read.state == now.state:
		return nil
	case m.Read.Size == now.Size && now.Path != "":
		if hash, err := hashFile(now.Path, xxh3.New(), 0); err != nil || hash == m.Read.Hash {
			return err
		}
	}
	return fmt.Errorf("the input %s has changed since it was read", now.Name)
}

// hashFile finishes a hash of a file that has reached offset.
func hashFile(path string, hash *xxh3.Hasher, offset int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = io.CopyBuffer(hash, io.NewSectionReader(file, offset, 1<<62), make([]byte, 16<<10))
	return fmt.Sprintf("%016x", hash.Sum64()), err
}

// fromInput returns an input's documents, and a check for when they have been
// read, which notes in the task's mark what the file was.
func (w *workspace) fromInput(t *task, reader string, in input) (refinedweb.Source, func(*refinedweb.StageReport) error, error) {
	planned := in.Size
	err := in.refresh()
	if err == nil && in.open == nil {
		in.open = w.Remote.Input(in.Name, in.Size, in.Version, slices.Concat(w.Inputs, w.Against)...).Open
	}
	if err == nil && in.Size != planned {
		err = fmt.Errorf("the input %s has changed since the job was planned", in.Name)
	}
	if err == nil {
		err = w.checkUnchanged(reader, t.index, in)
	}
	if err != nil {
		return nil, nil, err
	}
	tap := &tap{meter: t.meter, size: in.bytes(), hash: xxh3.New()}
	file := in.file()
	if !in.Stream {
		file.Open = func(ctx context.Context) (io.ReadCloser, error) { return tap.wrap(in.open(ctx)) }
	}
	return w.reading(reader).Source(file), func(*refinedweb.StageReport) (err error) {
		t.mark.Read = &reading{state: in.state}
		if in.Path == "" {
			return nil
		}
		if t.mark.Read.Hash, err = hashFile(in.Path, tap.hash, tap.offset); err == nil {
			err = in.refresh()
		}
		if err == nil && in.state != t.mark.Read.state {
			err = fmt.Errorf("the input %s changed while it was read", in.Name)
		}
		return err
	}, nil
}

// A tap hashes and counts a file's bytes as they are read.
type tap struct {
	io.ReadCloser
	meter        *meter
	hash         *xxh3.Hasher
	offset, size int64
}

func (t *tap) wrap(file io.ReadCloser, err error) (io.ReadCloser, error) {
	t.ReadCloser = file
	if at, ok := file.(io.ReaderAt); ok {
		return seekingTap{t, at, new(atomic.Int64)}, err
	}
	return t, err
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	_, _ = t.hash.Write(p[:n])
	t.offset += int64(n)
	t.meter.read(t.offset, t.size)
	return n, err
}

// A seekingTap also counts what is read out of order, as Parquet is.
type seekingTap struct {
	*tap
	file io.ReaderAt
	seen *atomic.Int64
}

func (t seekingTap) ReadAt(p []byte, offset int64) (int, error) {
	n, err := t.file.ReadAt(p, offset)
	t.meter.read(t.seen.Add(int64(n)), t.size)
	return n, err
}
