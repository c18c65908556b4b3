// Package schedule runs phases of resumable tasks in a folder. It knows nothing
// of documents, only of the files that tasks leave for each other.
//
// A phase starts when the one before has ended, and its tasks are independent.
// A task publishes its files by rename and then writes its mark, which says that
// it is done. So a task may be killed, run again, or run twice at once.
//
// The folder holds:
//
//	done/PHASE/TASK    the marks
//	undone/PHASE/TASK  the marks of tasks that were reopened
//	scratch/           what one phase leaves for another
//	temp/PHASE/        what running tasks have not yet published
package schedule

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A Schedule is a row of phases and the folder that records their progress.
// The last phase has one task, which finishes the job.
type Schedule struct {
	Dir    string
	Phases []*Phase
}

// A Phase is a number of tasks, and their place in the flow of files.
// All fields after Run are optional.
type Phase struct {
	Name  string
	Tasks int
	Run   func(context.Context, *Task) error

	// Limit is the most tasks that may run at once.
	Limit int
	// Weight is a task's share of the phase's work, in any unit.
	Weight func(task int) int64

	// Reads lists scratch folders of which each task may read every file.
	// A folder is removed after the last phase that lists it.
	Reads []string
	// Consumes lists the scratch files that only this task reads.
	// They are removed when it is done.
	Consumes func(task int) []string
	// Writes lists the scratch files of a task that is done.
	Writes func(task int) []string
	// Results lists the lasting files of a task that is done.
	Results func(task int) ([]Result, error)
	// Rereads counts the inputs that a task would read if it were run again.
	Rereads func(task int) int
}

// A Result is a file that outlasts the job.
type Result struct {
	Path string
	Size int64 // as written, or 0 if any will do
}

func (p *Phase) weight(task int) int64 {
	if p.Weight == nil {
		return 1
	}
	return p.Weight(task)
}

func listed(files func(task int) []string, task int) []string {
	if files == nil {
		return nil
	}
	return files(task)
}

// Scratch returns a path in the scratch folder.
func (s *Schedule) Scratch(names ...string) string {
	return filepath.Join(s.Dir, "scratch", filepath.Join(names...))
}

// MarkPath returns where the mark of a task is once it is done.
func (s *Schedule) MarkPath(phaseName string, task int) string {
	return phase.FilePath(filepath.Join(s.Dir, "done"), phaseName, task)
}

// UndonePath returns where the mark of a task is once it has been reopened.
func (s *Schedule) UndonePath(phaseName string, task int) string {
	return phase.FilePath(filepath.Join(s.Dir, "undone"), phaseName, task)
}

func (s *Schedule) temp(names ...string) string {
	return filepath.Join(s.Dir, "temp", filepath.Join(names...))
}

// IsDone reports whether a task has its mark.
func (s *Schedule) IsDone(p *Phase, task int) bool {
	_, err := os.Stat(s.MarkPath(p.Name, task))
	return err == nil
}

// Done tells by index which tasks of a phase have their mark.
func (s *Schedule) Done(p *Phase) ([]bool, error) {
	entries, err := os.ReadDir(filepath.Dir(s.MarkPath(p.Name, 0)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	done := make([]bool, p.Tasks)
	for _, entry := range entries {
		task, err := strconv.Atoi(entry.Name())
		if err == nil && task >= 0 && task < p.Tasks {
			done[task] = true
		}
	}
	return done, nil
}

// Last returns the phase that finishes the job.
func (s *Schedule) Last() *Phase { return s.Phases[len(s.Phases)-1] }

// Finished reports whether the last phase is done.
func (s *Schedule) Finished() bool { return s.IsDone(s.Last(), 0) }

// Current returns the first phase in which tasks lack their mark, and those
// tasks. The phase is nil if there is none.
func (s *Schedule) Current() (*Phase, []int, error) {
	for _, p := range s.Phases {
		done, err := s.Done(p)
		if err != nil {
			return nil, nil, err
		}
		var pending []int
		for task := range done {
			if !done[task] {
				pending = append(pending, task)
			}
		}
		if pending != nil {
			return p, pending, nil
		}
	}
	return nil, nil, nil
}

// Reopen makes a task count as not done. Its mark is kept aside, since later
// tasks may have built on the inputs that it records.
func (s *Schedule) Reopen(p *Phase, task int) error {
	if !s.IsDone(p, task) {
		return nil
	}
	err := move(s.MarkPath(p.Name, task), s.UndonePath(p.Name, task))
	if errors.Is(err, fs.ErrNotExist) { // another task was quicker
		return nil
	}
	return err
}

// Reset forgets all that the tasks have done. The results stay.
func (s *Schedule) Reset() error {
	return errors.Join(
		os.RemoveAll(filepath.Join(s.Dir, "done")),
		os.RemoveAll(filepath.Join(s.Dir, "undone")),
		os.RemoveAll(s.Scratch()),
	)
}

// Enter checks that the phases before p are done, and removes the files that
// only they needed.
func (s *Schedule) Enter(p *Phase) error {
	at := slices.Index(s.Phases, p)
	var spent []string
	for _, earlier := range s.Phases[:at] {
		done, err := s.Done(earlier)
		if err != nil {
			return err
		}
		if task := slices.Index(done, false); task >= 0 {
			return fmt.Errorf("%s cannot start: task %s:%d is not done", p.Name, earlier.Name, task)
		}
		spent = append(spent, earlier.Reads...)
		spent = append(spent, s.temp(earlier.Name))
	}
	for _, folder := range spent {
		if slices.ContainsFunc(s.Phases[at:], func(later *Phase) bool { return slices.Contains(later.Reads, folder) }) {
			continue
		}
		if err := removeFolder(folder); err != nil {
			return err
		}
	}
	return nil
}

// removeFolder removes a folder's files side by side. Freeing their space takes a
// two-hundredth of a job's CPU time, during which no task runs.
func removeFolder(folder string) error {
	entries, _ := os.ReadDir(folder) // RemoveAll reports what is wrong
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, entry := range entries {
		group.Go(func() error { return os.RemoveAll(filepath.Join(folder, entry.Name())) })
	}
	return errors.Join(group.Wait(), os.RemoveAll(folder))
}

// Sweep removes what killed tasks left in the schedule's folder, and in the
// given ones. No task may be running.
func (s *Schedule) Sweep(folders ...string) error {
	errs := []error{os.RemoveAll(s.temp())}
	for _, folder := range append(folders, s.Dir) {
		errs = append(errs, SweepPartial(folder))
	}
	return errors.Join(errs...)
}

// SweepPartial removes the files under a folder that were never committed.
func SweepPartial(folder string) error {
	return filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err == nil && IsPartial(path):
			return os.Remove(path)
		}
		return err
	})
}

// IsPartial reports whether path names a file that was never committed.
func IsPartial(path string) bool {
	return strings.HasPrefix(filepath.Base(path), ".") && strings.HasSuffix(path, ".partial")
}

func move(from, to string) error {
	return atomicfile.InFolder(filepath.Dir(to), func() error { return atomicfile.Rename(from, to) })
}
