package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// The phases that are not named after a stage.
const (
	protectPhase = "protect"
	readPhase    = "read"
	urlsPhase    = "urls"
	reportPhase  = "report"
)

// A step is a phase with its work and its place in the flow of scratch files.
// Those are known by kind: a folder with one file for each task that writes it.
type step struct {
	name  string
	tasks int
	run   func(context.Context, *task) error
	// inputs is set if there is one task for each of them.
	inputs []input

	reads    []string // kinds of which a task may read every file
	readsOwn string   // a kind of which it reads, and then removes, only its own
	writes   []string
	// results lists the lasting files without which a task is not done.
	results func(index int) []string
	// check, if set, may find fault with the results of a task that is done.
	check func(index int) error
}

func (w *workspace) scratchFile(kind string, index int) string {
	return phase.FilePath(w.path(scratchDir), kind, index)
}

// kinds places a stage's kinds of file under a folder.
func kinds(folder string, names []string) []string {
	placed := make([]string, len(names))
	for i, name := range names {
		placed[i] = filepath.Join(folder, name)
	}
	return placed
}

// schedule lays out the phases, from the manifest and the stages alone.
func (w *workspace) schedule() {
	if len(w.manifest.Protected) > 0 {
		w.phases = append(w.phases, w.protectStep())
	}
	if !w.IndexOnly {
		w.scheduleStages()
		w.phases = append(w.phases, w.urlsStep())
	}
	w.phases = append(w.phases, &step{
		name: reportPhase, tasks: 1, run: w.writeReport,
		results: func(int) []string { return []string{w.path(reportFile)} },
	})
}

// scheduleStages cuts the stages at each whole-corpus one. Between two cuts the
// documents make one pass, a segment; at a cut, the stage's rounds run.
func (w *workspace) scheduleStages() {
	current := segment{w: w}
	for _, stage := range w.stages {
		whole := stage
		if _, ok := phase.Of(stage); !ok {
			current.stages = append(current.stages, stage)
			continue
		}
		current.scan = whole
		w.phases = append(w.phases, current.step())
		plan := planOf(whole, w.layout())
		for i, round := range plan.Rounds {
			w.phases = append(w.phases, &step{
				name: slug(whole.Name()) + "-" + round.Name, tasks: round.Tasks,
				reads: stageReads(whole, round.Reads), writes: kinds(slug(whole.Name()), round.Writes),
				run: func(ctx context.Context, t *task) error { return w.reduce(ctx, t, whole, i) },
			})
		}
		w.scratch = max(w.scratch, plan.Scratch+w.manifest.TextBytes*2/3) // with the spooled documents
		current = segment{w: w, apply: whole}
	}
	w.phases = append(w.phases, current.step())
}

// stageReads covers both the input's files and the protected corpus's.
func stageReads(stage wholeCorpus, names []string) []string {
	return append(kinds(slug(stage.Name()), names), kinds(protectedFolder(stage), names)...)
}

// plan sweeps up after killed tasks, and finds what is left to do: the tasks
// with no mark, and those whose files are still needed but gone. It keeps lone
// tasks out until the last lock is released.
func (w *workspace) plan() (*Plan, error) {
	if err := w.lock(taskLock, (*flock.Flock).TryLock); err != nil {
		return nil, err
	}
	if err := errors.Join(w.sweep(), w.saveConfig()); err != nil {
		return nil, err
	}
	plan := &Plan{Phases: make([]Phase, len(w.phases)), Scratch: w.scratch}
	for _, in := range slices.Concat(w.manifest.Protected, w.manifest.Inputs) {
		plan.Inputs, plan.InputBytes = plan.Inputs+1, plan.InputBytes+in.bytes()
	}
	neededKinds, neededFiles := map[string]bool{}, map[string]bool{}
	intact := func(p *step, index int) bool {
		for _, kind := range p.writes {
			if path := w.scratchFile(kind, index); (neededKinds[kind] || neededFiles[path]) && !opens(path) {
				return false
			}
		}
		return p.results == nil || !slices.ContainsFunc(p.results(index), missing)
	}
	for at, p := range slices.Backward(w.phases) {
		done, err := w.doneTasks(p)
		if err != nil {
			return nil, err
		}
		plan.Phases[at] = Phase{Name: p.name, Tasks: p.tasks}
		for index := range p.tasks {
			if done[index] && intact(p, index) {
				if p.check != nil {
					if err := p.check(index); err != nil {
						return nil, err
					}
				}
				continue
			}
			if done[index] {
				if err := w.undo(p, index); err != nil {
					return nil, err
				}
			}
			plan.Phases[at].Pending = append(plan.Phases[at].Pending, index)
			neededFiles[w.scratchFile(p.readsOwn, index)] = true
			for _, kind := range p.reads {
				neededKinds[kind] = true
			}
		}
	}
	if last := &plan.Phases[len(w.phases)-1]; plan.pending() > 0 && last.Pending == nil {
		last.Pending = []int{0} // the job is not finished after all
		return plan, errors.Join(w.undo(w.phases[len(w.phases)-1], 0), os.Remove(w.path(reportFile)))
	}
	return plan, nil
}

func (p *Plan) pending() (tasks int) {
	for _, phase := range p.Phases {
		tasks += len(phase.Pending)
	}
	return tasks
}

func opens(path string) bool {
	file, err := spill.Open(path)
	if err == nil {
		file.Close()
	}
	return !errors.As(err, new(*spill.CorruptError)) // other trouble is for the reader to report
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// doneTasks tells by index which tasks of a phase have their mark.
func (w *workspace) doneTasks(p *step) ([]bool, error) {
	entries, err := os.ReadDir(w.path(doneDir, p.name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	done := make([]bool, p.tasks)
	for _, entry := range entries {
		if index, err := strconv.Atoi(entry.Name()); err == nil && index >= 0 && index < p.tasks {
			done[index] = true
		}
	}
	return done, nil
}

// firstPending returns the first task without a mark in the phases before at,
// or a nil phase.
func (w *workspace) firstPending(at int) (*step, int, error) {
	for _, p := range w.phases[:at] {
		done, err := w.doneTasks(p)
		if index := slices.Index(done, false); err != nil || index >= 0 {
			return p, index, err
		}
	}
	return nil, 0, nil
}

func (w *workspace) finished() bool { return w.isDone(w.phases[len(w.phases)-1], 0) }

// tidyBefore checks that the phases before at are done, and removes the scratch
// files that only they read.
func (w *workspace) tidyBefore(at int) error {
	if p, index, err := w.firstPending(at); err != nil {
		return err
	} else if p != nil {
		return fmt.Errorf("%s cannot start: task %s:%d is not done", w.phases[at].name, p.name, index)
	}
	for _, p := range w.phases[:at] {
		for _, kind := range p.writes {
			if slices.ContainsFunc(w.phases[at:], func(p *step) bool { return p.readsOwn == kind || slices.Contains(p.reads, kind) }) {
				continue
			}
			if err := os.RemoveAll(w.path(scratchDir, kind)); err != nil {
				return err
			}
		}
	}
	return nil
}
