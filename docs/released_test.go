//go:build unix

package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// preamble has what the released snippets take for granted.
const preamble = `package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"MODULE"
	"MODULE/corpus"
	_ "MODULE/corpus/parquet"
	"MODULE/corpus/remote"
	"MODULE/extract"
	"MODULE/filters"
	"MODULE/job"
	"MODULE/mdr"
	"MODULE/minhash"
	"MODULE/suffixarray"
)

var (
	ctx              = context.Background()
	pipeline         = refinedweb.New()
	a, b, c, old     = "One.", "Two.", "Three.", "Four."
	page             = []byte("<p>A paragraph.")
	contentType, url = "text/html", "https://example.org/"
	_, _             = remote.Default().Expand(ctx, "examples/sample.warc")
)

func use(values ...any) {
	for _, value := range values {
		if err, ok := value.(error); ok {
			log.Fatal(err)
		}
	}
}
`

var declared = regexp.MustCompile(`(?m)^([\w, ]+) :=`)

func TestTheReleasedManualStillRuns(t *testing.T) {
	const page = "testdata/released.md"
	_, run := newClone(t)
	for _, script := range blocks(t, page, "sh") {
		run(page, script)
	}

	var source strings.Builder
	source.WriteString(strings.ReplaceAll(preamble, "MODULE", "github.com/refinedweb-go/refinedweb") + "func main() {\n")
	for _, snippet := range blocks(t, page, "go") {
		text := `text := "Some text."` // where a snippet does not make its own
		if strings.Contains(snippet, "suffixarray.Build") {
			text = `text := []byte("banana")`
		}
		source.WriteString("{\n" + text + "\nuse(text)\n{\n" + snippet)
		for _, names := range declared.FindAllStringSubmatch(snippet, -1) {
			if !strings.HasPrefix(names[1], "for ") {
				source.WriteString("use(" + names[1] + ")\n")
			}
		}
		source.WriteString("}\n}\n")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(source.String()+"}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	run(page, "mkdir crawl more && cp examples/sample.warc crawl/")
	run(page, "refinedweb run -o - --format jsonl.zst crawl > more/a.jsonl.zst")
	run(page, testkit.BuildAsModule(t, dir))
}
