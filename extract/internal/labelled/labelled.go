// Package labelled reads the public pages whose main text is known, and scores
// extracted text against it, for tests and for the trainer of the fast engine.
package labelled

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// The sets of pages, by their paths in the folder "pages".
const (
	Articles = "articles"
	Mixed    = "mixed"
	Forums   = "more/forums-and-news"
	Markup   = "more/markup" // its labels are Markdown
)

// A Page is a web page and its main text.
type Page struct {
	URL, ContentType string
	Body             []byte
	Label            string
}

// Host returns a hash of the page's host name.
func (p Page) Host() uint32 {
	address, err := url.Parse(p.URL)
	if err != nil {
		return 1
	}
	return crc32.ChecksumIEEE([]byte(strings.TrimPrefix(address.Hostname(), "www.")))
}

// HeldOut reports whether p is kept for scoring and never trained on. A third
// of the hosts are, with all their pages.
func (p Page) HeldOut() bool { return p.Host()%3 == 0 }

// Load returns a set from $REFINEDWEB_DATA, and skips the test without it.
func Load(tb testing.TB, set string) []Page {
	tb.Helper()
	pages, err := Read(tb.Context(), testkit.Data(tb, "pages"), set)
	if err != nil {
		tb.Fatal(err)
	}
	return pages
}

// LoadHeldOut is like [Load], but returns only the pages that are held out.
func LoadHeldOut(tb testing.TB, set string) []Page {
	tb.Helper()
	return slices.DeleteFunc(Load(tb, set), func(p Page) bool { return !p.HeldOut() })
}

// Read returns a set from the folder of pages.
func Read(ctx context.Context, folder, set string) ([]Page, error) {
	stem := filepath.Join(folder, filepath.FromSlash(set))
	labels, err := readLabels(stem + ".labels.jsonl.gz")
	if err != nil {
		return nil, err
	}
	var pages []Page
	for doc, err := range refinedweb.New().All(ctx, corpus.Read(stem+"*.warc.gz")) {
		if err != nil {
			return nil, err
		}
		pages = append(pages, Page{doc.URL, doc.Page.ContentType, bytes.Clone(doc.Page.Body), labels[doc.URL]})
	}
	if len(pages) != len(labels) {
		return nil, fmt.Errorf("%s has %d pages and %d labels", set, len(pages), len(labels))
	}
	return pages, nil
}

// readLabels returns the main text of each page, by URL.
func readLabels(path string) (map[string]string, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	labels := map[string]string{}
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var label struct{ URL, Text string }
		if err := decoder.Decode(&label); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		labels[label.URL] = label.Text
	}
	return labels, nil
}
