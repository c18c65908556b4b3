package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/job/internal/slurm"
)

// Slurm says how to run a job on a cluster: as one job array for each phase,
// each depending on the one before. All nodes must see the output folder, the
// working folder and the executable under the same paths.
// Empty settings are left to the cluster's defaults.
type Slurm struct {
	// Command runs this same job when given the added argument
	// --task=PHASE:INDEX, by calling [Job.RunTask]. [Command.Run] fills it in.
	Command []string

	Partition string
	Account   string
	Time      string   // for each task, as for sbatch --time
	CPUs      int      // for each task
	Memory    string   // for each task, as for sbatch --mem
	Args      []string // further arguments for sbatch
	Detach    bool     // submit and return, rather than wait
}

func (s *Slurm) args() []string {
	var args []string
	add := func(option, value string) {
		if value != "" {
			args = append(args, option+"="+value)
		}
	}
	add("--partition", s.Partition)
	add("--account", s.Account)
	add("--time", s.Time)
	add("--mem", s.Memory)
	if s.CPUs > 0 {
		add("--cpus-per-task", strconv.Itoa(s.CPUs))
	}
	return append(args, s.Args...)
}

func (w *workspace) runOnSlurm(ctx context.Context) error {
	cluster := &slurm.Client{
		Name:    fmt.Sprintf("refinedweb-%012x", xxh3.HashString(w.dir)>>16),
		Command: w.Slurm.Command,
		Args:    w.Slurm.args(),
		LogDir:  w.path(logDir),
	}
	if err := cluster.Validate(); err != nil {
		return cli.Usage(err)
	}
	if slices.ContainsFunc(w.manifest.Inputs, isStream) {
		return errors.New("tasks on a cluster cannot read standard input or a pipe")
	}
	// What an earlier run submitted is seen to its end, never submitted twice.
	busy, err := cluster.Busy(ctx)
	if err != nil || busy && w.Slurm.Detach {
		return err
	}
	err = w.await(ctx, cluster, w.Progress)
	if err != nil && (busy || ctx.Err() != nil) { // an idle job's old stop is lifted below
		return err
	}

	plan, shown, err := w.start(ctx)
	if err != nil || plan.Left() == 0 {
		return err
	}
	w.unlockLast() // let the tasks in
	var phases []slurm.Phase
	for at, p := range w.tasks.Phases {
		phases = append(phases, slurm.Phase{Name: p.Name, Tasks: plan.Pending[at], Limit: p.Limit})
	}
	submitted, err := cluster.Submit(ctx, phases)
	if err != nil || w.Slurm.Detach {
		return err
	}
	if err := w.await(ctx, cluster, w.watchScratch(plan, shown.Scratch)); err != nil {
		return err
	}
	return w.failures(submitted)
}

// await waits for the cluster, and follows the job by its marks.
func (w *workspace) await(ctx context.Context, cluster *slurm.Client, progress func(refinedweb.Progress)) error {
	var (
		current *schedule.Phase
		started time.Time
		left    int // of its tasks, at the start
	)
	err := cluster.Wait(ctx, func() error {
		p, pending, err := w.tasks.Current()
		if progress == nil || p == nil || err != nil {
			return w.stopped()
		}
		if p != current {
			current = p
			started = time.Now()
			left = len(pending)
		}
		progress(refinedweb.Progress{Phase: p.Name, Fraction: 1 - float64(len(pending))/float64(left), Elapsed: time.Since(started)})
		return w.stopped()
	})
	if ctx.Err() != nil {
		return schedule.Interrupted(ctx)
	}
	return err
}

// failures names the tasks that ended without a mark, in the first phase that has any.
func (w *workspace) failures(submitted []slurm.Submitted) error {
	failed, pending, err := w.tasks.Current()
	if failed == nil || err != nil {
		return err
	}
	if err := w.stopped(); err != nil {
		return err
	}
	var errs []error
	for _, s := range submitted {
		if s.Phase == failed.Name && slices.Contains(pending, s.Task) {
			errs = append(errs, s.Failure())
		}
	}
	return errors.Join(schedule.JoinFew(errs, "task"), errors.New("run the job again to submit what is missing"))
}
