package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/job/internal/tally"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A mark is what a task that is done leaves behind. Its file has two lines of
// JSON: this, which later tasks check, and the far longer tally.
type mark struct {
	Version int `json:"version"`
	// Inputs has an entry for each input of the task's batch.
	Inputs []inputMark `json:"inputs,omitempty"`
	// Shards are the files that it put under data/.
	Shards []Shard `json:"shards,omitempty"`
	// Chunks counts the files into which it split a huge input.
	Chunks int `json:"chunks,omitempty"`
}

// An inputMark says what a task did with one input.
type inputMark struct {
	// Read is the file as the task found it, and DocsIn and BytesIn what it held.
	Read    *reading `json:"read,omitempty"`
	DocsIn  int64    `json:"docs_in,omitempty"`
	BytesIn int64    `json:"bytes_in,omitempty"`
	// Passed counts the documents and bytes that the task handed on.
	Passed      int64 `json:"passed"`
	PassedBytes int64 `json:"passed_bytes"`
}

// A Shard is a file under data/.
type Shard struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes,omitempty"` // 0 if it is empty, and where unknown
	Empty bool   `json:"empty,omitempty"` // of documents
}

func encodeMark(m mark, counted tally.Tally) ([]byte, error) {
	var data bytes.Buffer
	lines := json.NewEncoder(&data)
	m.Version = formatVersion
	err := errors.Join(lines.Encode(m), lines.Encode(counted))
	return data.Bytes(), err
}

// readMark reads the mark of a task that is done, and its tally too unless that is nil.
func (w *workspace) readMark(phase string, task int, counted *tally.Tally) (*mark, error) {
	m, err := decodeMark(w.tasks.MarkPath(phase, task), counted)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("task %s:%d is not done: %w", phase, task, err)
	}
	if err == nil && m.Version == 1 {
		w.nameShard(m, phase, task)
	}
	return m, err
}

// decodeMark reads a mark of any version.
func decodeMark(path string, counted *tally.Tally) (*mark, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var stored struct {
		mark
		firstMark
	}
	lines := json.NewDecoder(file)
	err = lines.Decode(&stored)
	if err == nil && counted != nil {
		err = lines.Decode(counted)
	}
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	}
	if err != nil || stored.Version < 1 || stored.Version > formatVersion {
		return nil, &spill.CorruptError{Path: path, Problem: "is cut short or garbled"}
	}
	if stored.Version == 1 {
		return stored.migrate(counted), nil
	}
	return &stored.mark, nil
}

// shardsOf returns the Results of a phase whose tasks put files under data/.
func (w *workspace) shardsOf(phase string) func(task int) ([]schedule.Result, error) {
	return func(task int) ([]schedule.Result, error) {
		m, err := w.readMark(phase, task, nil)
		if _, garbled := errors.AsType[*spill.CorruptError](err); garbled {
			return nil, nil // the report finds it, and has it remade
		} else if err != nil {
			return nil, err
		}
		var results []schedule.Result
		for _, shard := range m.Shards {
			results = append(results, schedule.Result{Path: w.shardPath(shard.Name), Size: shard.Bytes})
		}
		return results, nil
	}
}

func (w *workspace) shardPath(name string) string { return w.path(dataDir, filepath.FromSlash(name)) }
