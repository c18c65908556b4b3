//go:build linux

package examples

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// crawlOfDomains writes shards, and returns them joined and the first three
// documents of each domain.
func crawlOfDomains(t *testing.T, dir string) (all, want []byte) {
	random := rand.New(rand.NewPCG(1, 1))
	seen := map[int]int{}
	for shard := range 3 {
		start := len(all)
		for i := range 20_000 {
			domain := random.IntN(9000)
			line := fmt.Sprintf(`{"text":"Page %d.","url":"https://d%d.example/%d"}`+"\n", i, domain, shard)
			all = append(all, line...)
			seen[domain]++
			if seen[domain] <= 3 {
				want = append(want, line...)
			}
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(shard, ".jsonl")), all[start:], 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return all, want
}

func TestAWholeCorpusStageOfAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	program := testkit.BuildAsModule(t, "perdomain")
	in := t.TempDir()
	all, want := crawlOfDomains(t, in)
	finish := func(t *testing.T, args ...string) {
		if said, err := exec.Command(program, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
		var got []byte
		shards, _ := filepath.Glob(filepath.Join(args[1], "data", "*"))
		for _, path := range shards {
			data, _ := os.ReadFile(path)
			got = append(got, data...)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("got %d bytes, want %d", len(got), len(want))
		}
	}

	t.Run("pipeline", func(t *testing.T) {
		cmd := exec.Command(program)
		cmd.Stdin = bytes.NewReader(all)
		if got, err := cmd.Output(); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %d bytes, want %d: %v", len(got), len(want), err)
		}
	})
	t.Run("killed and resumed", func(t *testing.T) {
		args := []string{"-o", filepath.Join(t.TempDir(), "out"), "--memory", "64KiB", in}
		kills := 0
		for delay := time.Millisecond; ; delay += delay / 2 {
			cmd := exec.Command(program, args...)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			timer := time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
			_ = cmd.Wait()
			timer.Stop()
			if cmd.ProcessState.Exited() {
				break
			}
			kills++
		}
		if kills < 2 {
			t.Errorf("only %d runs were killed", kills)
		}
		finish(t, args...)
	})
	t.Run("Slurm", func(t *testing.T) {
		testkit.StartSlurm(t, 1001)
		finish(t, "-o", filepath.Join(t.TempDir(), "out"), "--slurm", in)
	})
}
