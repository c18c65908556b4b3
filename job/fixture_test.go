package job_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/minhash"
	"github.com/refinedweb-go/refinedweb/suffixarray"
)

// The test binary doubles as a user's command.
func TestMain(m *testing.M) {
	if os.Getenv("JOB_TEST_AS_COMMAND") != "" {
		job.Main(stages(trap)...)
	}
	os.Exit(m.Run())
}

// trap holds up the first task to meet the text "trap", until that task is
// killed. It writes its Slurm job and process there.
func trap(doc refinedweb.Document) {
	path := os.Getenv("JOB_TEST_TRAP")
	if path == "" || doc.Text != "trap" {
		return
	}
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666); err == nil {
		_, _ = fmt.Fprintln(file, os.Getenv("SLURM_JOB_ID"), os.Getpid())
		select {}
	}
}

// stages calls see on each document that is read.
func stages(see func(refinedweb.Document)) []refinedweb.Stage {
	return []refinedweb.Stage{
		refinedweb.Filter("long", func(doc refinedweb.Document) bool {
			see(doc)
			return len(doc.Text) > 300
		}),
		minhash.Default().Stage(), suffixarray.Default().Stage(),
	}
}

func newJob(t testing.TB, inputs ...string) *job.Job {
	return &job.Job{Stages: stages(func(refinedweb.Document) {}), Inputs: inputs, Output: filepath.Join(t.TempDir(), "out")}
}

func command(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), "JOB_TEST_AS_COMMAND=1")
	return cmd
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, j *job.Job) *job.Report {
	t.Helper()
	report, err := j.Run(t.Context())
	must(t, err)
	return report
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o666))
}

// shards writes files into dir whose documents repeat one another across files,
// wholly and in part. The second file ends with the text "trap".
func shards(t testing.TB, dir string, seed uint64, files, docs int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	prose := func(words int) string {
		var text []byte
		for range words {
			text = fmt.Appendf(text, "%c%c%c ", 'a'+random.IntN(26), "aeiou"[random.IntN(5)], 'a'+random.IntN(26))
		}
		return string(text)
	}
	var earlier []string
	for file := range files {
		var lines []byte
		for i := range docs {
			text := prose(40 + random.IntN(300))
			if kind := random.IntN(6); kind < 2 && len(earlier) > 0 {
				old := earlier[random.IntN(len(earlier))]
				text = [...]string{old + "again", text + old[:len(old)/2]}[kind]
			}
			if earlier = append(earlier, text); file == 1 && i == docs-1 {
				text = "trap"
			}
			lines = fmt.Appendf(lines, `{"url":"http://host%d.example/%d/%d/%d","text":%q}`+"\n", i%5, seed, file, i, text)
		}
		write(t, filepath.Join(dir, fmt.Sprintf("%02d.jsonl", file)), string(lines))
	}
	return dir
}

// results returns the files of an output that must not depend on how it was run.
func results(t *testing.T, output string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(output), ".", func(path string, entry fs.DirEntry, err error) error {
		kept := strings.HasPrefix(path, "job/") && !strings.HasPrefix(path, "job/scratch") && !strings.HasPrefix(path, "job/temp") && !strings.HasSuffix(path, ".partial")
		if err != nil || entry.IsDir() || kept || path == "report.html" {
			return err
		}
		data, err := os.ReadFile(filepath.Join(output, path))
		files[path] = string(data)
		return err
	}))
	report, err := job.ReadReport(output)
	must(t, err)
	report.Seconds = nil
	counts, _ := json.Marshal(report)
	files["report.json"] = string(counts)
	return files
}

func sameResults(t *testing.T, got, want string) {
	t.Helper()
	a, b := results(t, got), results(t, want)
	for path := range a {
		if _, ok := b[path]; !ok {
			t.Errorf("%s is left over", path)
		}
	}
	for path := range b {
		if a[path] != b[path] {
			t.Errorf("%s differs", path)
		}
	}
}

// written returns all of an output's shards, joined.
func written(t *testing.T, output string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(output, "data", "*"))
	var all bytes.Buffer
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		all.Write(data)
	}
	return all.String()
}

func documents(t *testing.T, path string) (docs []refinedweb.Document) {
	t.Helper()
	for doc, err := range refinedweb.Apply(t.Context(), corpus.Read(path)) {
		must(t, err)
		docs = append(docs, doc)
	}
	return docs
}
