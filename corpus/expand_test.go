package corpus_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

func makeFiles(t *testing.T, names string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name := range strings.FieldsSeq(names) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(name), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func wantExpansion(t *testing.T, args, want string) {
	t.Helper()
	inputs, err := corpus.Expand(strings.Fields(args)...)
	var names []string
	for _, input := range inputs {
		names = append(names, filepath.ToSlash(input.Name))
	}
	if got := strings.Join(names, " "); err != nil || got != want {
		t.Errorf("%s: got %q, %v; want %q", args, got, err, want)
	}
}

func TestExpand(t *testing.T) {
	makeFiles(t, `set/b.jsonl set/a/z.jsonl set/a/deep/y.gz set/a.jsonl set/license.jsonl set/.hidden set/.git/x set/README.md
		set/_SUCCESS set/dataset_info.json set/SHA256SUMS set/b.jsonl.md5 out/report.json out/job/manifest.json
		half/job/manifest.json other/report.json other/data/a.jsonl other/b.jsonl out/data/a.jsonl out/rejected/a.jsonl
		odd[1].jsonl docs/README`)
	const all = "set/a.jsonl set/a/deep/y.gz set/a/z.jsonl set/b.jsonl set/license.jsonl"
	for args, want := range map[string]string{
		"set":                                all,
		"set/*":                              all,
		"set/**":                             all,
		"set/**/*.jsonl":                     "set/a.jsonl set/a/z.jsonl set/b.jsonl set/license.jsonl",
		"*/?/z.jsonl":                        "set/a/z.jsonl",
		"set/b.jsonl - set/[a].json?":        "set/b.jsonl - set/a.jsonl",
		"set/README.md set/.hid*":            "set/README.md set/.hidden",
		"out":                                "out/data/a.jsonl",
		"out/**/*.jsonl out/*/a.jsonl out/*": "out/data/a.jsonl out/data/a.jsonl out/data/a.jsonl",
		"ou?/rejected":                       "out/rejected/a.jsonl",
		"other":                              "other/b.jsonl other/data/a.jsonl other/report.json",
		"**/a.jsonl":                         "other/data/a.jsonl out/data/a.jsonl set/a.jsonl",
		"odd[1].jsonl":                       "odd[1].jsonl",
	} {
		wantExpansion(t, args, want)
	}
	for arg, cause := range map[string]string{
		"set/*.warc": "set/*.warc: the pattern matches no", "docs": "docs: the folder holds no", "missing": "missing",
		"set/[": "syntax", "https://a.test/b?key=secret": "corpus/remote",
	} {
		runSource(corpus.Read("set", arg), true).wantError(t, false, cause)
	}
	runSource(corpus.Read("half"), true).wantError(t, false, "unfinished job")
	runSource(corpus.Read(), true).wantError(t, false, "no input")
}

func TestExpandLinks(t *testing.T) {
	makeFiles(t, "blobs/1 blobs/more/2 set/a")
	if err := errors.Join(os.Symlink("../blobs/1", "set/b"), os.Symlink("../blobs/more", "set/c"), os.Symlink(".", "set/loop")); err != nil {
		t.Skip(err)
	}
	wantExpansion(t, "set", "set/a set/b set/c/2")
	if inputs, _ := corpus.Expand("set/b"); inputs[0].Size != int64(len("blobs/1")) || inputs[0].Version == "" {
		t.Errorf("got %+v", inputs[0])
	}
	if err := os.Remove("blobs/1"); err != nil {
		t.Fatal(err)
	}
	if _, err := corpus.Expand("set"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a broken link gave %v", err)
	}
}

func TestSilentStandardInputCanBeCancelled(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = r
	if _, err := w.WriteString(`{"text":"a"}` + "\n"); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := refinedweb.New().Run(ctx, corpus.Read("-"), refinedweb.SinkFunc(func(refinedweb.Document) error {
		go cancel()
		return nil
	}))
	if !errors.Is(err, context.Canceled) || report.Written() != 1 {
		t.Errorf("got %v after %d documents", err, report.Written())
	}
}

func TestPipelineCannotOverwriteItsInput(t *testing.T) {
	const line = `{"text":"mine"}`
	path := filepath.Join(t.TempDir(), "a.jsonl")
	if err := os.WriteFile(path, []byte(line), 0o666); err != nil {
		t.Fatal(err)
	}
	none := refinedweb.Filter("none", func(refinedweb.Document) bool { return false })
	_, err := refinedweb.New(none).Run(t.Context(), corpus.Read(filepath.Dir(path)), corpus.Create(path))
	if text, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "overwrite") || string(text) != line {
		t.Errorf("error %v, and the file holds %q", err, text)
	}
}
