package langid

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

type record struct{ Text, Content, Language string }

func records(tb testing.TB, name string) []record {
	tb.Helper()
	file, err := os.Open(testkit.Data(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	r, err := gzip.NewReader(file)
	if err != nil {
		tb.Fatal(err)
	}
	var all []record
	for lines := json.NewDecoder(r); lines.More(); {
		var rec record
		if err := lines.Decode(&rec); err != nil {
			tb.Fatal(err)
		}
		all = append(all, rec)
	}
	return all
}

func textsOf(tb testing.TB, names ...string) []string {
	tb.Helper()
	var texts []string
	for _, name := range names {
		for _, r := range records(tb, name) {
			texts = append(texts, r.Text+r.Content)
		}
	}
	return texts
}

// mixedTexts are crawl documents and sentences in some 200 languages.
func mixedTexts(tb testing.TB) []string {
	return textsOf(tb, "shards/dolma-cc.jsonl.gz", "shards/oscar.jsonl.gz", "language/flores.jsonl.gz")
}
