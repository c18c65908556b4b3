//go:build linux

package job_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const maxArraySize = 3

// startCluster runs a two-node Slurm on loopback for the length of a test.
func startCluster(t *testing.T) {
	for _, program := range []string{"munged", "slurmctld", "slurmd", "sbatch"} {
		if _, err := exec.LookPath(program); err != nil || os.Geteuid() != 0 || testing.Short() {
			t.Skip("needs root, Slurm and munge, and no -short")
		}
	}
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	port := func() int {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		return listener.Addr().(*net.TCPAddr).Port
	}
	var config strings.Builder
	for key, value := range map[string]string{
		"ClusterName": "test", "SlurmUser": "root", "AuthInfo": "socket=" + at("auth"),
		"SlurmctldHost": host + "(127.0.0.1)", "SlurmctldPort": strconv.Itoa(port()),
		"CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny", // loopback only
		"StateSaveLocation":       dir, "SlurmctldPidFile": at("controller.pid"),
		"SlurmdSpoolDir": at("%n"), "SlurmdPidFile": at("%n.pid"), "SlurmdParameters": "config_overrides",
		"ProctrackType": "proctrack/linuxproc", "SelectType": "select/linear",
		"SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
		"MaxArraySize":        strconv.Itoa(maxArraySize), "KillWait": "1",
	} {
		fmt.Fprintf(&config, "%s=%s\n", key, value)
	}
	for _, node := range []string{"left", "right"} {
		fmt.Fprintf(&config, "NodeName=%s NodeHostname=%s NodeAddr=127.0.0.1 Port=%d RealMemory=2000\n", node, host, port())
	}
	write(t, at("slurm.conf"), config.String()+"PartitionName=only Nodes=ALL Default=YES\n")
	t.Setenv("SLURM_CONF", at("slurm.conf"))
	must(t, os.WriteFile(at("key"), []byte(strings.Repeat(dir, 4)), 0o600))

	daemon := func(name string, args ...string) {
		cmd := exec.Command(name, args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		must(t, cmd.Start())
		t.Cleanup(func() {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		})
	}
	daemon("munged", "--foreground", "--force", "--socket", at("auth"), "--key-file", at("key"), "--seed-file", at("seed"), "--pid-file", at("munge.pid"))
	eventually(t, func() bool { _, err := os.Stat(at("auth")); return err == nil })
	daemon("slurmctld", "-D")
	daemon("slurmd", "-D", "-N", "left")
	daemon("slurmd", "-D", "-N", "right")
	eventually(t, func() bool { return slurm("sinfo", "-h", "-t", "idle", "-o", "%D %T") == "2 idle" })
}

func slurm(name string, args ...string) string {
	out, _ := exec.Command(name, args...).CombinedOutput()
	return strings.TrimSpace(string(out))
}

func eventually(t *testing.T, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}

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
	eventually(t, func() bool {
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
	startCluster(t)
	// start returns the arguments for a job of so many files, and a check of its output.
	start := func(t *testing.T, files int) (args []string, output string, check func()) {
		dir := filepath.Join(t.TempDir(), `it's $HOME; 100%a "x"`)
		local := newJob(t, shards(t, filepath.Join(dir, "in"), 1, files, 30))
		run(t, local)
		output = filepath.Join(dir, "out")
		return []string{"--slurm", "--slurm-partition=only", "--slurm-time=5", "--slurm-memory=500M", "-o", output, "--", local.Inputs[0]}, output, func() {
			sameResults(t, output, local.Output)
			if left := slurm("squeue", "-h"); left != "" {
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
		if err == nil || log == nil || slurm("squeue", "-h") != "" {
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
		slurm("scontrol", "requeue", s.id)
		eventually(t, func() bool { // Slurm would let it wait for two minutes
			return slurm("squeue", "-h", "-j", s.id, "-t", "pending") != "" && slurm("scontrol", "update", "JobId="+s.id, "StartTime=now") == ""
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
		if err := <-s.ended; err == nil || slurm("squeue", "-h", "-t", "pending,running") != "" {
			t.Fatalf("%v: %s", err, &s.said)
		}
		finish(t, append([]string{"--detach"}, args...))
		eventually(t, func() bool { return logs(output, "minhash-apply-") > 0 })
		finish(t, args)
		check()
		if got := logs(output, "exact-apply-"); got != maxArraySize-1 {
			t.Errorf("%d applying tasks ran", got)
		}
	})
}
