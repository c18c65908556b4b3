package corpus_test

import (
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"crypto/sha1"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"io"
	"net/http/httputil"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/andybalholm/brotli"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

func TestCrawlFields(t *testing.T) {
	got := read(record("warcinfo", "application/warc-fields", "robots: classic\r\nisPartOf: CC-MAIN-2024-22\r\n") +
		record("request", "application/http", "GET /a HTTP/1.1\r\n\r\n") +
		response("200 OK", "Content-Type: text/html; charset=latin1\n", "caf\xe9") +
		strings.Replace(record("conversion", "text/plain", "Plain text.\n"), "/a\r", "/\xe9\"\r", 1))
	fields := func(id, url string) refinedweb.Fields {
		return refinedweb.Fields{
			refinedweb.TextField("text"), {Name: "id", Value: id}, {Name: "url", Value: url},
			{Name: "date", Value: `"2024-05-18T01:58:10Z"`}, {Name: "dump", Value: `"CC-MAIN-2024-22"`},
		}
	}
	want := []refinedweb.Document{{
		URL: "https://example.org/a", ReadURL: "https://example.org/a", Origin: refinedweb.Origin{File: "input", Position: 3},
		Page:   &refinedweb.Page{Body: []byte("caf\xe9"), ContentType: "text/html; charset=latin1"},
		Fields: fields(`"<urn:uuid:64>"`, `"https://example.org/a"`),
	}, {
		URL: `https://example.org/%E9"`, ReadURL: `https://example.org/%E9"`, Origin: refinedweb.Origin{File: "input", Position: 4},
		Text: "Plain text.\n", Fields: fields(`"<urn:uuid:12>"`, `"https://example.org/%E9\""`),
	}}
	if got.err != nil || !reflect.DeepEqual(got.docs, want) {
		t.Errorf("got %+v, %v\nwant %+v", got.docs, got.err, want)
	}
}

func TestCrawlSpellings(t *testing.T) {
	records := []string{page(one), page(two), page(three)}
	want := read(join(records))
	want.want(t, nil, one, two, three)

	headers := func(edit func(lines []string) string) (file string) {
		for _, rec := range records {
			header, rest, _ := strings.Cut(rec, "\r\n\r\n")
			file += edit(strings.Split(header, "\r\n")) + rest
		}
		return file
	}
	replace := func(pattern, with string) string {
		return regexp.MustCompile(pattern).ReplaceAllString(join(records), with)
	}
	for name, file := range map[string]string{
		"0.17":             replace("WARC/1.0", "WARC/0.17"),
		"0.18":             replace("WARC/1.0", "WARC/0.18"),
		"1.1":              replace("WARC/1.0", "WARC/1.1"),
		"gzip per record":  gzipped(records...),
		"gzip per file":    gzipped(join(records)),
		"gzip anywhere":    gzipped(records[0][:3], "", records[0][3:]+records[1][:200], records[1][200:]+records[2]),
		"gzip and padding": gzipped(records...) + strings.Repeat("\x00", 600),
		"zstd":             zstandard(records[0]) + zstandard(records[1]+records[2]),
		"bracketed URI":    replace(`https://\S+`, "<$0>"),
		"encoded word":     replace(`https://\S+`, "=?utf-8?q?$0?="),
		"upper case":       replace(`(?m)^WARC-Type: response`, "WARC-TYPE:RESPONSE"),
		"lower case":       replace(`Content-Length: `, "content-length:\t 00"),
		"folded":           replace(`(URI:|application/http;) `, "$1\r\n\t"),
		"more line ends":   "\r\n" + strings.Join(records, "\r\n\n") + "\n",
		"fewer line ends":  replace("</html>\r\n\r\n", "</html>\n"),
		"byte order mark":  "\ufeff" + join(records),
		"bare LF":          headers(func(lines []string) string { return strings.Join(lines, "\n") + "\n\n" }),
		"reversed": headers(func(lines []string) string {
			slices.Reverse(lines[1:])
			return strings.Join(lines, "\r\n") + "\r\n\r\n"
		}),
	} {
		trickle := streamInput(func() io.Reader { return iotest.OneByteReader(strings.NewReader(file)) })
		for _, got := range []outcome{read(file), runSource(corpus.Default().Source(trickle), false)} {
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v", name, got)
			}
		}
	}
}

