package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/refinedweb-go/refinedweb"
)

// A queue has a line for each of our jobs that has not ended: its state, and why it waits.
type queue []string

func (q queue) count(prefix string) (n int) {
	for _, line := range q {
		if strings.HasPrefix(line, prefix) {
			n++
		}
	}
	return n
}

func (w *workspace) queue(ctx context.Context) (queue, error) {
	out, err := slurmCommand(ctx, "", "squeue", "--noheader", "--all", "--name="+w.jobName(), "--format=%T %r")
	return slices.Collect(strings.Lines(out)), err
}

func (w *workspace) cancelAll(ctx context.Context) error {
	_, err := slurmCommand(context.WithoutCancel(ctx), "", "scancel", "--name="+w.jobName())
	return err
}

// await returns when none of our jobs is left in the queue.
func (w *workspace) await(ctx context.Context) error {
	const maxPause, maxSilence = 10 * time.Second, 10 * time.Minute
	start := time.Now()
	heard := start
	var progress slurmProgress
	for {
		live, err := w.queue(ctx)
		switch {
		case ctx.Err() != nil:
			return errors.Join(stopped(ctx), w.cancelAll(ctx))
		case err == nil && len(live) == 0:
			return nil
		case err == nil:
			heard = time.Now()
			progress.report(w)
			// Slurm's own clean-up takes a scheduling cycle for each phase.
			if live.count("PENDING DependencyNeverSatisfied") > 0 && live.count("PENDING Dependency") == len(live) {
				_ = w.cancelAll(ctx) // tried again on the next round
			}
		case time.Since(heard) > maxSilence:
			return fmt.Errorf("the jobs may still be running; run the job again to wait for them: %w", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(200*time.Millisecond+time.Since(start)/30, maxPause)):
		}
	}
}

// slurmProgress follows a job from outside, by its marks.
type slurmProgress struct {
	phase   *step
	started time.Time
	before  int // tasks that were done at the start
}

func (s *slurmProgress) report(w *workspace) {
	p, _, err := w.firstPending(len(w.phases))
	if w.Progress == nil || p == nil || err != nil {
		return
	}
	marks, _ := w.doneTasks(p) // it has just been read
	done := len(slices.DeleteFunc(marks, func(done bool) bool { return !done }))
	if p != s.phase {
		*s = slurmProgress{p, time.Now(), done}
	}
	w.Progress(refinedweb.Progress{Phase: p.name, Fraction: float64(done-s.before) / float64(max(p.tasks-s.before, 1)), Elapsed: time.Since(s.started)})
}

// failures names the tasks that ended without a mark, in the first phase that has any.
func (w *workspace) failures(arrays []array) error {
	failed, _, err := w.firstPending(len(w.phases))
	if failed == nil || err != nil {
		return err
	}
	var errs []error
	for _, a := range arrays {
		for i, index := range a.tasks {
			if a.phase != failed || w.isDone(failed, index) {
				continue
			}
			log := w.path(logDir, fmt.Sprintf("%s-%s_%d.log", failed.name, a.id, i))
			errs = append(errs, fmt.Errorf("task %s:%d failed as Slurm job %s_%d; its log is %s%s", failed.name, index, a.id, i, log, logEnd(log)))
		}
	}
	return errors.Join(joinFew(errs), errors.New("run the job again to submit what is missing"))
}

// logEnd quotes the last lines of a task's log.
func logEnd(path string) string {
	text, _ := os.ReadFile(path) // a task that never started has none
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.TrimRight("\n  "+strings.Join(lines[max(len(lines)-3, 0):], "\n  "), " \n")
}
