package job

// A task that reads inputs appends a line to its journal after each one, so that
// another attempt need not read that input again. A line counts only while the
// files that it stands for are there. Twin attempts append the same lines, and a
// line that a kill has torn is no JSON.

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/job/internal/tally"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A checkpoint is all that reading one input adds to its task's work.
type checkpoint struct {
	Index int `json:"index"` // in the batch
	inputMark
	Shards []Shard     `json:"shards,omitempty"`
	URLs   []uint64    `json:"urls,omitempty"` // hashed, of the documents in the shards
	Tally  tally.Tally `json:"tally"`
}

func (w *workspace) journalPath(task int) string { return phase.FilePath(w.dir, journalDir, task) }

// readJournal returns the checkpoints of a task of the first pass, by index.
func (w *workspace) readJournal(task int) map[int]*checkpoint {
	data, _ := os.ReadFile(w.journalPath(task)) // without it, the inputs are read again
	checkpoints := map[int]*checkpoint{}
	for line := range bytes.Lines(data) {
		c := new(checkpoint)
		if json.Unmarshal(line, c) == nil {
			checkpoints[c.Index] = c
		}
	}
	return checkpoints
}

// A journal is open for appending from its first checkpoint on.
type journal struct {
	path string
	file *os.File
}

func (j *journal) append(c *checkpoint) error {
	line, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if j.file == nil {
		err := atomicfile.InFolder(filepath.Dir(j.path), func() (err error) {
			j.file, err = os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
			return err
		})
		if err != nil {
			return err
		}
	}
	_, err = j.file.Write(append([]byte{'\n'}, line...)) // the newline ends a torn line
	return err
}

func (j *journal) close() error {
	if err := j.file.Close(); !errors.Is(err, os.ErrInvalid) {
		return err
	}
	return nil
}