func TestCrawlCutAnywhere(t *testing.T) {
	texts := []string{one, two, three}
	for name, wrap := range map[string]func(string) string{
		"plain": func(s string) string { return s },
		"gzip":  func(s string) string { return gzipped(s) },
		"zstd":  zstandard,
	} {
		t.Run(name, func(t *testing.T) {
			file := ""
			for whole, text := range texts {
				next := wrap(page(text))
				end := len(next)
				if name == "plain" {
					end -= len("\r\n\r\n") // a record is whole without them
				}
				for n := 1; n < end; n++ {
					read(file+next[:n]).wantError(t, true, "input", "byte", "cut short")
					got := salvage(file + next[:n])
					kept := len(got.docs)
					// A record that lacks only its checksum is whole too.
					enough := kept == whole || kept == whole+1 && name != "plain"
					if got.err != nil || len(got.damaged) != 1 || !enough || !slices.Equal(got.texts(), texts[:kept]) {
						t.Fatalf("cut %d bytes into record %d: salvaged %+v", n, whole+1, got)
					}
				}
				file += next
			}
		})
	}
}

func withLength(rec string, change int) string {
	var length int
	at := strings.Index(rec, "Content-Length: ")
	_, _ = fmt.Sscanf(rec[at:], "Content-Length: %d", &length)
	return strings.Replace(rec, fmt.Sprint("Length: ", length), fmt.Sprint("Length: ", length+change), 1)
}

func TestCrawlClaimsMoreThanRemains(t *testing.T) {
	for _, excess := range []int{1000, 1 << 30} {
		file := page(one) + withLength(page(two), excess) + page(three)
		read(file).wantError(t, true, "input", fmt.Sprint("record 2 at byte ", len(page(one))), "more bytes than remain")
		salvage(file).want(t, counts{"cut_short": 1}, one, three)
	}
}

func TestCrawlEndsInZeros(t *testing.T) { // as a download does whose file was made at full size
	read(page(one)+page(two)[:250]+strings.Repeat("\x00", 5000)).wantError(t, true, "cut short")
}

func TestCrawlMembersLostToZeros(t *testing.T) {
	first, last := gzipped(page(one)), gzipped(page(three))
	for file, kept := range map[string][]string{
		first + strings.Repeat("\x00", 300) + last: {one, three},
		first + strings.Repeat("\x00", 20_000):     {one},
	} {
		read(file).wantError(t, true, "zero bytes")
		salvage(file).want(t, counts{}, kept...)
	}
}

func TestCrawlCorruptMember(t *testing.T) {
	first, middle, last := gzipped(page(one)), gzipped(page(two)), gzipped(page(three))
	for at := range len(middle) {
		if at >= 3 && at < 10 {
			continue // flags, time and system, which no checksum covers
		}
		flipped := []byte(middle)
		flipped[at] ^= 0x01
		if r, err := gzip.NewReader(strings.NewReader(string(flipped))); err == nil {
			if _, err := io.ReadAll(r); err == nil {
				continue // a spare bit
			}
		}
		read(first+string(flipped)+last).wantError(t, true, "gzip", "byte")
		got := salvage(first + string(flipped) + last)
		others := slices.DeleteFunc(got.texts(), func(s string) bool { return s == two }) // the flip may be after its end
		if got.err != nil || len(got.damaged) != 1 || !slices.Equal(others, []string{one, three}) {
			t.Fatalf("byte %d flipped: salvaged %q, %v, %v", at, got.texts(), got.damaged, got.err)
		}
	}
	salvage(first[:10]+"\xff\xff\xff"+last).want(t, nil, three)
}

func TestCrawlGarbledRecord(t *testing.T) {
	middle := page(two)
	garbled := map[string]string{
		"noise":           "\x00\xff not a record at all\r\n\r\n",
		"version":         "WRAC" + middle[4:],
		"no length":       strings.Replace(middle, "Content-Length", "Content-Lxngth", 1),
		"word for length": strings.Replace(middle, "Length: ", "Length: x", 1),
		"negative length": strings.Replace(middle, "Length: ", "Length: -", 1),
		"endless length":  strings.Replace(middle, "Length: ", "Length: 99999999999999999999", 1),
		"no type":         strings.Replace(middle, "WARC-Type", "WARC-Tope", 1),
		"no colon":        strings.Replace(middle, "WARC-Date: 2024-05-18T01:58:10Z", "oops", 1),
		"half a header":   middle[:70],
		"half a body":     middle[:len(middle)-30],
	}
	for _, change := range []int{-40, -7, -1, 5, 9, 60} {
		garbled[fmt.Sprint("length off by ", change)] = withLength(middle, change)
	}
	for name, bad := range garbled {
		t.Run(name, func(t *testing.T) {
			for _, file := range []string{page(one) + bad + page(three), gzipped(page(one), bad, page(three)), bad + page(one) + page(three)} {
				got := read(file)
				got.want(t, counts{"bad_warc": 1}, one, three)
				saved := got.bad[0].Text
				if raw, _ := base64.StdEncoding.DecodeString(got.bad[0].Fields.Text("raw_base64")); len(raw) > 0 {
					saved = string(raw)
				}
				if saved != bad {
					t.Errorf("saved %q, want %q", saved, bad)
				}
			}
		})
	}
}

