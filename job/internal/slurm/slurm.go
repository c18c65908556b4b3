// Package slurm submits phases of tasks to a Slurm cluster, as job arrays that
// depend on each other, and waits for them.
package slurm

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
)

// A Client submits and follows the arrays of one job.
type Client struct {
	// Name is given to all arrays, so that no record of them need be kept.
	Name string
	// Command runs a task when given the added argument --task=PHASE:INDEX.
	Command []string
	// Args are the user's arguments for sbatch.
	Args   []string
	LogDir string
}

// A Phase is some tasks that may start when those of the phase before have succeeded.
type Phase struct {
	Name  string
	Tasks []int
	Limit int // of the tasks that run at once, if not 0
}

// A Submitted is one task in the cluster's hands.
type Submitted struct {
	Phase string
	Task  int
	ID    string // Slurm's, such as 12_3
	Log   string
}

const otherCluster = "the job could not follow its tasks on another cluster: run this command on that cluster's login node"

// reserved lists the options of sbatch that would be overridden, or would hide the tasks.
var reserved = []struct{ long, short, advice string }{
	{"array", "a", "the job makes its own arrays: to cap the running tasks, use --max-tasks"},
	{"clusters", "M", otherCluster},
	{"job-name", "J", "the job finds its tasks by their name: to label them, use --slurm-arg=--comment=TEXT"},
	{"output", "o", "the logs go to job/logs in the output folder"},
	{"ntasks", "n", "each task is one process: for more cores, use --slurm-cpus"},
	{"wait", "W", "the job waits by itself, unless it has --detach"},
	{"wrap", "", "the job writes its own script"},
	{"test-only", "", "nothing would run: to see the tasks, use --phases"},
}

// Validate refuses what cannot work on a cluster, and says what to do instead.
func (c *Client) Validate() error {
	switch {
	case len(c.Command) == 0:
		return errors.New("there is no command for Slurm to run")
	case strings.Contains(c.LogDir, `\`):
		return errors.New("the output's path holds a backslash, and Slurm cannot write logs under such a path")
	case os.Getenv("SBATCH_CLUSTERS") != "":
		return errors.New("SBATCH_CLUSTERS is set, but " + otherCluster)
	}
	for _, arg := range c.Args {
		name, _, _ := strings.Cut(arg, "=")
		for _, option := range reserved {
			abbreviates := len(name) >= len("--arr") && strings.HasPrefix("--"+option.long, name) // as sbatch allows
			if abbreviates || option.short != "" && strings.HasPrefix(arg, "-"+option.short) {
				return fmt.Errorf("the Slurm argument %s cannot be used, as %s", arg, option.advice)
			}
		}
	}
	return nil
}

// Submit hands all phases to the cluster. If it fails, nothing stays queued.
func (c *Client) Submit(ctx context.Context, phases []Phase) ([]Submitted, error) {
	submitted, err := c.submit(ctx, phases)
	if err != nil {
		return nil, errors.Join(err, c.cancel(ctx))
	}
	return submitted, nil
}

func (c *Client) submit(ctx context.Context, phases []Phase) (submitted []Submitted, err error) {
	size, err := arraySize(ctx)
	if err != nil {
		return nil, err
	}
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.LogDir, 0o777); err != nil {
		return nil, err
	}
	var before []string // the arrays of the last phase that had any
	for _, p := range phases {
		var arrays []string
		for tasks := range slices.Chunk(p.Tasks, size) {
			out, err := call(ctx, c.script(cwd, p.Name, tasks), "sbatch", c.sbatchArgs(p, len(tasks), before, arrays)...)
			if err != nil {
				return nil, err
			}
			lastLine := out[strings.LastIndexByte(out, '\n')+1:]
			array, _, _ := strings.Cut(lastLine, ";") // "ID;CLUSTER"
			arrays = append(arrays, array)
			for i, task := range tasks {
				id := fmt.Sprintf("%s_%d", array, i)
				submitted = append(submitted, Submitted{p.Name, task, id, filepath.Join(c.LogDir, p.Name+"-"+id+".log")})
			}
		}
		if arrays != nil {
			before = arrays
		}
	}
	return submitted, nil
}

// sbatchArgs returns the arguments for an array that follows the arrays of the
// phase before, and those of its own phase so far.
func (c *Client) sbatchArgs(p Phase, tasks int, before, siblings []string) []string {
	array := fmt.Sprintf("--array=0-%d", tasks-1)
	var dependencies []string
	if before != nil {
		dependencies = append(dependencies, "afterok:"+strings.Join(before, ":"))
	}
	if p.Limit > 0 {
		array += "%" + strconv.Itoa(p.Limit)
		if siblings != nil { // Slurm limits each array apart, so they take turns
			dependencies = append(dependencies, "afterany:"+siblings[len(siblings)-1])
		}
	}
	log := filepath.Join(strings.ReplaceAll(c.LogDir, "%", "%%"), p.Name+"-%A_%a.log")
	args := slices.Concat([]string{"--requeue"}, c.Args,
		[]string{"--parsable", "--job-name=" + c.Name, array, "--ntasks=1", "--open-mode=append", "--output=" + log})
	if dependencies != nil {
		args = append(args, "--dependency="+strings.Join(dependencies, ","), "--kill-on-invalid-dep=yes")
	}
	return args
}

// script returns the batch script of an array. It reaches sbatch on standard
// input, since the command may hold a signed URL.
func (c *Client) script(cwd, phase string, tasks []int) string {
	var words []string
	for _, word := range c.Command {
		words = append(words, quote(word))
	}
	flagsEnd := slices.Index(c.Command, "--")
	if flagsEnd < 0 {
		flagsEnd = len(words)
	}
	words = slices.Insert(words, flagsEnd, "--task="+quote(phase)+`:"$1"`)
	return fmt.Sprintf("#!/bin/sh\nset -- %s\nshift \"$SLURM_ARRAY_TASK_ID\"\ncd %s || exit\nexec %s\n",
		strings.Trim(fmt.Sprint(tasks), "[]"), quote(cwd), strings.Join(words, " "))
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// arraySize returns the most tasks that one array may have.
func arraySize(ctx context.Context) (int, error) {
	config, err := call(ctx, "", "scontrol", "show", "config")
	if err != nil {
		return 0, err
	}
	size := 100_000 // keeps the script, which lists the tasks, small
	limits := regexp.MustCompile(`(?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+)`)
	for _, match := range limits.FindAllStringSubmatch(config, -1) {
		limit, _ := strconv.Atoi(match[1])
		size = min(size, limit)
	}
	if size == 0 {
		return 0, errors.New("this cluster allows no job arrays: its MaxArraySize is 0")
	}
	return size, nil
}

// call runs one of Slurm's programs, and returns what it prints.
func call(ctx context.Context, stdin, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	// A user's default filters, such as SQUEUE_STATES, would hide our jobs.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SCANCEL_")
	})
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", program, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}
