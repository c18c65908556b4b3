package corpus_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/textproto"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// unpacked returns as much of a file as can be decompressed.
func unpacked(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(r)
	} else if strings.HasSuffix(path, ".zst") {
		decoder, _ := zstd.NewReader(nil)
		defer decoder.Close()
		data, _ = decoder.DecodeAll(data, nil)
	}
	return data
}

// referencePages reads a crawl in another way: it splits at version lines, and
// leaves headers and codings to the standard library.
func referencePages(data []byte) (pages []string) {
	for _, rec := range regexp.MustCompile(`WARC/\d\.\d+\r\n`).Split(string(data), -1)[1:] {
		r := bufio.NewReader(strings.NewReader(rec))
		header, _ := textproto.NewReader(r).ReadMIMEHeader()
		rest, _ := io.ReadAll(r)
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		block, ended := strings.CutSuffix(string(rest), "\r\n\r\n")
		switch kind := header.Get("WARC-Type"); {
		case !ended || len(block) < length:
		case kind == "conversion", kind == "resource" && strings.HasPrefix(header.Get("Content-Type"), "text/html"):
			pages = append(pages, block)
		case kind == "response":
			block = regexp.MustCompile(`(?i)\r\nContent-Length: \d+`).ReplaceAllString(block, "") // often stale
			response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(block)), nil)
			if err != nil {
				continue
			}
			body, _ := io.ReadAll(response.Body)
			_ = response.Body.Close()
			if inflated, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
				body, _ = io.ReadAll(inflated)
			}
			if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
				pages = append(pages, string(body))
			}
		}
	}
	return pages
}

func TestRealCrawls(t *testing.T) {
	type result struct {
		docs     int
		rejected counts
		damage   string
	}
	want := map[string]result{
		"cc.warc.gz":        {docs: 1},
		"clipped.warc.gz":   {0, counts{"cut_short": 1}, "gzip data is cut short at byte 18184"},
		"warcfile.warc.gz":  {docs: 16},
		"whirlwind.warc.gz": {docs: 1},
		"IAH-20080430204825-00000-blackbook-truncated.warc.gz": {docs: 2, rejected: counts{"not_html": 5, "not_http": 1}},

		"chunked-gzip.warc.gz":                {rejected: counts{"not_html": 1}},
		"warcreate.warc.gz":                   {docs: 1, rejected: counts{"not_html": 10}},
		"example-bad-non-chunked.warc.gz":     {docs: 1, rejected: counts{"revisit": 1}},
		"example-bad.warc.gz.bad":             {docs: 1, rejected: counts{"revisit": 1, "redirect": 1}},
		"example-digest.warc":                 {},
		"example-iana.org-chunked.warc":       {docs: 1},
		"example-resource.warc.gz":            {docs: 1},
		"example-space-in-target-uri.warc.gz": {},
		"example-trunc.warc":                  {docs: 1},
		"example-wget-bad-target-uri.warc.gz": {docs: 1},
		"example-wrong-chunks.warc.gz":        {docs: 1},
		"example.warc":                        {docs: 1, rejected: counts{"revisit": 1}},
		"example.warc.gz":                     {docs: 1, rejected: counts{"revisit": 1}},
		"post-test.warc.gz":                   {rejected: counts{"not_html": 3}},
		"filter_test_1.wet.gz":                {docs: 25},
		"fragment1_incomplete_last.wet.gz":    {1, counts{"cut_short": 1}, "more bytes than remain"},
		"sample.warc.txt":                     {0, counts{"bad_warc": 4}, "Content-Length"},
		"whirlwind.warc.wet.gz":               {docs: 1},
		"sample-0000.warc.gz":                 {docs: 22},
		"sample-0001.warc.gz":                 {docs: 15},
	}
	inputs, err := corpus.Expand(testkit.Data(t, "warc"))
	if err != nil || len(inputs) != len(want) {
		t.Fatalf("found %d files, want %d: %v", len(inputs), len(want), err)
	}
	for _, in := range inputs {
		t.Run(filepath.Base(in.Name), func(t *testing.T) {
			want := want[filepath.Base(in.Name)]
			if want.damage != "" {
				runSource(corpus.Read(in.Name), false).wantError(t, true, in.Name, want.damage)
			}
			got, pages := runSource(corpus.Read(in.Name), want.damage != ""), referencePages(unpacked(t, in.Name))
			if got.want(t, want.rejected, pages...); len(pages) != want.docs {
				t.Errorf("got %d documents, want %d", len(pages), want.docs)
			}
			for _, doc := range got.docs {
				if !strings.HasPrefix(doc.URL, "http") || doc.Fields.Text("id") == "" || doc.Fields.Text("date") == "" {
					t.Errorf("got fields %v", doc.Fields)
				}
			}
		})
	}
}

func TestRealShards(t *testing.T) {
	heavy(t)
	for name, want := range map[string]struct{ docs, urls int }{
		"c4.json.gz": {1000, 1000}, "dolma-cc.jsonl.gz": {697, 697}, "oscar.jsonl.gz": {63, 63},
		"redpajama-arxiv1.jsonl.zst": {10, 10}, "redpajama-book2.jsonl.zst": {2, 2},
		"redpajama-c4-rp1.jsonl.zst": {1000, 1000}, "redpajama-c4-rp2.jsonl.zst": {1000, 1000},
		"redpajama-stackexchange1.jsonl.zst": {1000, 1000},
	} {
		path := testkit.Data(t, "shards/"+name)
		got := runSource(corpus.Read(path), false)
		before, after := decodeAll(t, string(unpacked(t, path))), decodeAll(t, write(t, corpus.JSONL, got.docs...))
		if got.err != nil || len(before) != want.docs || !reflect.DeepEqual(before, after) {
			t.Fatalf("%s: %d records became %d, or changed: %v", name, len(before), len(after), got.err)
		}
		urls := 0
		for i, doc := range got.docs {
			if doc.Text != before[i]["text"] && doc.Text != before[i]["content"] {
				t.Fatalf("%s: wrong text", doc.Origin)
			}
			if strings.HasPrefix(doc.URL, "http") {
				urls++
			}
		}
		if urls != want.urls {
			t.Errorf("%s: found %d URLs, want %d", name, urls, want.urls)
		}
	}
}

func decodeAll(t *testing.T, lines string) (records []map[string]any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(lines))
	decoder.UseNumber()
	for decoder.More() {
		var record map[string]any
		if err := decoder.Decode(&record); err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}
