package job

// A job must not mix what it has read of a file with what the file holds later.
// So each task notes how it found its inputs, and others compare.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
)

// A reading is an input as a task found it. The hash lets a job resume after its
// inputs were copied or restored, which changes their times.
type reading struct {
	state
	Hash string `json:"hash,omitempty"`
}

// readings returns how the inputs of a batch were found when they were read.
// The entries of those that have not been read are nil.
func (w *workspace) readings(reader string, batches []batch, task int) ([]*reading, error) {
	b := batches[task]
	readings := make([]*reading, b.Count)
	if b.isPiece() {
		reader = splitPhase
		task = w.splitOf(task)
	}
	m, err := decodeMark(w.tasks.MarkPath(reader, task), nil)
	if errors.Is(err, fs.ErrNotExist) {
		m, err = decodeMark(w.tasks.UndonePath(reader, task), nil)
	}
	switch {
	case err == nil:
		for i := range min(len(m.Inputs), b.Count) {
			readings[i] = m.Inputs[i].Read
		}
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case reader == readPhase:
		checkpoints := w.readJournal(task)
		for i := range readings {
			if checkpoints[i] != nil {
				readings[i] = checkpoints[i].Read
			}
		}
	}
	return readings, nil
}

// check fails if an input has been read, and is not now what it was.
func (r *reading) check(now input) error {
	switch {
	case r == nil:
		return nil
	case now.Stream:
		return fmt.Errorf("the input %s is a stream that has been read, and may now hold other data", now.Name)
	case r.state == now.state, r.Size < 0, now.Size < 0: // a listing gives nothing to compare
		return nil
	case r.Size == now.Size && now.Path != "":
		hash, err := hashFile(now.Path, xxh3.New(), 0)
		if err != nil || hash == r.Hash {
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
	_, err = io.Copy(hash, io.NewSectionReader(file, offset, math.MaxInt64-offset))
	return hexHash(hash), err
}

func hexHash(hash *xxh3.Hasher) string { return fmt.Sprintf("%016x", hash.Sum64()) }

// resolve readies an entry of the manifest for opening. It looks at a local file again.
func (w *workspace) resolve(in input) (input, error) {
	if in.Path == "" {
		if in.open == nil {
			in.open = w.Remote.Input(in.location(), in.Size, in.Version, slices.Concat(w.Inputs, w.Against)...).Open
		}
		return in, nil
	}
	if _, err := os.Stat(in.Path); err != nil { // or Expand would take it for a pattern
		return in, err
	}
	found, err := corpus.Expand(in.Path)
	if err != nil {
		return in, err
	}
	in.state = state{found[0].Size, found[0].Version}
	in.open = found[0].Open
	return in, nil
}

// readConfig returns the settings by which a phase reads its files.
func (w *workspace) readConfig(reader string) corpus.Config {
	config := w.Read
	if reader == protectPhase {
		config.TextField = cmp.Or(w.AgainstTextField, config.TextField)
	}
	return config
}

// A hashedInput is hashed and counted as it is read.
type hashedInput struct {
	w      *workspace
	in     input
	meter  *schedule.Meter
	hash   *xxh3.Hasher
	offset int64 // up to which it has been hashed
}

// hashing readies an input for a task, if it is as it was planned, and read before.
func (w *workspace) hashing(planned input, before *reading, meter *schedule.Meter) (*hashedInput, error) {
	in, err := w.resolve(planned)
	if err != nil {
		return nil, err
	}
	if in.Size != planned.Size {
		return nil, fmt.Errorf("the input %s has changed since the job was planned", in.Name)
	}
	if in.isRemote() {
		if err := w.stopped(); err != nil {
			return nil, err
		}
	}
	return &hashedInput{w: w, in: in, meter: meter, hash: xxh3.New()}, before.check(in)
}

// file returns the input, for one reading.
func (h *hashedInput) file() corpus.Input {
	file := h.in.file()
	if h.in.Stream {
		return file
	}
	file.Open = func(ctx context.Context) (io.ReadCloser, error) {
		stored, err := h.in.open(ctx)
		if err != nil {
			return nil, err
		}
		if at, ok := stored.(io.ReaderAt); ok {
			return seekingReader{hashingReader{stored, h}, at}, nil
		}
		return hashingReader{stored, h}, nil
	}
	return file
}

func (h *hashedInput) source() refinedweb.Source { return h.w.Read.Source(h.file()) }

// finish returns what the file was, once it has been read.
func (h *hashedInput) finish() (*reading, error) {
	found := &reading{state: h.in.state}
	if h.in.Path == "" {
		return found, nil
	}
	found.Hash = hexHash(h.hash)
	if h.offset < h.in.Size {
		var err error
		found.Hash, err = hashFile(h.in.Path, h.hash, h.offset)
		if err != nil {
			return nil, err
		}
	}
	now, err := h.w.resolve(h.in)
	if err == nil && now.state != found.state {
		err = fmt.Errorf("the input %s changed while it was read", h.in.Name)
	}
	return found, err
}

type hashingReader struct {
	io.ReadCloser
	input *hashedInput
}

func (r hashingReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	_, _ = r.input.hash.Write(p[:n])
	r.input.offset += int64(n)
	r.input.meter.Done.Add(int64(n))
	return n, err
}

// A seekingReader also counts what is read out of order.
type seekingReader struct {
	hashingReader
	at io.ReaderAt
}

func (r seekingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.at.ReadAt(p, offset)
	r.input.meter.Done.Add(int64(n))
	return n, err
}
