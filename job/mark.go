package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A mark is the file that says a task is done. It has two lines of JSON: this,
// which later tasks check, and the far longer tally, which only the report reads.
type mark struct {
	Version int `json:"version"`
	// Read is the input as the task found it.
	Read *reading `json:"read,omitempty"`
	// Passed counts the documents and bytes that the task handed on.
	Passed      int64 `json:"passed"`
	PassedBytes int64 `json:"passed_bytes"`
	// ShardBytes is the size of the shard that it wrote, if that has documents.
	ShardBytes int64 `json:"shard_bytes,omitempty"`
}

// A tally is what a task counted.
type tally struct {
	Report refinedweb.Report `json:"report"`
	// Time holds what the stages' notes leave out of JSON.
	Time map[string]time.Duration `json:"time,omitempty"`
}

func (w *workspace) markPath(name string, index int) string {
	return phase.FilePath(w.path(doneDir), name, index)
}

func (w *workspace) isDone(p *step, index int) bool {
	_, err := os.Stat(w.markPath(p.name, index))
	return err == nil
}

// undo reopens a task. Its mark is kept aside, as later tasks may have built on
// the input that it read.
func (w *workspace) undo(p *step, index int) error {
	return move(w.markPath(p.name, index), phase.FilePath(w.path(undoneDir), p.name, index))
}

func move(from, to string) error {
	return atomicfile.InFolder(filepath.Dir(to), func() error { return os.Rename(from, to) })
}

// readMark reads a task's mark, and its tally too unless that is nil.
func (w *workspace) readMark(dir, name string, index int, counted *tally) (*mark, error) {
	path := phase.FilePath(w.path(dir), name, index)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("task %s:%d is not done: %w", name, index, err)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	var m mark
	lines := json.NewDecoder(file)
	if err = lines.Decode(&m); err == nil && counted != nil {
		err = lines.Decode(counted)
	}
	if err != nil && !errors.As(err, new(*fs.PathError)) || err == nil && m.Version != formatVersion {
		return nil, &spill.CorruptError{Path: path, Problem: "is cut short or garbled"}
	}
	return &m, err
}
