package corpus_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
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

// The same tree gives the same files on a disk and in a bucket.
func TestOnlyFilesAreLeftOutByName(t *testing.T) {
	const (
		data    = "set/_2024/e.jsonl set/citation/a.jsonl set/gov.md/c.jsonl set/notice/b.jsonl set/out/data/d.jsonl"
		leftOut = "set/.git set/CITATION set/_temporary set/notice/README set/warc.paths.gz"
		names   = data + ` set/CITATION set/notice/README set/.git/a set/.git/b set/_temporary/0 set/warc.paths.gz
			set/out/report.json set/out/job/manifest.json set/out/rejected/d.jsonl`
	)
	makeFiles(t, names)
	var objects []corpus.Input
	for name := range strings.FieldsSeq(names) {
		objects = append(objects, corpus.Input{Name: name})
	}
	for how, list := range map[string]func() (corpus.Listing, error){
		"folder":         func() (corpus.Listing, error) { return corpus.List("set") },
		"glob":           func() (corpus.Listing, error) { return corpus.List("set/*") },
		"deep glob":      func() (corpus.Listing, error) { return corpus.List("set/**") },
		"bucket":         func() (corpus.Listing, error) { return corpus.ListTree("set/", "", objects) },
		"bucket pattern": func() (corpus.Listing, error) { return corpus.ListTree("set/", "*", objects) },
	} {
		listing, err := list()
		var found []string
		for _, input := range listing.Inputs {
			found = append(found, input.Name)
		}
		if err != nil || filepath.ToSlash(strings.Join(found, " ")) != data || filepath.ToSlash(strings.Join(listing.LeftOut, " ")) != leftOut {
			t.Errorf("%s: found %q, left out %q, error %v", how, found, listing.LeftOut, err)
		}
	}
}

func TestHuggingFaceCache(t *testing.T) {
	const set = "hub/datasets--a--b/"
	makeFiles(t, "hub/.locks/x hub/version.txt hub/CACHEDIR.TAG "+set+"blobs/1f "+set+"refs/main "+set+"snapshots/old/a.jsonl "+set+"snapshots/new/README.md")
	if err := errors.Join(os.WriteFile(set+"refs/main", []byte("new"), 0o666), os.Symlink("../../blobs/1f", set+"snapshots/new/a.jsonl")); err != nil {
		t.Skip(err)
	}
	wantExpansion(t, "hub "+set+" "+set+"**/*.jsonl", strings.TrimSpace(strings.Repeat(set+"snapshots/new/a.jsonl ", 3)))
	if err := os.Remove(set + "refs/main"); err != nil {
		t.Fatal(err)
	}
	runSource(corpus.Read(set), true).wantError(t, false, "several revisions")
}

func TestFoldersThatAPatternPassesAreCounted(t *testing.T) {
	makeFiles(t, "set/a/1.jsonl set/_temporary/2.jsonl set/README")
	listing, err := corpus.List("set/*/*.jsonl")
	if err != nil || len(listing.Inputs) != 1 || !slices.Equal(listing.LeftOut, []string{filepath.Join("set", "_temporary")}) {
		t.Errorf("got %+v, %v", listing, err)
	}
}
