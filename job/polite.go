package job

// A job is a good client of the server that it downloads from: it holds few
// connections over all its tasks, and stops as a whole when it is refused.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
)

// limit returns how many tasks that read the given inputs may run at once, or 0
// for any number. A task downloads one input at a time.
func (w *workspace) limit(inputs []input) int {
	limit := w.MaxTasks
	for _, in := range inputs {
		if connections := w.Remote.ConnectionLimit(in.location()); connections > 0 && (limit == 0 || connections < limit) {
			limit = connections
		}
	}
	return limit
}

// takeSlot holds a lone task to its phase's limit, whatever scheduler started
// it. It takes one of so many locks, which the task keeps to its end.
func (w *workspace) takeSlot(ctx context.Context, p *schedule.Phase, index int) error {
	if p.Limit == 0 || p.Limit >= p.Tasks {
		return nil
	}
	if err := os.MkdirAll(w.path(slotDir), 0o777); err != nil {
		return err
	}
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 30*time.Second) {
		for i := range p.Limit {
			slot := (index + i) % p.Limit // tasks that start together try different ones first
			if err := w.lock(slotDir+"/"+strconv.Itoa(slot), (*flock.Flock).TryLock); !errors.Is(err, errBusy) {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return schedule.Interrupted(ctx)
		case <-time.After(pause):
		}
	}
}

// stopIfHopeless turns bad settings, or a server's lasting refusal, into the end of the job.
func stopIfHopeless(err error) error {
	if _, ok := errors.AsType[*refinedweb.SettingsError](err); ok {
		return &schedule.StopError{Err: err}
	}
	if !errors.Is(err, remote.ErrForbidden) {
		return err
	}
	return &schedule.StopError{Err: fmt.Errorf("%w\nThe job has stopped, so as not to press the server, and has lost nothing. "+
		"Run it again later, or with a lower --max-connections, or with a mirror as --base-url", err)}
}

// stopOthers tells the tasks in other processes why they must stop.
func (w *workspace) stopOthers(why error) error {
	return atomicfile.Write(w.path(stopFile), []byte(remote.Redact(why.Error())))
}

// stopped returns why another process has stopped the job, or nil.
// Planning the job again lifts the stop.
func (w *workspace) stopped() error {
	why, _ := os.ReadFile(w.path(stopFile))
	if len(why) == 0 {
		return nil
	}
	return &schedule.StopError{Err: errors.New(string(why))}
}
