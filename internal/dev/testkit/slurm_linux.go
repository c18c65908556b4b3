package testkit

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// StartSlurm runs a two-node Slurm on loopback for the length of a test.
// Arrays may have maxArraySize tasks. It skips the test if it cannot.
func StartSlurm(t *testing.T, maxArraySize int) {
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
	config.WriteString("PartitionName=only Nodes=ALL Default=YES\n")
	must(t, os.WriteFile(at("slurm.conf"), []byte(config.String()), 0o600))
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
	Eventually(t, func() bool { _, err := os.Stat(at("auth")); return err == nil })
	daemon("slurmctld", "-D")
	daemon("slurmd", "-D", "-N", "left")
	daemon("slurmd", "-D", "-N", "right")
	Eventually(t, func() bool { return Output("sinfo", "-h", "-t", "idle", "-o", "%D %T") == "2 idle" })
}

// Output returns what a program prints.
func Output(name string, args ...string) string {
	out, _ := exec.Command(name, args...).CombinedOutput()
	return strings.TrimSpace(string(out))
}

// Eventually waits until ready is true.
func Eventually(t *testing.T, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}
