package trafilatura

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/markusmobius/go-trafilatura"
	"golang.org/x/net/html"

	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
)

const sentence = "The ferry left the harbour an hour before dawn, with forty passengers on board. "

func config() extract.Config {
	c := extract.Default()
	c.Engine = extract.Trafilatura
	return c
}

func TestText(t *testing.T) {
	paragraph := strings.TrimSpace(strings.Repeat(sentence, 2))
	page := `<nav><a href="/">Home</a></nav><article><p>` + paragraph + "</p><pre><code>if late {\n  wait()\n}</code></pre><p>Then: " +
		paragraph + `</p></article><div id="comments"><p>I took that ferry once.</p></div>`
	got, err := config().Text([]byte(page), "", "")
	if err != nil {
		t.Fatal(err)
	}
	got = strings.ReplaceAll(got, "```\n", "")
	if want := paragraph + "\nif late {\n  wait()\n}\nThen: " + paragraph; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// letters returns each letter of text as a word, but for those of URLs. The
// library puts a space at every tag, so its words are not the page's.
func letters(text string) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(text) {
		if strings.Contains(word, "://") || strings.Contains(word, "www.") {
			continue
		}
		for _, r := range word {
			if unicode.IsLetter(r) {
				out.WriteRune(r)
				out.WriteByte(' ')
			}
		}
	}
	return out.String()
}

func TestAgreesWithTheLibrary(t *testing.T) {
	step := 6
	if testing.Short() {
		step = 60
	}
	pages := slices.Concat(labelled.Load(t, labelled.Articles), labelled.Load(t, labelled.Mixed))
	var all labelled.Score
	compared, agreed := 0, 0
	for i := 0; i < len(pages); i += step {
		page := pages[i]
		root, err := html.Parse(bytes.NewReader(page.Body))
		if err != nil {
			t.Fatal(err)
		}
		want := ""
		if result, err := trafilatura.ExtractDocument(root, trafilatura.Options{EnableFallback: true, ExcludeComments: true}); err == nil {
			want = result.ContentText
		}
		got, err := config().Text(page.Body, page.ContentType, page.URL)
		if err != nil {
			t.Fatal(err)
		}
		score := labelled.Compare(letters(got), letters(want))
		all.Add(score)
		compared++
		if got == want || score.F1() >= 0.98 {
			agreed++
		} else {
			t.Logf("%s: %v", page.URL, score)
		}
	}
	t.Logf("%d of %d pages agree; %v", agreed, compared, all)
	if 100*agreed < 97*compared || all.F1() < 0.995 {
		t.Error("want 97% of the pages to agree, and F1 of 0.995")
	}
}

func numbered(format string, count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestLimits(t *testing.T) {
	for name, test := range map[string]struct{ page, reason string }{
		"long":            {"<p>" + strings.Repeat(sentence, 110_000), "page_too_large"},
		"many paragraphs": {strings.Repeat("<p>a", 50_000), "too_many_nodes"},
		"many attributes": {strings.Repeat("<p "+numbered("a%d ", 100)+">a", 4000), "too_many_nodes"},
		"deep":            {strings.Repeat("<div>", 600) + sentence, "too_deep"},
		"deep and long":   {strings.Repeat("<div>", 400) + strings.Repeat(sentence, 2000), "too_deep"},
		"reopened tags":   {"<p>" + numbered("<b id=%d>", 500) + strings.Repeat("<p>a", 200_000), "too_many_nodes"},
	} {
		_, err := config().Text([]byte(test.page), "", "")
		if refused, ok := errors.AsType[*extract.PageError](err); !ok || refused.Reason != test.reason {
			t.Errorf("%s: got %v, want a refusal as %s", name, err, test.reason)
		}
	}
	old := strings.Repeat(`<p><font size=2>`+sentence, 100)
	if text, err := config().Text([]byte(old), "", ""); err != nil || text == "" {
		t.Errorf("a page that never closes <font> gave %q, %v", text, err)
	}
}

// BenchmarkWorstPages times the slowest pages that we could make within the default limits.
func BenchmarkWorstPages(b *testing.B) {
	for name, page := range map[string]string{
		"text":       "<p>" + strings.Repeat(sentence, 100_000),
		"tables":     strings.Repeat("<table><tr><td>a</table>", 9900),
		"tails":      "<article>" + strings.Repeat("<div><p>x</p>y</div>", 19_900),
		"authors":    strings.Repeat("<a class=author>Al Bo</a>", 36_000),
		"attributes": "<p " + numbered("a%d ", 390_000) + ">" + sentence,
		"deep":       strings.Repeat("<div>"+sentence, 400) + strings.Repeat("<p>"+sentence, 450),
		"deep lists": strings.Repeat(strings.Repeat("<ul><li>a", 250)+strings.Repeat("</ul>", 250), 4),
		"deep cells": strings.Repeat(strings.Repeat("<table><tr><td>a", 125)+strings.Repeat("</table>", 125), 4),
		"deep quote": strings.Repeat(strings.Repeat("<blockquote><p>a</p>", 500)+strings.Repeat("</blockquote>", 500), 2),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := config().Text([]byte(page), "", ""); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkAccuracy scores the library on the pages that the fast engine is scored on.
func BenchmarkAccuracy(b *testing.B) {
	for _, set := range []string{labelled.Articles, labelled.Mixed, labelled.Forums} {
		b.Run(set, func(b *testing.B) {
			pages := labelled.LoadHeldOut(b, set)
			var score labelled.Score
			for b.Loop() {
				for _, page := range pages {
					text, _ := config().Text(page.Body, page.ContentType, page.URL) // a refusal counts as empty
					score.Add(labelled.Compare(text, page.Label))
				}
			}
			b.ReportMetric(score.F1(), "F1")
		})
	}
}
