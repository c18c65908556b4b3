package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestMetadataAndOptOutsOfACrawl(t *testing.T) {
	var crawl strings.Builder
	for i, header := range []string{"", "x-robots-tag: noindex, noai\r\n", "TDM-Reservation: 1\r\n", "Link: </terms>; rel=license\r\n"} {
		response := "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n" + header + "\r\n" +
			"<title>Ferry</title><h1>The crossing</h1><p>The ferry left the harbour an hour before dawn, with <em>forty</em> passengers."
		fmt.Fprintf(&crawl, "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://a.example/%d\r\n"+
			"Content-Type: application/http\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", i, len(response), response)
	}
	input := file(t, "crawl.warc", crawl.String())
	read := func(flags ...string) (got []string) {
		output, _ := runJob(t, append([]string{"run", "--stages", "extract", "--metadata", "--markup", "markdown", input}, flags...)...)
		for _, doc := range documents(t, output, "data", "crawl.jsonl.gz") {
			if !strings.Contains(doc.Text, "*forty*") {
				t.Errorf("the text is not Markdown: %q", doc.Text)
			}
			got = append(got, doc.Fields.Text("title")+":"+doc.Fields.Text("opt_out")+":"+doc.Fields.Text("license"))
		}
		return got
	}
	if got, want := fmt.Sprint(read()), "[Ferry:: Ferry:noai: Ferry:tdm: Ferry::https://a.example/terms]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := fmt.Sprint(read("--optout")), "[Ferry:: Ferry::https://a.example/terms]"; got != want {
		t.Errorf("with --optout, got %s, want %s", got, want)
	}
}
