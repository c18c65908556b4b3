//go:build unix

package job_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func marks(output string) int {
	paths, _ := filepath.Glob(filepath.Join(output, "job/done/*/0*"))
	return len(paths)
}

// signalAt starts cmd, and signals it a while after so many tasks are done.
func signalAt(t *testing.T, cmd *exec.Cmd, output string, done int, delay time.Duration, signal os.Signal) error {
	must(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 {
		if _, err := os.Stat(output); err == nil && marks(output) >= done {
			break
		}
		time.Sleep(200 * time.Microsecond)
	}
	time.Sleep(delay)
	_ = cmd.Process.Signal(signal) // it may have ended
	return <-ended
}

func TestKilledAtAnyPointAndResumed(t *testing.T) {
	in := shards(t, t.TempDir(), 1, 4, 150)
	unbroken := newJob(t, in)
	unbroken.Rejected = true
	run(t, unbroken)
	points := 20
	if testing.Short() {
		points = 4
	}
	random, killed := rand.New(rand.NewPCG(7, 7)), 0
	for point := range points {
		j := newJob(t, in)
		j.Rejected = true
		delay := time.Duration(random.IntN(3000)) * time.Microsecond
		if signalAt(t, command(t, "-o", j.Output, "--rejected", in), j.Output, point*marks(unbroken.Output)/points, delay, syscall.SIGKILL) != nil {
			killed++
		}
		shards, _ := filepath.Glob(filepath.Join(j.Output, "data", "*"))
		for _, path := range shards {
			data, _ := os.ReadFile(path)
			if want, _ := os.ReadFile(filepath.Join(unbroken.Output, "data", filepath.Base(path))); string(data) != string(want) {
				t.Errorf("point %d left an unfinished %s", point, path)
			}
		}
		run(t, j)
		sameResults(t, j.Output, unbroken.Output)
	}
	if killed == 0 {
		t.Error("every run ended before its signal")
	}
	t.Logf("%d of %d runs were killed before their end", killed, points)
}

func TestTerminatedRunSaysHowToResume(t *testing.T) {
	pipe, j := filepath.Join(t.TempDir(), "silent.jsonl"), newJob(t, shards(t, t.TempDir(), 1, 2, 20))
	must(t, syscall.Mkfifo(pipe, 0o666)) // which nobody opens for writing
	cmd := command(t, "-o", j.Output, j.Inputs[0], pipe)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	_ = signalAt(t, cmd, j.Output, 2, 0, syscall.SIGTERM)
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "again to resume") {
		t.Errorf("%v: %s", cmd.ProcessState, &stderr)
	}
	if left, _ := filepath.Glob(filepath.Join(j.Output, "job", "temp", "*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

// A limit on file size fails writes as a full disk does.
func TestFullDisk(t *testing.T) {
	in := shards(t, t.TempDir(), 1, 2, 300)
	j, unbroken := newJob(t, in), newJob(t, in)
	cmd := underLimit(command(t, "-o", j.Output, in), "-f 100")
	said, _ := cmd.CombinedOutput()
	wantError(t, errors.New(string(said)), "task read:0", "file too large")
	if marks(j.Output) > 0 || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("%v with %d tasks done", cmd.ProcessState, marks(j.Output))
	}
	run(t, j)
	run(t, unbroken)
	sameResults(t, j.Output, unbroken.Output)
}

// underLimit makes cmd run under a setting of the shell's ulimit.
func underLimit(cmd *exec.Cmd, limit string) *exec.Cmd {
	cmd.Path = "/bin/sh"
	cmd.Args = append([]string{"sh", "-c", "ulimit " + limit + ` && exec "$@"`, "sh"}, cmd.Args...)
	return cmd
}

func TestManyWorkersUnderFewOpenFiles(t *testing.T) {
	j := newJob(t, shards(t, t.TempDir(), 1, 60, 5))
	cmd := command(t, "-o", j.Output, "--workers=64", "--memory=64GiB", "--rejected", j.Inputs[0])
	if said, err := underLimit(cmd, "-n 64").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, said)
	}
}

func TestHangUpOfAStreamLeavesNoScratchFiles(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("the command would ignore SIGHUP too, as under nohup")
	}
	temp := t.TempDir()
	cmd := command(t, "-o", "-", "-")
	cmd.Env = append(cmd.Env, "TMPDIR="+temp)
	input, err := cmd.StdinPipe()
	must(t, err)
	defer input.Close()
	must(t, cmd.Start())
	count := func() int {
		entries, _ := os.ReadDir(temp)
		return len(entries)
	}
	testkit.Eventually(t, func() bool { return count() > 0 })
	must(t, cmd.Process.Signal(syscall.SIGHUP))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || count() > 0 {
		t.Errorf("%v, with %d files left", cmd.ProcessState, count())
	}
}
