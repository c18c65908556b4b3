package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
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

// An array is one submitted job array.
type array struct {
	id    string
	phase *step
	tasks []int // by array index
}

func (w *workspace) runOnSlurm(ctx context.Context) error {
	if len(w.Slurm.Command) == 0 {
		return errors.New("there is no command for Slurm to run")
	}
	if slices.ContainsFunc(w.manifest.Inputs, func(in input) bool { return in.Stream }) {
		return errors.New("tasks on a cluster cannot read standard input or a pipe")
	}
	// What an earlier run submitted is seen to its end, never submitted twice.
	if live, err := w.queue(ctx); err != nil || len(live) > 0 && w.Slurm.Detach {
		return err
	} else if len(live) > 0 {
		if err := w.await(ctx); err != nil {
			return err
		}
	}
	plan, err := w.start()
	if err != nil || plan.pending() == 0 {
		return err
	}
	w.unlockLast() // let the tasks in

	arrays, err := w.submit(ctx, plan)
	if err != nil {
		return errors.Join(err, w.cancelAll(ctx))
	}
	if w.Slurm.Detach {
		return nil
	}
	if err := w.await(ctx); err != nil {
		return err
	}
	return w.failures(arrays)
}

// jobName ties Slurm's jobs to the output, so that we need no record of them.
func (w *workspace) jobName() string {
	return fmt.Sprintf("refinedweb-%012x", xxh3.HashString(w.dir)>>16)
}

func slurmCommand(ctx context.Context, stdin, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	// A user's default filters, such as SQUEUE_STATES, would hide our jobs.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SQUEUE_") || strings.HasPrefix(v, "SCANCEL_")
	})
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", name, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}

// arrayLimit returns the most tasks that one array may have.
func arrayLimit(ctx context.Context) (int, error) {
	config, err := slurmCommand(ctx, "", "scontrol", "show", "config")
	limit := 100_000 // keeps the script, which lists the tasks, small
	for _, match := range regexp.MustCompile(`(?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+)`).FindAllStringSubmatch(config, -1) {
		n, _ := strconv.Atoi(match[1])
		limit = min(limit, n)
	}
	if limit == 0 {
		return 0, errors.New("this cluster allows no job arrays: its MaxArraySize is 0")
	}
	return limit, err
}

func (w *workspace) submit(ctx context.Context, plan *Plan) (arrays []array, err error) {
	limit, err := arrayLimit(ctx)
	if err != nil {
		return nil, err
	}
	cwd, err := os.Getwd()
	if err = errors.Join(err, os.MkdirAll(w.path(logDir), 0o777)); err != nil {
		return nil, err
	}
	var before []string // the arrays of the last phase that had any
	for at, p := range w.phases {
		var ids []string
		for tasks := range slices.Chunk(plan.Phases[at].Pending, limit) {
			out, err := slurmCommand(ctx, w.script(cwd, p, tasks), "sbatch", w.sbatchArgs(p, len(tasks), before)...)
			if err != nil {
				return nil, err
			}
			id, _, _ := strings.Cut(out[strings.LastIndexByte(out, '\n')+1:], ";") // "id;cluster"
			ids, arrays = append(ids, id), append(arrays, array{id, p, tasks})
		}
		if ids != nil {
			before = ids
		}
	}
	return arrays, nil
}

func (w *workspace) sbatchArgs(p *step, tasks int, before []string) []string {
	s := w.Slurm
	args := []string{"--requeue"}
	for _, option := range [][2]string{
		{"--partition", s.Partition}, {"--account", s.Account}, {"--time", s.Time}, {"--mem", s.Memory},
	} {
		if option[1] != "" {
			args = append(args, option[0]+"="+option[1])
		}
	}
	if s.CPUs > 0 {
		args = append(args, "--cpus-per-task="+strconv.Itoa(s.CPUs))
	}
	// Ours come last, so that they win.
	args = append(append(args, s.Args...),
		"--parsable", "--job-name="+w.jobName(), fmt.Sprintf("--array=0-%d", tasks-1), "--ntasks=1", "--open-mode=append",
		"--chdir="+w.path(logDir), "--output="+p.name+"-%A_%a.log") // relative, as a folder's name may hold a %
	if before != nil {
		args = append(args, "--dependency=afterok:"+strings.Join(before, ":"), "--kill-on-invalid-dep=yes")
	}
	return args
}

// script returns the batch script of an array. It reaches sbatch on standard
// input, since the command may hold a signed URL.
func (w *workspace) script(cwd string, p *step, tasks []int) string {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	task := `--task=` + quote(p.name) + `:"$1"`
	var words []string
	for _, word := range w.Slurm.Command {
		if word == "--" && task != "" { // no flag counts after it
			words, task = append(words, task), ""
		}
		words = append(words, quote(word))
	}
	return fmt.Sprintf("#!/bin/sh\nset -- %s\nshift \"$SLURM_ARRAY_TASK_ID\"\ncd %s || exit\nexec %s %s\n",
		strings.Trim(fmt.Sprint(tasks), "[]"), quote(cwd), strings.Join(words, " "), task)
}

// queue returns, for each of our jobs that has not ended, the reason that it waits.
func (w *workspace) queue(ctx context.Context) ([]string, error) {
	out, err := slurmCommand(ctx, "", "squeue", "--noheader", "--all", "--name="+w.jobName(), "--format=%r")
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
			if slices.ContainsFunc(live, func(reason string) bool { return strings.HasPrefix(reason, "DependencyNeverSatisfied") }) &&
				!slices.ContainsFunc(live, func(reason string) bool { return !strings.HasPrefix(reason, "Dependency") }) {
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