func TestCrawlWrongLengthThatLosesNothing(t *testing.T) {
	for change := 1; change <= 4; change++ {
		read(page(one)+withLength(page(two), change)+page(three)).want(t, nil, one, two, three)
	}
	_, block, _ := strings.Cut(strings.TrimSuffix(page(two), "\r\n\r\n"), "\r\n\r\n")
	sum := sha1.Sum([]byte(block))
	signed := strings.Replace(page(two), "\r\n", "\r\nWARC-Block-Digest: sha1:"+base32.StdEncoding.EncodeToString(sum[:])+"\r\n", 1)
	for _, change := range []int{-9, 9} {
		read(page(one)+withLength(signed, change)+page(three)).want(t, nil, one, two, three)
	}
	read(page(one)+strings.Replace(signed, "second ", "", 1)+page(three)).want(t, counts{"bad_warc": 1}, one, three)
}

func TestCrawlOfACrawl(t *testing.T) {
	inner := page(one) + page(two)
	file := response("200 OK", "Content-Type: application/warc\n", inner) + page(three)
	for _, limit := range []int{100, 400, 1 << 20} {
		c := corpus.Default()
		c.MaxRecordBytes = limit
		runSource(c.Source(input(file)), false).want(t, counts{"not_html": 1}, three)
	}
}

func chunked(body string) string {
	var out strings.Builder
	w := httputil.NewChunkedWriter(&out)
	for chunk := range slices.Chunk([]byte(body), 1000) {
		_, _ = w.Write(chunk)
	}
	_ = w.Close()
	return out.String() + "\r\n"
}

func rawDeflate(w io.Writer) *flate.Writer {
	deflater, _ := flate.NewWriter(w, flate.DefaultCompression)
	return deflater
}

func storedGzip(w io.Writer) *gzip.Writer {
	storer, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
	return storer
}

func longPage(paragraphs int) string {
	var html strings.Builder
	html.WriteString("<html>")
	for i := range paragraphs {
		fmt.Fprintf(&html, "<p>Straße %d führt zum Haus %x.</p>\n", i, i*i*7919)
	}
	return html.String()
}

func TestCodings(t *testing.T) {
	for _, html := range []string{one, "\n\n" + longPage(100), "\ufeff" + one, "Face\r\nthe music, " + one, "; " + one} {
		br := pack(html, brotli.NewWriter)
		for i, c := range []struct{ header, body string }{
			{"Transfer-Encoding: chunked", chunked(html)},
			{"Transfer-Encoding: Chunked", fmt.Sprintf("00%X ;a=\"b\"\n%s\n0\r\nExpires: never\r\n\r\n", len(html), html)},
			{"Content-Encoding: gzip", gzipped(html)},
			{"Content-Encoding: X-GZIP", gzipped(html[:9], html[9:]) + "\n<!-- cached -->"},
			{"Content-Encoding: gzip", gzipped(gzipped(html))},
			{"Content-Encoding: deflate", pack(html, zlib.NewWriter)},
			{"Content-Encoding: deflate", pack(html, rawDeflate)},
			{"Content-Encoding: br", br},
			{"Content-Encoding: zstd", zstandard(html)},
			{"Content-Encoding: br, identity,gzip", gzipped(br)},
			{"Content-Encoding: br\nContent-Encoding: gzip", gzipped(br)},
			{"Transfer-Encoding: gzip, chunked\nContent-Encoding: br", chunked(gzipped(br))},
			{"Transfer-Encoding: chunked\nContent-Encoding: gzip", gzipped(html)},
			{"Transfer-Encoding: chunked\nContent-Encoding: br", br},
			{"Content-Encoding: UTF-8", html},
			{"X-Crawler-Content-Encoding: gzip\nX-Crawler-Transfer-Encoding: chunked", chunked(gzipped(html))},
		} {
			if strings.HasPrefix(html, "Face") && strings.Contains(c.header, "hunked") {
				continue // this page under that header is a cut chunk, for all one can tell
			}
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				header := htmlType + "Content-Length: 7\n" + c.header + "\n"
				read(response("200 OK", header, c.body)).want(t, nil, html)
				read(response("200 OK", header, html)).want(t, nil, html) // the header is stale
			})
		}
	}
}

