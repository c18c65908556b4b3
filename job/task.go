package job

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A task is one attempt at one index of a phase.
type task struct {
	index   int
	workers int
	memory  int64
	limiter chan struct{}
	meter   *meter // nil if nobody watches

	dir    string   // private, and removed afterwards
	staged []string // where its results go on success
	mark   mark
	tally  tally
}

// stage returns where to write a file that is to appear at path if the task succeeds.
func (t *task) stage(path string) string {
	t.staged = append(t.staged, path)
	return t.stagedPath(len(t.staged) - 1)
}

func (t *task) stagedPath(i int) string {
	_, extension := corpus.SplitExtension(filepath.Base(t.staged[i]))
	return t.dir + "-" + strconv.Itoa(i) + extension // beside the folder, which most tasks never need
}

func (t *task) cleanUp() {
	_ = os.RemoveAll(t.dir) // or else the next run sweeps up
	for i := range t.staged {
		_ = os.Remove(t.stagedPath(i))
	}
}

// record adds a stage's counts and notes to the task's mark.
func (t *task) record(stage *refinedweb.StageReport) {
	t.tally.Report.Stages = append(t.tally.Report.Stages, stage)
	t.tally.Time[stage.Name] += stage.Notes.Time
}

// recordNotes is for a stage that saw documents without deciding on them.
func (t *task) recordNotes(name string, stage *refinedweb.StageReport) {
	t.record(&refinedweb.StageReport{Name: name, Notes: stage.Notes})
}

func (w *workspace) runTask(ctx context.Context, p *step, t *task) error {
	t.dir = w.path(tempDir, rand.Text())
	t.mark.Version, t.tally.Time = formatVersion, map[string]time.Duration{}
	defer t.cleanUp()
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
	for _, stage := range t.tally.Report.Stages {
		for _, samples := range stage.Notes.Samples {
			for i, s := range samples {
				samples[i].Text, samples[i].After = w.mask(s.Text), w.mask(s.After)
			}
		}
	}
	t.staged = nil
	var data bytes.Buffer
	lines := json.NewEncoder(&data)
	err := errors.Join(lines.Encode(t.mark), lines.Encode(t.tally))
	if err == nil {
		err = atomicfile.Write(w.markPath(p.name, t.index), data.Bytes())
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

// pipeline returns a pipeline with the task's share of the machine.
func (t *task) pipeline(stages ...refinedweb.Stage) *refinedweb.Pipeline {
	return &refinedweb.Pipeline{Stages: stages, Workers: t.workers, Limiter: t.limiter, Memory: t.memory, TempDir: t.dir, Progress: t.meter.documents}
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
