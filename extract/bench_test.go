package extract

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/markusmobius/go-trafilatura"

	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

func BenchmarkVersusExtractFast(b *testing.B) {
	pages := labelled.Load(b, "articles")
	testkit.Versus(b, func() { extractAll(b, pages) }, func() {
		for _, page := range pages {
			// An error here is a page without text, which took its time all the same.
			_, _ = trafilatura.Extract(bytes.NewReader(page.Body), trafilatura.Options{ExcludeComments: true})
		}
	})
}

func BenchmarkArticles(b *testing.B) {
	pages := labelled.Load(b, "articles")
	b.ReportAllocs()
	for b.Loop() {
		extractAll(b, pages)
	}
}

// BenchmarkShapes shows whether time grows in proportion to a page's size: the MB/s should stay level.
func BenchmarkShapes(b *testing.B) {
	shapes := []struct{ name, start, unit string }{
		{"paragraphs", "", "<p>" + opening},
		{"russian", "", "<p>Паром вышел из гавани рано утром и к вечеру был на месте."},
		{"chinese", "", "<p>渡船清晨离开港口，直到傍晚才到达对岸的小村庄。"},
		{"word", "<p>", "word"},
		{"line", "<p>", "some <b>words</b> &amp; https://example.com/a "},
		{"breaks", "<div>", "A short line.<br><br>"},
		{"list", "<ul>", `<li>An item, <a href="/">linked</a>.`},
		{"rows", "<table>", "<tr><td>Oban<td>12 hours"},
		{"cells", "<table><tr>", "<td>Twelve hours"},
		{"nesting", "", `<div class="x"><a href="/">Next</a> ` + opening},
		{"nested lists", "", "<ul><li>" + strings.Repeat(opening, 3)},
		{"code", "<pre>", `<span class="n">a</span> = <span class="mi">1</span>` + "\n"},
		{"nested code", "", `<div class="code"><code>` + strings.Repeat(opening, 5)},
		{"formulas", "<p>", `So <math><mfrac><mi>a</mi><mn>2</mn></mfrac></math> is \(x^2\), or 10<sup>2</sup>. `},
		{"nested formulas", "", `<span class="katex"><span class="math lineno">` + strings.Repeat("1 ", 200)},
		{"marks", "<p>", "$5 `a` \\( | <b>*</b>, <i>a</i> $$ "},
		{"open buttons", "", "<button><div>" + strings.Repeat("<p>"+opening, 5)},
		{"style sheets", "", "<style>.a{vertical-align:super}</style><span class=a>1</span><span class=b>2</span>"},
		{"long class", "<span class=" + strings.Repeat("a", 5000) + ">", "12<b>1</b>"},
		{"noscripts", "", "<noscript><b>" + opening + "</noscript>"},
		{"monospace", "", `<div class="font-mono">` + strings.Repeat(opening, 3)},
		{"scripts", "<p>" + opening, "<script><!-- a </script>"},
	}
	for _, shape := range shapes {
		for _, size := range []int{200, 10_000, 100_000, 1_000_000} {
			pages := []labelled.Page{{Body: []byte(shape.start + strings.Repeat(shape.unit, size/len(shape.unit)))}}
			b.Run(fmt.Sprint(shape.name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(pages[0].Body)))
				for b.Loop() {
					extractAll(b, pages)
				}
			})
		}
	}
}

func extractAll(b *testing.B, pages []labelled.Page) {
	c := Default()
	for _, page := range pages {
		if _, err := c.Text(page.Body, page.ContentType, page.URL); err != nil {
			b.Fatal(err)
		}
	}
}
