package job

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/atomicfile"
	"github.com/refinedweb-go/refinedweb/internal/phase"
	"github.com/refinedweb-go/refinedweb/internal/spill"
)

// A task is one attempt at one index of a phase.
type task struct {
	index   int
	workers int
	memory  int64
	meter   *meter // nil if nobody watches

	dir    string   // private, and removed afterwards
	staged []string // where the files in dir go on success
	mark   mark
}

// A mark is the file that says a task is done, and what it counted.
type mark struct {
	Version int               `json:"version"`
	Report  refinedweb.Report `json:"report"`
	// Time holds what the stages' notes leave out of JSON.
	Time map[string]time.Duration `json:"time,omitempty"`
	// Read is the input as the task found it.
	Read *reading `json:"read,omitempty"`
	// Passed counts the documents and bytes that the task handed on.
	Passed      int64 `json:"passed"`
	PassedBytes int64 `json:"passed_bytes"`
}

// stage returns where to write a file that is to appear at path if the task succeeds.
func (t *task) stage(path string) string {
	t.staged = append(t.staged, path)
	return t.stagedPath(len(t.staged) - 1)
}

func (t *task) stagedPath(i int) string {
	return filepath.Join(t.dir, strconv.Itoa(i)+"-"+filepath.Base(t.staged[i]))
}

// record adds a stage's counts and notes to the task's mark.
func (t *task) record(stage *refinedweb.StageReport) {
	t.mark.Report.Stages = append(t.mark.Report.Stages, stage)
	t.mark.Time[stage.Name] += stage.Notes.Time
}

// recordNotes is for a stage that saw documents without deciding on them.
func (t *task) recordNotes(name string, stage *refinedweb.StageReport) {
	t.record(&refinedweb.StageReport{Name: name, Notes: stage.Notes})
}

func (w *workspace) runTask(ctx context.Context, p *step, t *task) error {
	t.dir = w.path(tempDir, rand.Text())
	t.mark = mark{Version: formatVersion, Time: map[string]time.Duration{}}
	defer os.RemoveAll(t.dir)
	err := p.run(ctx, t)
	if err == nil {
		err = w.commit(p, t)
	}
	if err == nil || w.isDone(p, t.index) { // a twin, requeued by the cluster, may have won
		return nil
	}
	// Without the file, its producer counts as not done.
	if corrupt, ok := errors.AsType[*spill.CorruptError](err); ok && within(corrupt.Path, w.dir) {
		_ = os.Remove(corrupt.Path)
		err = fmt.Errorf("%w; run the job again to remake it", err)
	}
	return fmt.Errorf("task %s:%d: %w", p.name, t.index, err)
}

// commit publishes a task's files, and then its mark.
func (w *workspace) commit(p *step, t *task) error {
	for i, path := range t.staged {
		if err := move(t.stagedPath(i), path); err != nil {
			return err
		}
	}
	for _, stage := range t.mark.Report.Stages {
		for _, samples := range stage.Notes.Samples {
			for i, s := range samples {
				samples[i].Text, samples[i].After = w.mask(s.Text), w.mask(s.After)
			}
		}
	}
	data, err := json.Marshal(t.mark)
	if err == nil {
		err = atomicfile.Write(w.markPath(p.name, t.index), data)
	}
	if err == nil && p.readsOwn != "" {
		_ = os.Remove(w.scratchFile(p.readsOwn, t.index)) // or else with its whole kind, later
	}
	return err
}

func (w *workspace) mask(text string) string {
	if w.About.Mask == nil {
		return text
	}
	return w.About.Mask(text)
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
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func (w *workspace) readMark(dir, name string, index int) (*mark, error) {
	path := phase.FilePath(w.path(dir), name, index)
	m, err := readVersioned[mark](path, formatVersion)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("task %s:%d is not done: %w", name, index, err)
	} else if errors.As(err, new(*json.SyntaxError)) {
		return nil, &spill.CorruptError{Path: path, Problem: "is cut short or garbled"}
	}
	return m, err
}

// pipeline returns a pipeline with the task's share of the machine.
func (t *task) pipeline(stages ...refinedweb.Stage) *refinedweb.Pipeline {
	return &refinedweb.Pipeline{Stages: stages, Workers: t.workers, Memory: t.memory, TempDir: t.dir, Progress: t.meter.documents}
}

var discard = refinedweb.SinkFunc(func(refinedweb.Document) error { return nil })

type documents = iter.Seq[refinedweb.Document]

// A stream is a stage made of a function.
type stream struct {
	name    string
	process func(*refinedweb.Run, documents) documents
}

func (s stream) Name() string { return s.name }

func (s stream) Process(run *refinedweb.Run, in documents) documents { return s.process(run, in) }

// consumer returns a stage that emits nothing.
func consumer(name string, consume func(*refinedweb.Run, documents)) refinedweb.Stage {
	return stream{name, func(run *refinedweb.Run, in documents) documents {
		return func(func(refinedweb.Document) bool) { consume(run, in) }
	}}
}

// phaseTask presents t to a whole-corpus stage, under the given index.
func (w *workspace) phaseTask(t *task, stage wholeCorpus, run *refinedweb.Run, index int) *phase.Task {
	return &phase.Task{
		Run: run, Layout: w.layout(), Index: index,
		Path: w.stagePaths(stage), Dir: filepath.Join(t.dir, slug(stage.Name())),
	}
}

func (w *workspace) reduce(ctx context.Context, t *task, stage wholeCorpus, round int) error {
	p := t.pipeline(consumer(stage.Name(), func(run *refinedweb.Run, _ documents) {
		phase.Reduce(stage, w.phaseTask(t, stage, run, t.index), round)
	}))
	report, err := p.Run(ctx, refinedweb.FromSeq(nil), discard)
	t.recordNotes(stage.Name(), report.Stages[1])
	return err
}
