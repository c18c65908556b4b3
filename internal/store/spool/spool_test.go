package spool_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/spool"
)

func TestPlainAndCompressedSpoolsGiveTheSameDocuments(t *testing.T) {
	var docs []refinedweb.Document
	for i, words := range []int{0, 1, 70_000, 12, 400_000, 3} { // within a block, and far past one
		docs = append(docs, refinedweb.Document{
			Text:   strings.Repeat(fmt.Sprint("word", i), words),
			Origin: refinedweb.Origin{File: "in.jsonl", Position: int64(i + 1)},
		})
	}
	sizes := map[bool]int64{}
	for _, plain := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "spool")
		w, err := spool.Create(path)
		must(t, err)
		w.Plain = plain
		for _, doc := range docs {
			must(t, w.Write(doc))
		}
		must(t, w.Commit())
		var read []refinedweb.Document
		for doc, err := range refinedweb.Apply(t.Context(), spool.Read(path)) {
			must(t, err)
			read = append(read, doc)
		}
		if !reflect.DeepEqual(read, docs) {
			t.Errorf("with Plain %v, other documents came back", plain)
		}
		info, err := os.Stat(path)
		must(t, err)
		sizes[plain] = info.Size()
	}
	if sizes[true] < 2*sizes[false] {
		t.Errorf("a plain spool has %d bytes, and a compressed one %d", sizes[true], sizes[false])
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
