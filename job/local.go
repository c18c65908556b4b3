package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/refinedweb-go/refinedweb/phase"
)

// maxFailures is how many tasks may fail in a row before the rest of a phase is
// taken to be hopeless, as on a full disk.
const maxFailures = 100

// start plans the job and tells the caller.
func (w *workspace) start() (*Plan, error) {
	plan, err := w.plan()
	if err == nil && w.Started != nil {
		w.Started(plan)
	}
	return plan, err
}

func (w *workspace) runLocally(ctx context.Context) error {
	plan, err := w.start()
	if err != nil {
		return err
	}
	defer os.RemoveAll(w.path(tempDir))
	w.limiter = make(chan struct{}, w.workers)
	for at, p := range w.phases {
		if pending := plan.Phases[at].Pending; pending != nil {
			if err := w.tidyBefore(at); err != nil {
				return err
			}
			if err := w.runPhase(ctx, p, pending); err != nil {
				return err
			}
		}
	}
	return nil
}

// runPhase runs tasks side by side. One that fails does not stop the others.
func (w *workspace) runPhase(ctx context.Context, p *step, pending []int) error {
	watch := newWatch(p, pending, w.Progress)
	defer watch.stop()
	together := phase.Concurrency(len(pending), w.workers, w.memory)
	var group errgroup.Group
	group.SetLimit(together)
	var failing atomic.Int64
	failures := make([]error, len(pending))
	for i, index := range pending {
		if ctx.Err() != nil || failing.Load() >= maxFailures {
			break
		}
		// Twice its even share, so that no core idles while the last tasks end;
		// and more for a file that outweighs the rest.
		share := max(2/float64(together), 2*p.weight(index)/watch.pending)
		t := &task{index: index, limiter: w.limiter, workers: min(int(share*float64(w.workers)), w.workers), memory: w.memory / int64(together)}
		group.Go(func() error {
			t.meter = watch.begin(p.weight(index))
			defer watch.end(t.meter)
			if failures[i] = w.runTask(ctx, p, t); failures[i] != nil {
				failing.Add(1)
			} else {
				failing.Store(0)
			}
			return nil
		})
	}
	_ = group.Wait() // failures holds the errors
	if ctx.Err() != nil {
		return stopped(ctx)
	}
	return joinFew(failures)
}

func stopped(ctx context.Context) error {
	return fmt.Errorf("stopped (%w); run the job again to resume it", context.Cause(ctx))
}

// joinFew joins the first few errors, and counts the rest.
func joinFew(all []error) error {
	var errs []error
	for _, err := range all {
		if err != nil {
			errs = append(errs, err)
		}
	}
	if len(errs) > few {
		errs = append(errs[:few], fmt.Errorf("and %d more tasks failed", len(errs)-few))
	}
	return errors.Join(errs...)
}
