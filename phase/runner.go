package phase

// This file is for runners, such as package job. A stage's author needs none of it.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
)

// Of returns the algorithm of a stage that [New] made, through any wrappers
// that pass on its description.
func Of(s refinedweb.Stage) (Algorithm, bool) {
	core, ok := refinedweb.Describe(s).Core.(*stage)
	if !ok {
		return nil, false
	}
	return core.algorithm, true
}

// FilePath is where runners keep a stage's files under its folder.
func FilePath(dir, kind string, task int) string {
	return filepath.Join(dir, kind, fmt.Sprintf("%06d", task))
}

// Scan runs one task of a whole-corpus stage's scan, and copies the documents
// to keep, unless that is nil. Those are what [Apply] must be given.
//
// A wrapper around the stage sees them in both phases. What it drops or counts
// is reported in Apply alone.
func Scan(s refinedweb.Stage, t *Task, in iter.Seq[refinedweb.Document], keep func(refinedweb.Document) error) error {
	algorithm, _ := Of(s)
	scan := func(_ refinedweb.Stage, in documents) documents {
		return func(func(refinedweb.Document) bool) {
			if err := algorithm.Scan(t, t.each(in, t.checkText)); err != nil {
				t.Fail(err)
			}
		}
	}
	if keep != nil {
		in = t.each(in, keep)
	}
	if t.Protected {
		if t.GroupBy() != "" {
			t.Fail(ErrGrouped)
			return t.Err()
		}
		s = refinedweb.Describe(s).Core // a protected corpus is taken as it is
	}
	unreported := t.Unreported().WithRunner(scan)
	ended := false
	whole := func(yield func(refinedweb.Document) bool) {
		for doc := range in {
			if !yield(doc) {
				return
			}
		}
		ended = true
	}
	for range s.Process(unreported, whole) { // what a wrapper lets by comes again in Apply
	}
	if err := unreported.Err(); err != nil {
		t.Fail(err)
	} else if !ended {
		t.Fail(errors.New("its scan stopped early, and must read all documents, or the rest would be lost"))
	}
	return t.Err()
}

// ErrGrouped is the error for a protected corpus in a run that has groups.
var ErrGrouped = errors.New("a protected corpus must be compared with all documents, and splitting compares only those of one value: do the two in separate runs")

// each yields the documents, up to the first for which do fails the task.
func (t *Task) each(in documents, do func(refinedweb.Document) error) documents {
	return func(yield func(refinedweb.Document) bool) {
		for doc := range in {
			if err := do(doc); err != nil {
				t.Fail(err)
			}
			if t.Err() != nil || !yield(doc) {
				return
			}
		}
	}
}

// checkText refuses pages, which would all count as copies of the empty text.
func (t *Task) checkText(doc refinedweb.Document) error {
	switch {
	case doc.Page == nil:
		return nil
	case t.Protected:
		return fmt.Errorf("%s: it is a crawled page, and a protected corpus must be text: extract it first", doc.Origin)
	}
	return fmt.Errorf("%s: %w", doc.Origin, textstage.ErrPage)
}

// Reduce runs one task of a round, and adds its time to the notes.
func Reduce(s refinedweb.Stage, t *Task, round int) {
	algorithm, _ := Of(s)
	start := time.Now()
	if err := algorithm.Reduce(t, round); err != nil {
		t.Fail(err)
	}
	t.Notes().Spend(time.Since(start))
}

// Apply runs one task of a whole-corpus stage's last phase.
func Apply(s refinedweb.Stage, t *Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	algorithm, _ := Of(s)
	apply := func(_ refinedweb.Stage, in documents) documents { return algorithm.Apply(t, in) }
	return s.Process(t.WithRunner(apply), in)
}

// minTaskMemory is the least share of memory for which a task is started
// beside another.
const minTaskMemory = 48 << 20

// Concurrency returns how many of a phase's tasks to run at once.
func Concurrency(tasks, workers int, memory int64) int {
	return max(min(tasks, workers, int(memory/minTaskMemory)), 1)
}

// PerShard declares that a stage's own code is right when it sees each shard
// apart. A whole-corpus stage inside it still sees the whole corpus: to find one
// that a wrapper does not describe, PerShard runs the wrapper once on no input.
func PerShard(s refinedweb.Stage) refinedweb.Stage {
	var declared []refinedweb.Stage
	for _, member := range refinedweb.New(s).Stages {
		if refinedweb.Describe(member).Scope == refinedweb.Undeclared {
			member = declare(member)
		}
		declared = append(declared, member)
	}
	return refinedweb.Chain(declared...)
}

func declare(wrapper refinedweb.Stage) refinedweb.Stage {
	inside := hidden(wrapper)
	return refinedweb.With(wrapper, func(info *refinedweb.Info) {
		switch len(inside) {
		case 0:
			info.Scope = refinedweb.PerShard
		case 1:
			core := refinedweb.Describe(inside[0])
			info.Scope = core.Scope
			info.Index = core.Index
			info.Core = core.Core
		default:
			info.Err = cmp.Or(info.Err, errors.New("it wraps several whole-corpus stages: wrap each apart"))
		}
	})
}

// hidden returns the whole-corpus stages that a stage hands its input to.
func hidden(wrapper refinedweb.Stage) (inside []refinedweb.Stage) {
	p := refinedweb.New(probe{wrapper, func(s refinedweb.Stage, in documents) documents {
		inside = append(inside, s)
		return in
	}})
	nothing := func(*refinedweb.Run) documents { return func(func(refinedweb.Document) bool) {} }
	_, _ = p.Run(context.Background(), nothing, nil) // an error comes again in the real run
	return inside
}

// A probe runs a stage under a runner.
type probe struct {
	refinedweb.Stage
	runner refinedweb.Runner
}

func (p probe) Process(run *refinedweb.Run, in documents) documents {
	return p.Stage.Process(run.WithRunner(p.runner), in)
}
