package job

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/job/internal/tally"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A task is one attempt at a phase's task, and what it will put in its mark.
type task struct {
	*schedule.Task
	w     *workspace
	mark  mark
	tally tally.Tally
}

// runner returns the Run of a phase that does the given work.
func (w *workspace) runner(work func(context.Context, *task) error) func(context.Context, *schedule.Task) error {
	return func(ctx context.Context, attempt *schedule.Task) (err error) {
		t := &task{Task: attempt, w: w}
		if err := work(ctx, t); err != nil {
			return stopIfHopeless(err)
		}
		t.Mark, err = encodeMark(t.mark, t.tally)
		return err
	}
}

// pipeline returns a pipeline with the task's share of the machine.
func (t *task) pipeline(stages ...refinedweb.Stage) *refinedweb.Pipeline {
	return &refinedweb.Pipeline{
		Stages:  stages,
		Workers: t.Workers,
		Limiter: t.w.limiter,
		Memory:  t.Memory,
		TempDir: t.Dir,
		GroupBy: t.w.SplitBy,
		Mask:    t.w.mask(),

		CountTokens: t.w.About.CountTokens,
	}
}

// mask returns the function that hides personal data in quoted text, or nil.
func (w *workspace) mask() func(string) string {
	switch {
	case w.About.Mask == nil:
		return w.all.Mask
	case w.all.Mask == nil:
		return w.About.Mask
	}
	return func(text string) string { return w.About.Mask(w.all.Mask(text)) }
}

// metered returns a pipeline's Progress, which adds to the task's.
func (t *task) metered() func(refinedweb.Progress) {
	var last refinedweb.Progress
	return func(now refinedweb.Progress) {
		t.Meter.Documents.Add(now.Documents - last.Documents)
		t.Meter.Bytes.Add(now.Bytes - last.Bytes)
		last = now
	}
}

// phaseTask returns the task as a whole-corpus stage sees it, under the given index.
func (t *task) phaseTask(s *stage, run *refinedweb.Run, index int) *phase.Task {
	return &phase.Task{
		Run:    run,
		Layout: t.w.layout(s),
		Index:  index,
		Path:   t.w.stagePaths(s),
		Dir:    filepath.Join(t.Dir, s.folder),
		Input:  func(refinedweb.Origin) int { return 0 },
	}
}

// withRun runs work as the only stage of a pipeline, and adds its notes to the tally.
func (t *task) withRun(ctx context.Context, s *stage, work func(*refinedweb.Run)) error {
	p := t.pipeline(consumer(s.Name(), func(run *refinedweb.Run, _ documents) error {
		work(run)
		return nil
	}))
	report, err := p.Run(ctx, noDocuments, nil)
	t.tally.Add(tally.OfNotes(report.Stages[1]))
	return err
}

// reduce runs one task of a round. Those of a final stage may write shards.
func (t *task) reduce(ctx context.Context, s *stage, round int) error {
	var mu sync.Mutex
	staged := map[string]string{} // by name
	output := func(name string) string {
		mu.Lock()
		defer mu.Unlock()
		if staged[name] == "" {
			_ = os.MkdirAll(t.Dir, 0o777) // or else making the file fails
			staged[name] = t.Stage(t.w.shardPath(name))
			t.mark.Shards = append(t.mark.Shards, Shard{Name: name})
		}
		return staged[name]
	}
	err := t.withRun(ctx, s, func(run *refinedweb.Run) {
		reducer := t.phaseTask(s, run, t.Index)
		reducer.Output = output
		phase.Reduce(s.Stage, reducer, round)
	})
	if err != nil {
		return err
	}
	slices.SortFunc(t.mark.Shards, compareShards)
	for i, shard := range t.mark.Shards {
		info, err := os.Stat(staged[shard.Name])
		if err != nil {
			return err
		}
		t.mark.Shards[i].Bytes = info.Size()
	}
	return nil
}
