package extract

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"testing"

	"github.com/refinedweb-go/refinedweb"
)

func TestReadMetadata(t *testing.T) {
	const by = "https://creativecommons.org/licenses/by/4.0/"
	tests := []struct {
		markup string
		header http.Header
		want   Metadata
	}{
		{markup: `<p>noai, 2020-01-02 <a href="` + by + `">a photo's licence</a>`},
		{markup: "<svg><title>Icon</title></svg><title> Fish &amp;\n chips </title><title>Two</title>", want: Metadata{Title: "Fish & chips"}},
		{markup: `<meta property="og:title" content="Ferry">`, want: Metadata{Title: "Ferry"}},
		{markup: "<meta charset=windows-1251><title>\xcf\xe0\xf0\xee\xec</title>", want: Metadata{Title: "Паром"}},

		{markup: `<meta name=date content=2001-01-01><meta property="article:published_time" content="2020-01-02T23:30:00-08:00">`, want: Metadata{Published: "2020-01-02"}},
		{markup: `<script type="application/ld+json">{"@graph": [{"datePublished": "March 4, 2019", "comment": {"datePublished": "2022-01-01"}}]}</script>`, want: Metadata{Published: "2019-03-04"}},
		{markup: `<META NAME="DC.Date" CONTENT="Tue, 05 Mar 2019 10:00:00 GMT">`, want: Metadata{Published: "2019-03-05"}},
		{markup: `<time itemprop="datePublished" datetime="2019/3/6">`, want: Metadata{Published: "2019-03-06"}},
		{markup: `<meta name=date content="03/04/2019"><meta name=pubdate content="2019-02-30"><meta name=dc.date content="0001-01-01T00:00:00Z">`},

		{markup: `<a rel="noopener License" href="` + by + `">CC BY</a>`, want: Metadata{License: by}},
		{markup: `<base href="/docs/"><link rel=license href="terms?a=1&amp;b=2">`, want: Metadata{License: "https://a.example/docs/terms?a=1&b=2"}},
		{markup: `<a rel=license href="javascript:show()"></a><meta name=dc.rights content="All rights reserved">`},
		{header: http.Header{"Link": {`</api>; rel="alternate", <` + by + `>; type="text/html"; rel="license"`}}, want: Metadata{License: by}},

		{markup: `<meta name="Robots" content="index,NoAI, noimageai">`, want: Metadata{OptOuts: []string{NoAI}}},
		{markup: `<meta name=robots content=index><body><meta name=CCBot content=noai>`, want: Metadata{OptOuts: []string{NoAI}}},
		{markup: `<meta name=robots content=noimageai><meta name=keywords content=noai><!-- <meta name=robots content=noai> -->`},
		{markup: `<meta name="tdm-reservation" content="1">`, header: http.Header{"X-Robots-Tag": {"noindex", "somebot: noai"}}, want: Metadata{OptOuts: []string{NoAI, TDM}}},
		{header: http.Header{"Tdm-Reservation": {"1"}}, want: Metadata{OptOuts: []string{TDM}}},
		{markup: `<meta name="tdm-reservation" content="0">`, header: http.Header{"Tdm-Reservation": {"1"}}},
	}
	for _, test := range tests {
		got := ReadMetadata(&refinedweb.Page{Body: []byte(test.markup), Header: test.header}, "https://a.example/news/1")
		if !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s %v\ngave %+v\nwant %+v", test.markup, test.header, got, test.want)
		}
	}
}

func runStages(t *testing.T, docs []refinedweb.Document, stages ...refinedweb.Stage) ([]refinedweb.Document, *refinedweb.Report) {
	t.Helper()
	var sink sliceSink
	report, err := refinedweb.New(stages...).Run(t.Context(), refinedweb.FromSeq(slices.Values(docs)), &sink)
	if err != nil {
		t.Fatal(err)
	}
	return sink.docs, report
}

func TestOptOutBeforeOrAfterExtraction(t *testing.T) {
	docs := []refinedweb.Document{
		{Page: &refinedweb.Page{Body: []byte(article(""))}},
		{Page: &refinedweb.Page{Body: []byte(article(`<meta name=robots content=noai>`))}},
		{Page: &refinedweb.Page{Body: []byte(article("")), Header: http.Header{"Tdm-Reservation": {"1"}}}},
		{Text: opening},
	}
	c := Default()
	c.Metadata = true
	extracted, _ := runStages(t, docs, c.Stage())
	var fields []string
	for _, doc := range extracted {
		fields = append(fields, fmt.Sprint(doc.Fields))
	}
	const format = `[{title "%s"} {published ""} {license ""} {opt_out "%s"}]`
	want := []string{fmt.Sprintf(format, "Ferry", ""), fmt.Sprintf(format, "Ferry", NoAI), fmt.Sprintf(format, "Ferry", TDM), fmt.Sprintf(format, "", "")}
	if !slices.Equal(fields, want) {
		t.Errorf("the fields are %q, want %q", fields, want)
	}
	for _, input := range [][]refinedweb.Document{docs, extracted} {
		kept, report := runStages(t, input, DefaultOptOut().Stage())
		if got := fmt.Sprint(report.Stages[1].Rejected); len(kept) != 2 || got != "map[noai:1 tdm:1]" {
			t.Errorf("kept %d and rejected %s", len(kept), got)
		}
		if kept, _ := runStages(t, input, OptOut{TDM: true}.Stage()); len(kept) != 3 {
			t.Errorf("kept %d when only TDM counts", len(kept))
		}
	}
	stage := DefaultOptOut().Stage()
	if _, report := runStages(t, docs, stage); len(refinedweb.Describe(stage).Advice(report.Stages[1])) != 1 {
		t.Error("there is no word of the document that could not be checked")
	}
}
