package refinedweb

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
)

// A Run is one stage's view of a running pipeline.
// Its methods are safe for concurrent use.
type Run struct {
	*session
	*link
	runner Runner
}

// A link is a stage's place in a session.
type link struct {
	stage       *StageReport
	next        *Run
	stageCtx    context.Context
	stopEarlier context.CancelCauseFunc
	stopped     atomic.Bool                 // the stage has left its input before the end
	queue       atomic.Pointer[func(aside)] // set while the stage holds documents in flight
}

// NewRun returns a run with the default settings, for calling [Stage.Process]
// outside a pipeline. Check its Err when the output has ended.
func NewRun(ctx context.Context) *Run { return newSession(ctx, Pipeline{}).newRun("stage") }

// Unreported returns a run with the same settings, for a pass whose counts,
// rejects and evidence are to go nowhere. It ends with r, but its own failure is
// only in its Err.
func (r *Run) Unreported() *Run {
	config := r.config
	config.Rejected, config.Bad, config.Evidence = nil, nil, nil
	config.Stages = nil // the config has their masks and columns already
	return newSession(r.Context(), config).newRun("stage")
}

// Context returns a context that ends when the run fails or stops, or when a
// later stage wants no more documents.
func (r *Run) Context() context.Context { return r.stageCtx }

// Workers returns how many goroutines the stage should keep busy.
func (r *Run) Workers() int { return r.config.Workers }

// Limiter returns the pipeline's semaphore for workers, or nil.
func (r *Run) Limiter() chan struct{} { return r.config.Limiter }

// Memory returns how many bytes the stage may hold before it spills to disk.
func (r *Run) Memory() int64 { return r.config.Memory }

// TempDir returns the folder under which the stage may make, and must remove,
// scratch files. It may not exist yet. As for [os.MkdirTemp], "" means the system's.
func (r *Run) TempDir() string { return r.config.TempDir }

// Protected returns the pipeline's protected corpus, or nil. A stage that
// compares its input with that must ask before it yields a document.
func (r *Run) Protected() Source {
	r.compared.Store(true)
	if r.config.Protected == nil {
		return nil
	}
	return func(reader *Run) iter.Seq[Document] {
		if reader.session != r.session { // it must not be overwritten either
			reader.outputs = append(reader.outputs, r.outputs...)
		}
		return r.config.Protected(reader)
	}
}

// GroupBy returns the field that the pipeline groups documents by, or "".
func (r *Run) GroupBy() string { return r.config.GroupBy }

// Group returns a document's value of that field: a string's text, or else the
// JSON. It is "" if the field is absent or null, or the pipeline has no groups.
// A whole-corpus stage compares only documents of the same group.
func (r *Run) Group(doc Document) string {
	if r.config.GroupBy == "" {
		return ""
	}
	return doc.Fields.Group(r.config.GroupBy)
}

// A Runner does a whole-corpus stage's work in its place. It is how a job
// reaches such a stage through wrappers, whose own code still runs.
type Runner func(stage Stage, in iter.Seq[Document]) iter.Seq[Document]

// WithRunner returns a view of the run in which [Run.Runner] returns runner.
func (r *Run) WithRunner(runner Runner) *Run { return &Run{r.session, r.link, runner} }

// Runner returns what a whole-corpus stage must hand itself and its input to,
// or nil if it is to do the work itself.
func (r *Run) Runner() Runner { return r.runner }

// Replaces notes that a sink will replace the file at path, and fails if
// another will too. Only [Beginner.Begin] may call it.
func (r *Run) Replaces(path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if slices.Contains(r.outputs, absolute) {
		return fmt.Errorf("two sinks would write %s: use one for both, or two files", path)
	}
	r.outputs = append(r.outputs, absolute)
	return nil
}

// CheckInput fails if path names a file that a sink of the run will replace.
func (r *Run) CheckInput(path string) error {
	for _, output := range r.outputs {
		if sameFile(path, output) {
			return fmt.Errorf("the run would overwrite this input with its output %s: write to another file", filepath.Base(output))
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// Notes returns the stage's part of the report.
func (r *Run) Notes() *Notes { return r.stage.Notes }

// Err returns why the stage should stop, or nil. See [Run.Context].
func (r *Run) Err() error {
	if r.stageCtx.Err() == nil {
		return nil
	}
	return context.Cause(r.stageCtx)
}

// Fail ends the run with err, unless the stage should have stopped already.
func (r *Run) Fail(err error) {
	if r.Err() == nil {
		r.cancel(stageError(r.stage.Name, err))
	}
}

var errUnwanted = errors.New("a later stage wants no more documents")

// stopReading ends the stages before this one, without failing the run.
func (r *Run) stopReading() {
	r.stopped.Store(true)
	r.stopEarlier(errUnwanted)
}

func (r *Run) unwanted() bool { return errors.Is(r.Err(), errUnwanted) }

// Damaged reports an input file that is cut short, corrupt or mostly bad
// records; err names it and the place. That fails the run, unless the pipeline
// skips damage: then the file is listed in the report.
func (r *Run) Damaged(file string, err error) {
	if !r.config.SkipDamaged {
		r.Fail(&DamageError{file, err})
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Damaged = append(r.report.Damaged, Damage{file, err.Error()})
}

// A tally is what the report counts of a document that leaves a stage.
type tally struct {
	size   int
	group  string
	tokens TokenSample
}

func (r *Run) measure(doc *Document) tally {
	t := tally{size: doc.Size(), group: r.Group(*doc)}
	if r.config.CountTokens != nil {
		t.tokens = sampleTokens(doc, r.config.CountTokens)
	}
	return t
}

// MaxGroups is the most values that the field of [Pipeline.GroupBy] may have.
const MaxGroups = 100_000

// emitted counts a document that leaves the stage.
func (r *Run) emitted(t tally) {
	r.stage.DocsOut++
	r.stage.BytesOut += int64(t.size)
	r.stage.TokenSample.add(t.tokens)
	r.stage.Lengths.count(t.size)
	if r.config.GroupBy == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	counts := r.stage.group(t.group)
	counts.DocsOut++
	counts.BytesOut += int64(t.size)
	if len(r.stage.Groups) > MaxGroups {
		r.Fail(fmt.Errorf("the field %s has more than %d values, which is too many to group by", r.config.GroupBy, MaxGroups))
	}
}
