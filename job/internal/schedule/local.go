package schedule

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/internal/machine"
	"github.com/refinedweb-go/refinedweb/phase"
)

// maxFailures is how many tasks may fail in a row before the rest of a phase is
// taken to be hopeless, as on a full disk.
const maxFailures = 100

// filesPerTask is how many files a task may hold open: its input, its scratch
// files, a sorter's runs, its shards, and a side file for each stage.
const filesPerTask = 32

// A StopError is a failure that every other task would meet too.
// It ends the phase at once.
type StopError struct{ Err error }

func (e *StopError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *StopError) Unwrap() error { return e.Err }

// Run runs the pending tasks in this process. It calls progress, unless that is
// nil, a few times a second.
func (s *Schedule) Run(ctx context.Context, plan *Plan, all Resources, progress func(refinedweb.Progress)) error {
	defer os.RemoveAll(s.temp())
	for at, p := range s.Phases {
		if plan.Pending[at] == nil {
			continue
		}
		if err := s.Enter(p); err != nil {
			return err
		}
		if err := s.runPhase(ctx, p, plan.Pending[at], all, progress); err != nil {
			return err
		}
	}
	return nil
}

// runPhase runs tasks side by side. One that fails does not stop the others.
func (s *Schedule) runPhase(parent context.Context, p *Phase, pending []int, all Resources, progress func(refinedweb.Progress)) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	tracker := newTracker(p, pending, progress)
	defer tracker.stop()

	together := phase.Concurrency(len(pending), all.Workers, all.Memory)
	together = min(together, max(machine.OpenFiles()/filesPerTask-1, 1))
	if p.Limit > 0 {
		together = min(together, p.Limit)
	}
	var group errgroup.Group
	group.SetLimit(together)
	var failedInARow atomic.Int64
	failures := make([]error, len(pending))
	for i, index := range pending {
		if ctx.Err() != nil || failedInARow.Load() >= maxFailures {
			break
		}
		// Twice its even share, so that no core idles while the last tasks end;
		// and more for a task that outweighs the rest.
		share := 2 * max(1/float64(together), tracker.shareOf(index))
		t := &Task{
			Index:   index,
			Workers: min(int(share*float64(all.Workers)), all.Workers),
			Memory:  all.Memory / int64(together),
		}
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			t.Meter = tracker.begin(index)
			defer tracker.end(t.Meter)
			failures[i] = s.attempt(ctx, p, t)
			if failures[i] == nil {
				failedInARow.Store(0)
				return nil
			}
			failedInARow.Add(1)
			if _, hopeless := errors.AsType[*StopError](failures[i]); hopeless {
				stop(failures[i])
			}
			return nil
		})
	}
	_ = group.Wait() // failures holds the errors
	switch {
	case parent.Err() != nil:
		return Interrupted(parent)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return JoinFew(failures, "task")
}

// Interrupted returns the error for a job whose context has ended.
func Interrupted(ctx context.Context) error {
	return fmt.Errorf("stopped (%w); run the job again to resume it", context.Cause(ctx))
}

// JoinFew joins the first few errors that are not nil, and counts the rest as
// so many of what failed.
func JoinFew(all []error, what string) error {
	const few = 10
	var errs []error
	for _, err := range all {
		if err != nil {
			errs = append(errs, err)
		}
	}
	if more := len(errs) - few; more > 0 {
		errs = append(errs[:few], fmt.Errorf("and %s failed", display.Plural(int64(more), "more "+what)))
	}
	return errors.Join(errs...)
}
