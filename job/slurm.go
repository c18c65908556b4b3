package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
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
	if strings.Contains(w.dir, `\`) {
		return errors.New("the output's path holds a backslash, and Slurm cannot write logs under such a path")
	}
	// What an earlier run submitted is seen to its end, never submitted twice.
	live, err := w.queue(ctx)
	if err != nil || w.Slurm.Detach && live.count("COMPLETING") < len(live) {
		return err
	}
	if err := w.await(ctx); err != nil {
		return err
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
		"--output="+filepath.Join(strings.ReplaceAll(w.path(logDir), "%", "%%"), p.name+"-%A_%a.log"))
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
