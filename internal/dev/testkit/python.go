package testkit

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Python returns a command that runs $REFINEDWEB_PYTHON, or else python3, offline
// and on one core. It skips the test unless that has the given modules.
func Python(tb testing.TB, modules []string, args ...string) *exec.Cmd {
	tb.Helper()
	python := cmp.Or(os.Getenv("REFINEDWEB_PYTHON"), "python3")
	const probe = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	if exec.Command(python, append([]string{"-c", probe}, modules...)...).Run() != nil {
		tb.Skipf("%s lacks %s; REFINEDWEB_PYTHON can name another", python, strings.Join(modules, ", "))
	}
	cmd := exec.CommandContext(tb.Context(), python, args...)
	cmd.Env = append(os.Environ(), "HF_HUB_OFFLINE=1", "TOKENIZERS_PARALLELISM=false", "PYTHONDONTWRITEBYTECODE=1")
	cmd.Stderr = tb.Output()
	return cmd
}
