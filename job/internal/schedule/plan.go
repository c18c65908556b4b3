package schedule

// Planning walks the phases from last to first. A task is pending if it has no
// mark, or if a file of its own is gone that is a result or that a pending task
// will read. Such a task is reopened, and in turn needs the files that it reads.
//
// Scratch files are removed as the job goes on, so one lost file can reopen
// every task back to the first. A plan goes that far only when asked to.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A Plan is what is left to do.
type Plan struct {
	// Pending lists, for each phase, the tasks to run.
	Pending [][]int
	// Lost lists the files that are gone, and that the plan does not remake.
	Lost []string
	// RedoTasks and RedoInputs are what remaking those would cost: the finished
	// tasks to run again, and the inputs that they would read.
	RedoTasks, RedoInputs int
}

// Left counts the pending tasks.
func (p *Plan) Left() int {
	tasks := 0
	for _, pending := range p.Pending {
		tasks += len(pending)
	}
	return tasks
}

// A Remake says which lost files a plan makes again.
type Remake int

const (
	// Nothing plans only the tasks without a mark.
	Nothing Remake = iota
	scratchOnly
	// Cheap remakes a file if no input but its own must be read again.
	Cheap
	// Everything remakes all lost files, whatever it costs.
	Everything
)

// Plan finds what is left to do. It changes no file.
func (s *Schedule) Plan(remake Remake) (*Plan, error) {
	full, err := s.walk(remake)
	if err != nil {
		return nil, err
	}
	if remake != Cheap || full.isCheap() {
		return &Plan{Pending: full.pending}, nil
	}
	partial, err := s.walk(scratchOnly)
	if err == nil && !partial.isCheap() {
		partial, err = s.walk(Nothing)
	}
	if err != nil {
		return nil, err
	}
	lost := slices.DeleteFunc(full.lost, func(path string) bool { return slices.Contains(partial.lost, path) })
	slices.Sort(lost)
	return &Plan{
		Pending:    partial.pending,
		Lost:       lost,
		RedoTasks:  full.reopened - partial.reopened,
		RedoInputs: full.rereads - partial.rereads,
	}, nil
}

// A need says why a scratch file, or a folder of them, must be there.
// The greater of two counts.
type need int

const (
	unneeded need = iota
	// ownNeed: a reopened task reads it, and no other.
	ownNeed
	// sharedNeed: a reopened task reads it among those of all other tasks.
	sharedNeed
	// firstNeed: a task reads it that has never been done.
	firstNeed
)

// A walk is one pass over the phases.
type walk struct {
	remake Remake
	needs  map[string]need

	pending  [][]int
	lost     []string // the files that are gone and should not be
	reopened int      // tasks
	rereads  int      // inputs
	spreads  bool     // an input is read again for the sake of another's file
}

func (w *walk) isCheap() bool {
	return w.rereads <= 1 || !w.spreads && w.rereads <= len(w.lost)
}

func (s *Schedule) walk(remake Remake) (*walk, error) {
	w := &walk{remake: remake, needs: map[string]need{}, pending: make([][]int, len(s.Phases))}
	for at, p := range slices.Backward(s.Phases) {
		done, err := s.Done(p)
		if err != nil {
			return nil, err
		}
		for task := range p.Tasks {
			why := firstNeed
			if done[task] {
				why, err = w.reopen(p, task)
			}
			if err != nil {
				return nil, err
			}
			if why != unneeded {
				w.pending[at] = append(w.pending[at], task)
				w.require(p, task, why)
			}
		}
	}
	if slices.ContainsFunc(w.pending, func(tasks []int) bool { return tasks != nil }) {
		w.pending[len(s.Phases)-1] = []int{0}
	}
	return w, nil
}

// require notes the files that a pending task reads.
func (w *walk) require(p *Phase, task int, why need) {
	for _, path := range listed(p.Consumes, task) {
		w.needs[path] = max(w.needs[path], why)
	}
	for _, folder := range p.Reads {
		w.needs[folder] = max(w.needs[folder], why, sharedNeed)
	}
}

// reopen decides whether a task that is done must run again, and why.
func (w *walk) reopen(p *Phase, task int) (need, error) {
	if w.remake == Nothing {
		return unneeded, nil
	}
	why := unneeded
	for _, path := range listed(p.Writes, task) {
		needed := max(w.needs[path], w.needs[filepath.Dir(path)])
		if needed == unneeded || Intact(path) {
			continue
		}
		if needed == firstNeed {
			w.lost = append(w.lost, path)
			needed = ownNeed
		}
		why = max(why, needed)
	}
	if w.remake != scratchOnly {
		lost, err := lostResults(p, task)
		if err != nil {
			return unneeded, err
		}
		if lost != nil {
			w.lost = append(w.lost, lost...)
			why = max(why, ownNeed)
		}
	}
	if why == unneeded {
		return unneeded, nil
	}
	w.reopened++
	if p.Rereads != nil {
		inputs := p.Rereads(task)
		w.rereads += inputs
		w.spreads = w.spreads || inputs > 0 && why == sharedNeed
	}
	return why, nil
}

// lostResults fails on a result that is not as its task left it. That may be
// cut, or edited on purpose, so it is neither trusted nor replaced.
func lostResults(p *Phase, task int) (lost []string, err error) {
	if p.Results == nil {
		return nil, nil
	}
	results, err := p.Results(task)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		info, err := os.Stat(result.Path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			lost = append(lost, result.Path)
		case err != nil:
			return nil, err
		case result.Size > 0 && info.Size() != result.Size:
			return nil, fmt.Errorf("%s has %d bytes, and was written with %d: put back the original, or remove it",
				result.Path, info.Size(), result.Size)
		}
	}
	return lost, nil
}

// Intact reports whether a scratch file is there, and not cut short.
func Intact(path string) bool {
	file, err := spill.Open(path)
	if err == nil {
		file.Close()
	}
	_, corrupt := errors.AsType[*spill.CorruptError](err)
	return !corrupt // other trouble is for the file's reader to report
}

// IsPending reports whether a plan that remakes what is cheap would run a task.
func (s *Schedule) IsPending(p *Phase, task int) (bool, error) {
	if !s.IsDone(p, task) {
		return true, nil
	}
	lost, err := lostResults(p, task)
	if err != nil {
		return false, err
	}
	if lost == nil && !slices.ContainsFunc(listed(p.Writes, task), func(path string) bool { return !Intact(path) }) {
		return false, nil
	}
	plan, err := s.Plan(Cheap)
	if err != nil {
		return false, err
	}
	return slices.Contains(plan.Pending[slices.Index(s.Phases, p)], task), nil
}
