package corpus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/corpus"
)

const arcStart = "filedesc://a.arc 0.0.0.0 20090101000000 text/plain 77\n1 0 InternetArchive\nURL IP-address Archive-date Content-type Archive-length\n\n"

func arcRecord(header, block string) string {
	return fmt.Sprintf("%s %d\n%s\n", header, len(block), block)
}

func arcPage(body string) string {
	return arcRecord("http://example.org/a 192.0.2.1 20091231235958 text/html", "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"+body)
}

func TestARC(t *testing.T) {
	records := []string{
		arcStart,
		arcRecord("dns:example.org 192.0.2.9 20091231235957 text/dns", "20091231235957\nexample.org. 60 IN A 192.0.2.1"),
		arcPage(one),
		arcRecord("http://example.org/a b 192.0.2.1 200912312359 text/html; charset=utf-8", "HTTP/1.0 200 OK\n\n"+two),
		arcRecord("http://example.org/gone 192.0.2.1 20091231235958 text/html", "HTTP/1.1 404 Not Found\r\n\r\n"+one),
		arcRecord("http://example.org/v2 192.0.2.1 20091231235958 text/html 200 fac0 - 209 a.arc", three),
	}
	for _, file := range []string{join(records), gzipped(records...), zstandard(join(records))} {
		got := read(file)
		got.want(t, counts{"not_http": 1, "http_error": 1}, one, two, three)
		first, second := got.docs[0], got.docs[1]
		if first.URL != "http://example.org/a" || first.Fields.Text("date") != "2009-12-31T23:59:58Z" || second.URL != "http://example.org/a%20b" {
			t.Errorf("got %+v and %+v", first, second)
		}
	}
}

func TestBadARCRecordCostsOnlyItself(t *testing.T) {
	for _, bad := range []string{
		strings.Replace(arcPage(two), "html 9", "html 1", 1),
		strings.Replace(arcPage(two), "html 9", "html 12", 1),
		strings.Replace(arcPage(two), "page,", "pa", 1),
		strings.Replace(arcPage(two), "20091231235958", "yesterday", 1),
	} {
		got := read(arcStart + arcPage(one) + arcPage(one) + bad + arcPage(three))
		if texts := got.texts(); got.err != nil || len(got.bad) != 1 || texts[0] != one || texts[len(texts)-1] != three || len(texts) != 3 {
			t.Errorf("%.70q: got %q, %d bad, %v", bad, texts, len(got.bad), got.err)
		}
	}
	c := corpus.Default()
	c.MaxRecordBytes = 100
	runSource(c.Source(input(arcStart+arcPage(longPage(9))+arcPage(one))), false).want(t, counts{"too_large": 1}, one)
}

func TestARCCutAnywhere(t *testing.T) {
	last := arcPage(two)
	for n := 1; n < len(last)-1; n++ {
		read(arcStart+arcPage(one)+last[:n]).wantError(t, true, "cut short")
		salvage(arcStart+arcPage(one)+last[:n]).want(t, counts{"cut_short": 1}, one)
	}
}

func FuzzARC(f *testing.F) {
	f.Add(arcStart + arcPage(one) + arcPage(longPage(10)) + arcPage(two)[:70] + arcPage(three))
	f.Add(gzipped(arcStart, arcPage(one), arcPage(two)))
	f.Fuzz(func(t *testing.T, file string) { checkInput(t, "arc", file) })
}

func TestBadFirstARCRecordIsCounted(t *testing.T) {
	bad := strings.Replace(arcPage(two), "20091231235958", "yesterday", 1)
	for _, length := range []string{"77", "76", "0", "131"} {
		start := strings.Replace(arcStart, "plain 77", "plain "+length, 1)
		read(start+arcPage(one)).want(t, nil, one)
		read(start+bad+arcPage(one)+arcPage(three)).want(t, counts{"bad_warc": 1}, one, three)
	}
}

func TestARCLengthThatSwallowsRecordsIsDamage(t *testing.T) {
	c := corpus.Default()
	c.MaxRecordBytes = 500
	bad := "http://example.org/b 192.0.2.1 20091231235958 image/png 2000\nHTTP/1.1 200 OK\r\n\r\nPNG\n"
	file := arcStart + bad + strings.Repeat(arcPage(one), 40)
	runSource(c.Source(input(file)), false).wantError(t, true, "was skipped")
}
