// Package labelled gives tests the public pages whose main text is known, and
// scores extracted text against it.
package labelled

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"hash/crc32"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// A Page is a web page and its main text.
type Page struct {
	URL, ContentType string
	Body             []byte
	Label            string
}

// HeldOut reports whether p is kept for scoring and never tuned on. A third of
// the hosts are, with all their pages.
func (p Page) HeldOut() bool {
	u, err := url.Parse(p.URL)
	return err == nil && crc32.ChecksumIEEE([]byte(strings.TrimPrefix(u.Hostname(), "www.")))%3 == 0
}

// Load returns the set "articles" or "mixed". It skips the test without $REFINEDWEB_DATA.
func Load(tb testing.TB, set string) []Page {
	tb.Helper()
	labels := loadLabels(tb, testkit.Data(tb, "pages/"+set+".labels.jsonl.gz"))
	var pages []Page
	for doc, err := range refinedweb.New().All(tb.Context(), corpus.Read(testkit.Data(tb, "pages/"+set+"*.warc.gz"))) {
		if err != nil {
			tb.Fatal(err)
		}
		pages = append(pages, Page{doc.URL, doc.Page.ContentType, bytes.Clone(doc.Page.Body), labels[doc.URL]})
	}
	if len(pages) != len(labels) {
		tb.Fatalf("%s has %d pages and %d labels", set, len(pages), len(labels))
	}
	return pages
}

func loadLabels(tb testing.TB, path string) map[string]string {
	packed, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	lines, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		tb.Fatal(err)
	}
	labels := map[string]string{}
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var label struct{ URL, Text string }
		if err := decoder.Decode(&label); err != nil {
			tb.Fatal(err)
		}
		labels[label.URL] = label.Text
	}
	return labels
}
