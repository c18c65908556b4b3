package job

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/phase"
)

// The phases that are not named after a stage.
const (
	protectPhase = "protect"
	splitPhase   = "split"
	readPhase    = "read"
	joinPhase    = "join"
	urlsPhase    = "urls"
	reportPhase  = "report"
)

func applyPhase(s *stage) string { return s.folder + "-apply" }

// layOut makes the phases, from the manifest and the stages alone.
func (w *workspace) layOut() {
	w.tasks.Phases = nil
	w.passes = nil
	for _, s := range w.stages {
		s.phases = nil
	}
	if len(w.manifest.Protected) > 0 {
		w.add(w.protectPhase(), w.deduplicators()...)
	}
	if !w.IndexOnly {
		w.layOutStages()
	}
	w.add(w.reportPhase())
}

// layOutStages cuts the stages at each whole-corpus one. Between two cuts the
// documents make one pass; at a cut, the stage's rounds run.
func (w *workspace) layOutStages() {
	w.add(w.splitPhase())
	current := &pass{w: w, name: readPhase}
	for _, s := range w.stages {
		if s.algorithm == nil {
			current.stages = append(current.stages, s)
			continue
		}
		current.scan = s
		w.addPass(current)
		for _, round := range w.rounds(s) {
			w.add(round, s)
		}
		current = &pass{w: w, name: applyPhase(s), previous: current, apply: s}
	}
	if w.final() != nil {
		w.add(w.joinPhase())
		return
	}
	w.addPass(current)
	w.add(w.joinPhase())
	w.add(w.urlsPhase())
}

// add appends a phase in which the given stages run, unless it has no tasks.
func (w *workspace) add(p *schedule.Phase, stages ...*stage) {
	if p.Tasks == 0 {
		return
	}
	if p.Limit == 0 {
		p.Limit = w.MaxTasks
	}
	w.tasks.Phases = append(w.tasks.Phases, p)
	for _, s := range stages {
		if s != nil {
			s.phases = append(s.phases, p)
		}
	}
}

func (w *workspace) addPass(p *pass) {
	w.passes = append(w.passes, p)
	w.add(p.phase(), append([]*stage{p.apply, p.scan}, p.stages...)...)
}

// rounds returns the phases between a stage's scan and its apply.
func (w *workspace) rounds(s *stage) []*schedule.Phase {
	if s.changes != nil && (w.tasks.Finished() || w.hasWork(&schedule.Phase{Name: applyPhase(s)})) {
		return w.pastRounds(s)
	}
	var rounds []*schedule.Phase
	for i, round := range s.algorithm.Plan(w.layout(s)).Rounds {
		p := &schedule.Phase{
			Name:   s.folder + "-" + round.Name,
			Tasks:  round.Tasks,
			Run:    w.runner(func(ctx context.Context, t *task) error { return t.reduce(ctx, s, i) }),
			Reads:  w.kindFolders(s, round.Reads),
			Writes: func(task int) []string { return w.kindFiles(s, round.Writes, task) },
		}
		if s.isFinal() {
			p.Results = w.shardsOf(p.Name)
		}
		rounds = append(rounds, p)
	}
	return rounds
}

// kindFolders returns the scratch folders of a stage's kinds of file, those of
// the protected corpus too.
func (w *workspace) kindFolders(s *stage, kinds []string) (folders []string) {
	for _, kind := range kinds {
		folders = append(folders, w.tasks.Scratch(s.folder, kind), w.tasks.Scratch(protectedFolder(s), kind))
	}
	return folders
}

// kindFiles returns the scratch files of a stage's kinds that one task writes.
func (w *workspace) kindFiles(s *stage, kinds []string, task int) (files []string) {
	for _, kind := range kinds {
		files = append(files, phase.FilePath(w.tasks.Scratch(s.folder), kind, task))
	}
	return files
}

// A task is one attempt at a phase's task, and what it will put in its mark.
type task struct {
	*schedule.Task
	w     *workspace
	mark  mark
	tally tally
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

// present shows the task to a whole-corpus stage, under the given index.
func (t *task) present(s *stage, run *refinedweb.Run, index int) *phase.Task {
	return &phase.Task{
		Run:    run,
		Layout: t.w.layout(s),
		Index:  index,
		Path:   t.w.stagePaths(s),
		Dir:    filepath.Join(t.Dir, s.folder),
		Input:  func(refinedweb.Origin) int { return 0 },
	}
}

// alone runs work as the only stage of a pipeline, and adds its notes to the tally.
func (t *task) alone(ctx context.Context, s *stage, work func(*refinedweb.Run)) error {
	p := t.pipeline(consumer(s.Name(), func(run *refinedweb.Run, _ documents) error {
		work(run)
		return nil
	}))
	report, err := p.Run(ctx, noDocuments, nil)
	t.tally.add(notesOf(report.Stages[1]))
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
	err := t.alone(ctx, s, func(run *refinedweb.Run) {
		reducer := t.present(s, run, t.Index)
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
