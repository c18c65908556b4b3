package refinedweb_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/refinedweb-go/refinedweb"

// layers gives the height of each top folder that is not a stage or a format.
// A package may link those below it, but none beside or above it.
var layers = map[string]int{
	"internal": 0, "": 0, "phase": 0, "tokenizer": 0,
	"job": 2, "mdr": 2, "export": 2,
	"cmd": 3, "examples": 3, "docs": 3,
}

const stageLayer = 1

// heavy gives, for each large dependency, the only packages that may link it.
var heavy = map[string][]string{
	"go-trafilatura": {"extract/trafilatura", "mdr"},
	"minio":          {"corpus/remote/s3"},
	"aws":            {"corpus/remote/s3"},
	"parquet-go":     {"corpus/parquet", "job"},
	"tiktoken":       {"tokenizer", "internal/bpe", "internal/tokens", "minhash", "suffixarray", "mdr", "export"},
	"expr-lang":      {"sample", "mdr", "export"},
	"cobra":          {},
}

// unchecked are trainers, and helpers of tests and of the command line, which may link anything.
var unchecked = []string{"internal/dev", "internal/cli", "extract/internal/labelled", "extract/internal/fast/train"}

func under(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

// inModule returns a package's path below the module's, and its top folder.
func inModule(pkg string) (path, folder string, ok bool) {
	path, ok = strings.CutPrefix(pkg, module)
	path = strings.TrimPrefix(path, "/")
	folder, _, _ = strings.Cut(path, "/")
	return path, folder, ok
}

func layer(folder string) int {
	if height, ok := layers[folder]; ok {
		return height
	}
	return stageLayer
}

// forbidden reports whether a package of the module may not link a dependency.
func forbidden(pkg, dependency string) bool {
	path, folder, _ := inModule(pkg)
	if layer(folder) == layers["cmd"] || under(path, unchecked) {
		return false
	}
	if _, other, ours := inModule(dependency); ours {
		return other != folder && layer(other) > 0 && layer(other) >= layer(folder)
	}
	for name, allowed := range heavy {
		if strings.Contains(dependency, name) {
			return !under(path, allowed)
		}
	}
	return path == "" // the root links the standard library alone
}

func TestImportsPointOneWayAndStayLight(t *testing.T) {
	// The test cache knows only the files that the test itself looks at.
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if strings.HasPrefix(entry.Name(), ".git") && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && (filepath.Ext(path) == ".go" || path == "go.mod") {
			_, err = os.Stat(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		packages := strings.Fields(line)
		for _, dependency := range packages[1:] {
			host, _, _ := strings.Cut(dependency, "/")
			if strings.Contains(host, ".") && forbidden(packages[0], dependency) {
				t.Errorf("%s links %s", packages[0], dependency)
				break
			}
		}
	}
}

func TestTheImportRulesForbidSomething(t *testing.T) {
	for _, link := range [][2]string{
		{"/filters", module + "/langid"},
		{"/corpus", module + "/job"},
		{"/job", module + "/mdr"},
		{"/phase", module + "/corpus"},
		{"/extract", "github.com/markusmobius/go-trafilatura"},
		{"/job", "github.com/minio/minio-go/v7"},
		{"/corpus", "github.com/parquet-go/parquet-go"},
		{"", "golang.org/x/sync/errgroup"},
	} {
		if !forbidden(module+link[0], link[1]) {
			t.Errorf("%s may link %s", link[0], link[1])
		}
	}
}
