package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job"
)

// The test binary doubles as the command.
func TestMain(m *testing.M) {
	if os.Getenv("REFINEDWEB_TEST_AS_COMMAND") != "" {
		main()
	}
	os.Exit(m.Run())
}

const sample = "../../examples/sample.warc"

type result struct {
	status         int
	stdout, stderr string
}

func execute(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	var stdout, stderr strings.Builder
	cmd.Env = append(os.Environ(), "REFINEDWEB_TEST_AS_COMMAND=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// expect runs the command, and checks its status and that it said each of some phrases.
func expect(t *testing.T, status int, args []string, phrases ...string) result {
	t.Helper()
	r := execute(t, "", args...)
	if r.status != status {
		t.Fatalf("%v: status %d, want %d\n%s%s", args, r.status, status, r.stdout, r.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.stdout+r.stderr, phrase) {
			t.Errorf("%v: no %q in\n%s%s", args, phrase, r.stdout, r.stderr)
		}
	}
	return r
}

// runJob runs a verb into a new folder.
func runJob(t *testing.T, args ...string) (output string, report *job.Report) {
	t.Helper()
	output = filepath.Join(t.TempDir(), "out")
	expect(t, 0, append(args, "-o", output))
	report, err := job.ReadReport(output)
	must(t, err)
	return output, report
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// file writes a file into a new folder.
func file(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func content(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func documents(t *testing.T, path ...string) (docs []refinedweb.Document) {
	t.Helper()
	for doc, err := range refinedweb.New().All(t.Context(), corpus.Read(filepath.Join(path...))) {
		must(t, err)
		docs = append(docs, doc)
	}
	return docs
}

func stageNames(report *job.Report) string {
	var names []string
	for _, stage := range report.Stages {
		names = append(names, stage.Name)
	}
	return strings.Join(names, " ")
}
