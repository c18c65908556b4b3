//go:build linux

package job_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

const maxArraySize = 3

// A submission is a run with --slurm whose second task is caught in the trap.
type submission struct {
	*exec.Cmd
	said        strings.Builder
	id, process string // of the caught task
	ended       chan error
}

func submit(t *testing.T, args ...string) *submission {
	s, trap := &submission{Cmd: command(t, args...)}, filepath.Join(t.TempDir(), "trap")
	s.Env, s.Stdout, s.Stderr = append(s.Env, "JOB_TEST_TRAP="+trap), &s.said, &s.said
	must(t, s.Start())
	s.ended = make(chan error, 1)
	go func() { s.ended <- s.Wait() }()
	testkit.Eventually(t, func() bool {
		if len(s.ended) > 0 {
			t.Fatalf("it ended early: %s", &s.said)
		}
		text, _ := os.ReadFile(trap)
		n, _ := fmt.Sscan(string(text), &s.id, &s.process)
		return n == 2
	})
	return s
}

func TestSlurm(t *testing.T) {
	testkit.StartSlurm(t, maxArraySize)
	// start returns the arguments for a job of so many files, and a check of its output.
	start := func(t *testing.T, files int) (args []string, output string, check func()) {
		dir := filepath.Join(t.TempDir(), `it's $HOME; 100%a "x"`)
		local := newJob(t, shards(t, filepath.Join(dir, "in"), 1, files, 30))
		run(t, local)
		output = filepath.Join(dir, "out")
		return []string{"--slurm", "--slurm-partition=only", "--slurm-time=5", "--slurm-memory=500M", "-o", output, "--", local.Inputs[0]}, output, func() {
			sameResults(t, output, local.Output)
			if left := testkit.Output("squeue", "-h"); left != "" {
				t.Errorf("still in the queue: %s", left)
			}
		}
	}
	finish := func(t *testing.T, args []string) {
		if said, err := command(t, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
	}
	logs := func(output, pattern string) (n int) {
		entries, _ := os.ReadDir(filepath.Join(output, "job", "logs"))
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), pattern) {
				n++
			}
		}
		return n
	}

	t.Run("a killed task, and one more than an array holds", func(t *testing.T) {
		args, output, check := start(t, maxArraySize+1)
		s := submit(t, args...)
		pid, _ := strconv.Atoi(s.process)
		must(t, syscall.Kill(pid, syscall.SIGKILL))
		err := <-s.ended
		log := regexp.MustCompile(`task read:1 failed.* its log is (.*\.log)`).FindStringSubmatch(s.said.String())
		if err == nil || log == nil || testkit.Output("squeue", "-h") != "" {
			t.Fatalf("%v: %s", err, &s.said)
		}
		_, err = os.Stat(log[1])
		must(t, err)
		finish(t, args)
		check()
		if got := logs(output, "read-"); got != maxArraySize+2 {
			t.Errorf("%d reading tasks ran, want each file's and one again", got)
		}
	})
	t.Run("a requeued task, and a full array", func(t *testing.T) {
		args, output, check := start(t, maxArraySize)
		s := submit(t, args...)
		testkit.Output("scontrol", "requeue", s.id)
		testkit.Eventually(t, func() bool { // Slurm would let it wait for two minutes
			return testkit.Output("squeue", "-h", "-j", s.id, "-t", "pending") != "" && testkit.Output("scontrol", "update", "JobId="+s.id, "StartTime=now") == ""
		})
		if err := <-s.ended; err != nil {
			t.Fatalf("%v: %s", err, &s.said)
		}
		check()
		if got := logs(output, "read-"); got != maxArraySize {
			t.Errorf("%d reading tasks ran", got)
		}
	})
	t.Run("interrupted and then detached, with one task fewer", func(t *testing.T) {
		args, output, check := start(t, maxArraySize-1)
		s := submit(t, args...)
		must(t, s.Process.Signal(os.Interrupt))
		if err := <-s.ended; err == nil || testkit.Output("squeue", "-h", "-t", "pending,running") != "" {
			t.Fatalf("%v: %s", err, &s.said)
		}
		finish(t, append([]string{"--detach"}, args...))
		testkit.Eventually(t, func() bool { return logs(output, "minhash-apply-") > 0 })
		finish(t, args)
		check()
		if got := logs(output, "exact-apply-"); got != maxArraySize-1 {
			t.Errorf("%d applying tasks ran", got)
		}
	})
}
