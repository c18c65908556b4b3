//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeShards returns a folder of shards, and the lines of them that must stay.
func writeShards(t *testing.T) (dir, kept string) {
	dir = t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	seen := map[int]int{}
	var want strings.Builder
	for shard := range 3 {
		var lines strings.Builder
		for i := range 30_000 {
			domain := random.IntN(20_000)
			line := fmt.Sprintf(`{"text":"Page %d.","url":"https://site%d.example/%d"}`+"\n", i, domain, shard)
			lines.WriteString(line)
			seen[domain]++
			if seen[domain] <= 3 {
				want.WriteString(line)
			}
		}
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(shard, ".jsonl")), []byte(lines.String()), 0o666))
	}
	return dir, want.String()
}

func concatenate(t *testing.T, dir string) string {
	entries, err := os.ReadDir(dir)
	must(t, err)
	var all strings.Builder
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		all.Write(data)
	}
	return all.String()
}

func TestTheSameBytesEachWayFromAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	program := testkit.BuildAsModule(t, ".")
	input, want := writeShards(t)
	finish := func(t *testing.T, output string, flags ...string) {
		if said, err := exec.Command(program, append(flags, "-o", output, input)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
		if concatenate(t, filepath.Join(output, "data")) != want {
			t.Error("the shards differ")
		}
	}

	t.Run("pipeline", func(t *testing.T) {
		cmd := exec.Command(program)
		cmd.Stdin = strings.NewReader(concatenate(t, input))
		if got, err := cmd.Output(); err != nil || string(got) != want {
			t.Errorf("the output differs: %v", err)
		}
	})
	t.Run("killed and resumed", func(t *testing.T) {
		output := filepath.Join(t.TempDir(), "out")
		for _, phase := range []string{"read", "per_domain-count"} {
			cmd := exec.Command(program, "--workers=1", "-o", output, input)
			must(t, cmd.Start())
			awaitMark(t, filepath.Join(output, "job", "done", phase))
			must(t, cmd.Process.Kill())
			if cmd.Wait() == nil {
				t.Errorf("the job ended before it was killed in %s", phase)
			}
		}
		finish(t, output)
	})
	t.Run("Slurm", func(t *testing.T) {
		testkit.StartSlurm(t, 100)
		finish(t, filepath.Join(t.TempDir(), "out"), "--slurm")
	})
}

// awaitMark returns as soon as a task of a phase is done.
func awaitMark(t *testing.T, phaseDir string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if marks, _ := filepath.Glob(filepath.Join(phaseDir, "0*")); marks != nil {
			return
		}
	}
	t.Errorf("%s stays empty", phaseDir)
}
