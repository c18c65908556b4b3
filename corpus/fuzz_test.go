package corpus_test

import (
	"compress/zlib"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/andybalholm/brotli"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

func checkAnyInput(t *testing.T, file string) { checkInput(t, "", file) }

// checkInput holds for every file: the outcome does not depend on how the
// bytes arrive, and what was read can be written and read again.
func checkInput(t *testing.T, format corpus.Format, file string) {
	c := corpus.Config{Format: format, MaxLineBytes: 300, MaxRecordBytes: 300, MaxPageBytes: 2000, MaxHeaderBytes: 256, MaxDepth: 4, MaxWindowBytes: 8 << 20}
	got := runSource(c.Source(input(file)), true)
	if got.err != nil && strings.Contains(got.err.Error(), "goroutine") {
		t.Fatal(got.err) // a panic, which the pipeline caught
	}
	trickled := runSource(c.Source(streamInput(func() io.Reader { return iotest.OneByteReader(strings.NewReader(file)) })), true)
	if !reflect.DeepEqual(got.docs, trickled.docs) || !reflect.DeepEqual(got.rejected, trickled.rejected) ||
		len(got.damaged) != len(trickled.damaged) || (got.err == nil) != (trickled.err == nil) {
		t.Fatalf("read whole: %+v\nbyte by byte: %+v", got, trickled)
	}
	written := write(t, corpus.JSONL, got.docs...)
	again := read(written)
	if again.err != nil || len(again.docs) != len(got.docs) || write(t, corpus.JSONL, again.docs...) != written {
		t.Fatalf("%q was read back as %+v", written, again)
	}
	for _, doc := range append(got.docs, got.bad...) {
		if !utf8.ValidString(doc.Text) || doc.Origin == (refinedweb.Origin{}) {
			t.Fatalf("got %+v", doc)
		}
	}
}

func FuzzCrawl(f *testing.F) {
	f.Add(record("warcinfo", "application/warc-fields", "isPartOf: a\r\n b\r\n") + page(one) + record("conversion", "text/plain", "é"))
	f.Add(page(one) + withLength(page(two), 9) + page(three)[:150] + page(one)[:40] + page(two))
	f.Add(page(longPage(10)+page(one)+longPage(10)) + page(two))
	f.Add(gzipped(page(one), page(two)))
	f.Add(zstandard(page(one)))
	f.Fuzz(checkAnyInput)
}

// FuzzResponse keeps the framing sound, so as to reach the codings. Whatever a
// server sent, it is one document or one rejection, and harms no neighbour.
func FuzzResponse(f *testing.F) {
	for header, body := range map[string]string{
		"Transfer-Encoding: chunked":  chunked(one),
		"Content-Encoding: gzip, br":  pack(gzipped(one), brotli.NewWriter),
		"Content-Encoding: deflate":   pack(one, zlib.NewWriter),
		"content-encoding:\r\n\tzstd": zstandard(one),
	} {
		f.Add("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n" + header + "\r\n\r\n" + body)
	}
	f.Add("HTTP/1.1 100\n\nHTTP/1.1 200\n\n" + one)
	c := corpus.Default()
	c.MaxPageBytes = 10_000
	f.Fuzz(func(t *testing.T, block string) {
		got := runSource(c.Source(input(record("response", "application/http", block)+page(two))), false)
		if texts := got.texts(); got.err != nil || len(texts)+len(got.rejected) != 2 || texts[len(texts)-1] != two {
			t.Fatalf("got %+v", got)
		}
	})
}

func FuzzLines(f *testing.F) {
	f.Add("\ufeff" + `{"id":1e5,"text":"a\n\ud83d\ude00","meta":{"url":"b","warc_headers":{"uri":"c"}}}` + "\r\n\n" + `{"content":"é","a":[NaN]`)
	f.Add(`{"te\u0078t":"\t","metadata":"{\"url\":\"a\"}"}` + "\noops\n" + strings.Repeat("long", 80))
	f.Add("\xff\xfe{\x00}\x00")
	f.Add(gzipped(`{"text":"a"}`+"\n", `{"text":"b"}`))
	f.Fuzz(checkAnyInput)
}
