package examples

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestExamples(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the programs")
	}
	dir := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", dir, "./...").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	sample, _ := filepath.Abs("sample.warc")
	for name, text := range map[string]string{"short.txt": "Too short.", "b.jsonl": `{"text":"Twice."}` + "\n" + `{"text":"Twice."}`} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"onefilter", "short.txt"}, "short.txt: too_few_words\n"},
		{[]string{"pipeline", sample}, "https://almanac.example/bees-in-winter\n"},
		{[]string{"crawl", "a.jsonl.zst", sample}, "near_duplicate 1"},
		{[]string{"dedup", "deduplicated", "a.jsonl.zst", "b.jsonl"}, "a.jsonl.zst: kept 3 of 3 documents\nb.jsonl: kept 1 of 2 documents\n"},
		{[]string{"cluster", "-o", "out", sample}, "https  "},
	} {
		cmd := exec.Command(filepath.Join(dir, c.args[0]), c.args[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), c.want) || strings.Contains(string(out), "mirror") {
			t.Errorf("%v: %v, and no %q in\n%s", c.args, err, c.want, out)
		}
	}
}

// released has the start of the SHA-256 of each example of the first release.
var released = map[string]string{
	"cluster":   "a086a159aa130177",
	"crawl":     "5f33fef93d4d6556",
	"dedup":     "50be923fc2873866",
	"onefilter": "f0aea50ff24fe1e7",
	"pipeline":  "d92bd30b84e19866",
}

// With TestExamples, this shows that programs written for that release still run.
func TestReleasedExamplesAreUnchanged(t *testing.T) {
	for name, want := range released {
		source, err := os.ReadFile(filepath.Join(name, "main.go"))
		if sum := fmt.Sprintf("%x", sha256.Sum256(source)); err != nil || !strings.HasPrefix(sum, want) {
			t.Errorf("%s has changed (%v): show anything new in a new example", name, err)
		}
	}
}