func TestPageCutByCrawler(t *testing.T) {
	html := longPage(10_000)
	for header, body := range map[string]string{
		"Content-Length: 9999999":    html,
		"Transfer-Encoding: chunked": chunked(html),
		"Content-Encoding: gzip":     gzipped(html),
		"Content-Encoding: deflate":  pack(html, zlib.NewWriter),
		"Content-Encoding: x-gzip":   pack(html, storedGzip),
		"Content-Encoding: br":       pack(html, brotli.NewWriter),
		"Content-Encoding: zstd":     zstandard(html),
	} {
		chunkEnd := len(body) * 3 / 4 / 1007 * 1007
		for n := chunkEnd - 3; n < chunkEnd+7; n++ {
			got := read(response("200 OK", htmlType+header+"\n", body[:n]))
			if len(got.docs) != 1 || len(got.texts()[0]) < len(html)/2 || !strings.HasPrefix(html, got.texts()[0]) {
				t.Fatalf("%s, cut at %d: got %.40q, %v, %v", header, n, got.texts(), got.rejected, got.err)
			}
		}
	}
}

func TestResponsesThatAreNoPages(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
	corrupt := []byte(gzipped(one))
	corrupt[len(corrupt)-6] ^= 1
	for i, c := range []struct{ reason, record string }{
		{"redirect", response("301 Moved", htmlType, one)},
		{"http_error", response("404 Not Found", htmlType, one)},
		{"http_error", response("503", htmlType, one)},
		{"partial_content", response("206 Partial Content", htmlType, one)},
		{"revisit", response("304 Not Modified", htmlType, "")},
		{"revisit", record("revisit", "application/http", "HTTP/1.1 200 OK\r\n\r\n")},
		{"continuation", record("continuation", "text/html", one)},
		{"empty_response", response("204 No Content", "", "")},
		{"empty_response", response("200 OK", htmlType+"Transfer-Encoding: chunked\n", "0\r\n\r\n")},
		{"not_http", record("response", "text/dns", "example.org. 60 IN A 192.0.2.1")},
		{"not_html", response("200 OK", "Content-Type: image/png\n", png)},
		{"not_html", response("200 OK", "Content-Type: text/plain\n", one)},
		{"not_html", response("200 OK", "", png)},
		{"not_html", response("200 OK", "", `{"html": "<html>"}`)},
		{"not_html", response("200 OK", "", `<?xml version="1.0"?><rss/>`)},
		{"not_html", page("%PDF-1.7\n")},
		{"not_html", page(png)},
		{"bad_http", record("response", "application/http", "220 mail ready\r\n\r\n")},
		{"bad_encoding", response("200 OK", htmlType+"Content-Encoding: gzip\n", string(corrupt))},
		{"bad_encoding", response("200 OK", htmlType+"Content-Encoding: compress\n", "\x1f\x9d\x90\x00\x01")},
		{"bad_encoding", response("200 OK", htmlType+"Transfer-Encoding: chunked\n", "3\r\n<p>\r\noops\r\n")},
		{"bad_warc", strings.Replace(page(one), "WARC-Target-URI", "X", 1)},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) { read(c.record+page(two)).want(t, counts{c.reason: 1}, two) })
	}
}

func TestPagesOfUnusualResponses(t *testing.T) {
	for _, html := range []string{one, "\ufeff\n<!DOCTYPE html\nPUBLIC>", `<?xml version="1.0"?><html xmlns="x">`} {
		read(response("200 OK", "", html)).want(t, nil, html)
		read(response("200 OK", "Content-Type:\nContent-Encoding: gzip\n", gzipped(html))).want(t, nil, html)
	}
	read(page("BMW news")).want(t, nil, "BMW news") // as a bitmap starts
	for _, rec := range []string{
		response("200", "content-type: Application/XHTML+XML;charset=utf-8\n", one),
		response("203 OK", "a line that is no field\nBad Name : x\n"+htmlType, one),
		response("100 Continue", "\nHTTP/1.1 103 Early Hints\nLink: </a>\n\nHTTP/2 200\n"+htmlType, one),
		record("response", "application/http", "HTTP/1.0 200 OK\nContent-Type: text/html\n\n"+one),
		record("resource", "text/html", one),
	} {
		read(rec).want(t, nil, one)
	}
}

