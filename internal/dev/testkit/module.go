package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BuildAsModule builds the main package in dir as a module of its own, which so
// can import nothing internal, and returns the program.
func BuildAsModule(t *testing.T, dir string) string {
	t.Helper()
	const module = "github.com/refinedweb-go/refinedweb"
	run := func(dir string, args ...string) string {
		cmd := exec.Command("go", args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	root := run("", "list", "-m", "-f", "{{.Dir}}")
	other := t.TempDir()
	must(t, os.CopyFS(other, os.DirFS(dir)))
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(other, name), data, 0o600))
	}
	run(other, "mod", "edit", "-module=example.com/other", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	program := filepath.Join(other, "program")
	run(other, "build", "-o", program)
	return program
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
