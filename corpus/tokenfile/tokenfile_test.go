package tokenfile_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/corpus/tokenfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// written returns the files of a folder in hexadecimal, by name.
func written(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		files[entry.Name()] = fmt.Sprintf("%x", data)
	}
	return files
}

// The trainers' own readers have read files of this layout.
func TestLayouts(t *testing.T) {
	const (
		narrow = "0100 0200 0300 0400 50c4  0600"
		wide   = "01000000 02000000 03000000 04000000 50c40000  06000000"
		magic  = "4d4d49444944580000 0100000000000000"
		counts = "0200000000000000 0300000000000000  05000000 01000000"
		starts = "0000000000000000 0100000000000000 0200000000000000"
	)
	padding := strings.Repeat("00", 1024-12)
	for config, want := range map[tokenfile.Config]map[string]string{
		{Format: tokenfile.Tokens, Width: 2}: {"a.bin": narrow},
		{Format: tokenfile.Tokens, Width: 4}: {"a.bin": wide},
		{Format: tokenfile.LLMC, Width: 2}:   {"a.bin": "88d83401 01000000 06000000" + padding + narrow},
		{Format: tokenfile.LLMC, Width: 4}:   {"a.bin": "a1d93401 07000000 06000000" + padding + wide},
		{Format: tokenfile.Megatron, Width: 2}: {
			"a.bin": narrow, "a.idx": magic + "08" + counts + "0000000000000000 0a00000000000000" + starts,
		},
		{Format: tokenfile.Megatron, Width: 4}: {
			"a.bin": wide, "a.idx": magic + "04" + counts + "0000000000000000 1400000000000000" + starts,
		},
		{Format: tokenfile.Nanotron, Width: 2, Tokenizer: "gpt2", Loss: true}: {
			"a.ds": narrow, "a.ds.index": "0500000000000000 0600000000000000",
			"a.ds.loss": "0100000101 01", "a.ds.metadata": fmt.Sprintf("%x", "gpt2|2\n6\n6 T"),
		},
	} {
		dir := t.TempDir()
		w, err := config.Create(func(extension string) string { return filepath.Join(dir, "a"+extension) })
		must(t, err)
		must(t, w.Write(tokenfile.Append(nil, []uint32{1, 2, 3, 4, 50256}, config.Width), []byte{1, 0, 0, 1, 1}))
		must(t, w.Write(tokenfile.Append(nil, []uint32{6}, config.Width), nil))
		must(t, w.Commit())
		same := func(got, want string) bool { return got == strings.ReplaceAll(want, " ", "") }
		if got := written(t, dir); !maps.EqualFunc(got, want, same) {
			t.Errorf("%+v:\n got %v\nwant %v", config, got, want)
		}
	}
}

func TestAbortLeavesNothing(t *testing.T) {
	for _, format := range tokenfile.Formats() {
		dir := t.TempDir()
		w, err := tokenfile.Config{Format: format, Width: 2}.Create(func(extension string) string { return filepath.Join(dir, "a"+extension) })
		must(t, err)
		if w.Write([]byte{1, 0, 2}, nil) == nil {
			t.Errorf("%s took half a token", format)
		}
		w.Abort()
		if left := written(t, dir); len(left) > 0 {
			t.Errorf("%s left %v", format, left)
		}
	}
}