func TestCrawlLimits(t *testing.T) {
	c := corpus.Default()
	c.MaxRecordBytes, c.MaxPageBytes, c.MaxHeaderBytes = 100_000, 200_000, 1000
	big, filler := strings.Repeat("<p>", 400_000), "X: "+strings.Repeat("x", 1000)
	for i, tc := range []struct{ reason, record, setting string }{
		{"too_large", page(big), "max_record_bytes"},
		{"too_large", record("conversion", "text/plain", big), "max_record_bytes"},
		{"too_large", response("200 OK", htmlType+"Content-Encoding: br\n", pack(big, brotli.NewWriter)), "max_page_bytes"},
		{"too_large", page(zstandard(big)), "max_page_bytes"},
		{"too_large", page(gzipped(gzipped(big))), "max_page_bytes"},
		{"bad_http", response("200 OK", filler+"\n", one), "max_header_bytes"},
		{"bad_warc", strings.Replace(page(one), "\r\n", "\r\n"+filler+"\r\n", 1), "max_header_bytes"},
		{"not_html", response("200 OK", "Content-Type: video/mp4\n", big), ""},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			got := runSource(c.Source(input(page(one)+tc.record+page(two))), false)
			got.want(t, counts{tc.reason: 1}, one, two)
			if tc.setting != "" && !strings.Contains(got.bad[0].Fields.Text("rejected_error"), tc.setting) {
				t.Errorf("the cause does not name %s: %v", tc.setting, got.bad[0].Fields)
			}
		})
	}
	// So long a stretch may have held any number of records.
	runSource(c.Source(input(page(one)+big+page(two))), false).wantError(t, true, "skipped")
}

func TestGzipBomb(t *testing.T) {
	heavy(t)
	bomb := strings.Repeat(gzipped(strings.Repeat("\x00", 16<<20)), 256) // 4 GiB
	crawl := page(one) + response("200 OK", htmlType+"Content-Encoding: gzip\n", bomb)
	var got outcome
	spent := allocated(func() { got = read(crawl) })
	got.want(t, counts{"too_large": 1}, one)
	if limit := uint64(corpus.Default().MaxPageBytes); spent > 4*limit {
		t.Errorf("allocated %d bytes under a limit of %d", spent, limit)
	}
}

func TestWAT(t *testing.T) {
	wat := record("metadata", "application/json", `{"Container":{},"Envelope":{}}`)
	read(wat+wat).wantError(t, false, "WAT")
}

func TestIdentifiedPayloadType(t *testing.T) {
	identified := func(media, header, body string) string {
		return strings.Replace(response("200 OK", header, body), "WARC-Date", "WARC-Identified-Payload-Type: "+media+"\r\nWARC-Date", 1)
	}
	const bare = "Words before any <em>tag</em>."
	read(identified("text/html", "", bare)+identified("application/rss+xml", "", one)+
		identified("text/plain", "", two)+identified("application/pdf", htmlType, three)).want(t, counts{"not_html": 1}, bare, two, three)
}

func TestCrawlCopiedAsText(t *testing.T) {
	salvage(strings.ReplaceAll(page(one), "\n", "\r\n")).wantError(t, false, "CR CR LF")
	read(strings.ReplaceAll(page(one), "\r\n", "\n")).wantError(t, true, "copied as text")
}

// Pages are released out of order and overwritten, as workers would have it.
func TestLentPages(t *testing.T) {
	var pages, records []string
	for i := range 200 {
		pages = append(pages, fmt.Sprint(longPage(i*i%300), i))
		records = append(records, page(pages[i]))
	}
	var pairs []string
	for pair := range slices.Chunk(records, 2) {
		pairs = append(pairs, join(pair))
	}
	c := corpus.Default()
	c.LendPages = true
	release := refinedweb.Step("release", "", func(doc *refinedweb.Document, _ *refinedweb.Notes) error {
		doc.Text = string(doc.Page.Body)
		clear(doc.Page.Body)
		doc.Page.Release()
		doc.Page.Release()
		doc.Page = nil
		return nil
	})
	for _, file := range []string{join(records), gzipped(records...), gzipped(pairs...), gzipped(join(records))} {
		var got outcome
		p := refinedweb.Pipeline{Stages: []refinedweb.Stage{release}, Workers: 3}
		_, got.err = p.Run(t.Context(), c.Source(input(file)), collect(&got.docs))
		got.want(t, nil, pages...)
	}
	if read(gzipped(records...)).docs[1].Page.Release != nil {
		t.Error("a page was lent unasked")
	}
}
