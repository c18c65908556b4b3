//go:build unix

// Package docs tests that the manual's commands and programs run.
package docs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func blocks(t *testing.T, page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(read(t, page), -1) {
		found = append(found, match[1])
	}
	if found == nil {
		t.Fatalf("%s has no %s", page, language)
	}
	return found
}

// program makes one program of the snippets, with the imports that they use.
// Those that are no declarations go into its main function.
func program(snippets []string) string {
	var declarations, statements string
	for _, snippet := range snippets {
		if strings.HasPrefix(snippet, "type ") || strings.HasPrefix(snippet, "func ") {
			declarations += snippet
		} else {
			statements += "{\n" + snippet + "}\n"
		}
	}
	const module = "github.com/refinedweb-go/refinedweb"
	paths := []string{"fmt", "iter", "log", "slices", "strings", module}
	for _, name := range strings.Fields("corpus decontam export extract filters job langid linefix mdr minhash sample tokenizer") {
		paths = append(paths, module+"/"+name)
	}
	imports := "import \"context\"\n"
	for _, path := range paths {
		if regexp.MustCompile(`\b` + filepath.Base(path) + `\.[A-Z]`).MatchString(declarations + statements) {
			imports += fmt.Sprintf("import %q\n", path)
		}
	}
	return "package main\n" + imports + "var ctx = context.Background()\n" + declarations + "func main() {\n" + statements + "}\n"
}

// newClone returns a folder that looks like a fresh clone, and a way to run scripts there.
func newClone(t *testing.T) (clone string, run func(page, script string)) {
	if testing.Short() {
		t.Skip("builds several programs")
	}
	clone, bin := t.TempDir(), t.TempDir()
	sources, _ := filepath.Glob("../[a-z]*")
	for _, source := range sources {
		if name := filepath.Base(source); name != "out" { // the README's own output, if it has been run
			target, _ := filepath.Abs(source)
			if err := os.Symlink(target, filepath.Join(clone, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return clone, func(page, script string) {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir = clone
		cmd.Env = append(cmd.Environ(), "GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s\n%s", page, err, script, out)
		}
	}
}

func TestCommandsAndSnippetsRun(t *testing.T) {
	clone, run := newClone(t)
	for _, page := range []string{"../README.md", "command.md", "dedup.md", "decontaminate.md", "paragraphs.md", "clusters.md", "jobs.md", "export.md", "choosing.md", "engines.md"} {
		for _, script := range blocks(t, page, "sh") {
			run(page, script)
		}
	}
	for _, page := range []string{"../README.md", "library.md", "export.md", "tokenizer.md", "engines.md"} {
		run(page, "mkdir -p snippet\ncat > snippet/main.go <<'END'\n"+program(blocks(t, page, "go"))+"END\ngo run ./snippet")
	}
	for _, made := range []string{"out/report.html", "kept.jsonl.zst", "driven/report.json", "dataset/data/sample.jsonl.gz"} {
		if read(t, filepath.Join(clone, made)) == "" {
			t.Errorf("%s is empty", made)
		}
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	for _, page := range append(pages, "../README.md") {
		prose := regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(read(t, page), "")
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(prose, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
