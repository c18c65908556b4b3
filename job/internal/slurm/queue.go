package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// A queue has a line for each of our jobs that has not ended: its state, and why it waits.
type queue []string

func (c *Client) queue(ctx context.Context) (queue, error) {
	out, err := call(ctx, "", "squeue", "--noheader", "--all", "--name="+c.Name, "--format=%T %r")
	return slices.Collect(strings.Lines(out)), err
}

func (q queue) count(prefix string) int {
	jobs := 0
	for _, line := range q {
		if strings.HasPrefix(line, prefix) {
			jobs++
		}
	}
	return jobs
}

// stuck reports whether all that is left waits for a task that has failed.
func (q queue) stuck() bool {
	return q.count("PENDING DependencyNeverSatisfied") > 0 && q.count("PENDING Dependency") == len(q)
}

// Busy reports whether any of the job's tasks is waiting or running.
func (c *Client) Busy(ctx context.Context) (bool, error) {
	live, err := c.queue(ctx)
	return live.count("COMPLETING") < len(live), err
}

func (c *Client) cancel(ctx context.Context) error {
	_, err := call(context.WithoutCancel(ctx), "", "scancel", "--name="+c.Name)
	return err
}

// Wait returns when none of the job's tasks is left in the queue. Until then it
// calls look now and again. If that fails, or ctx ends, it cancels the tasks.
func (c *Client) Wait(ctx context.Context, look func() error) error {
	const minPause, maxPause, maxSilence = 200 * time.Millisecond, 10 * time.Second, 10 * time.Minute
	start := time.Now()
	heard := start
	for {
		live, err := c.queue(ctx)
		switch {
		case ctx.Err() != nil:
			return errors.Join(context.Cause(ctx), c.cancel(ctx))
		case err == nil && len(live) == 0:
			return nil
		case err == nil:
			heard = time.Now()
			if err := look(); err != nil {
				return errors.Join(err, c.cancel(ctx))
			}
			if live.stuck() { // Slurm's own clean-up takes a scheduling cycle for each phase
				_ = c.cancel(ctx) // tried again on the next round
			}
		case time.Since(heard) > maxSilence:
			return fmt.Errorf("the tasks may still be running; run the job again to wait for them: %w", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(minPause+time.Since(start)/30, maxPause)):
		}
	}
}

// Failure describes a task that has ended without success, by the end of its log.
func (s Submitted) Failure() error {
	text, _ := os.ReadFile(s.Log) // a task that never started has none
	lines := slices.Collect(strings.Lines(string(text)))
	message := []string{fmt.Sprintf("task %s:%d failed as Slurm job %s; its log is %s", s.Phase, s.Task, s.ID, s.Log)}
	for _, line := range lines[max(len(lines)-3, 0):] {
		message = append(message, strings.TrimSpace(line))
	}
	return errors.New(strings.Join(message, "\n  "))
}
