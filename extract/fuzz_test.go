package extract

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

func FuzzFast(f *testing.F) {
	c := Default()
	f.Add([]byte(article("<h1>T</h1><ul><li>a<li><a href=x>b</a></ul><div id=comments><div>c</div></div>")))
	f.Add([]byte("<table><tr><td>a<br>b<td><pre>\n c\n\n\n</pre><tr><th><table><tr><td>d<td>e</table></table>"))
	f.Add([]byte("<p>a<b hidden>b<div>c</b>&#0;&#xd800;&nbsp;\xff<svg><p>d</svg><br><br>(http://a.b/é) <h2><button>e</h3>"))
	f.Add([]byte("<meta charset=gbk><dl><dt>\x81\x40<dd style='display:none'>x<script><!--<script></script>"))
	f.Fuzz(func(t *testing.T, page []byte) {
		checkOutline(t, page)
		text, err := c.Text(page, "", "")
		if err != nil && len(page) < c.MaxDepth {
			t.Fatal(err)
		}
		if !utf8.ValidString(text) || strings.Contains(text, "\n\n\n") || strings.ContainsAny(text, "\x00\r") || text != strings.Trim(text, "\n") {
			t.Fatalf("got %q", text)
		}
	})
}

// checkOutline checks what the engines rely on: an element's lines are a range.
func checkOutline(t *testing.T, src []byte) {
	page, err := new(outline.Parser).Parse(src, outline.Limits{Nodes: 1000, Depth: 100})
	if err != nil {
		return
	}
	for i, line := range page.Lines {
		if len(page.Text(i)) == 0 || line.Size <= 0 || line.Linked > line.Size {
			t.Fatalf("line %d is %q, %+v", i, page.Text(i), line)
		}
		for e := line.Owner; e != 0; e = page.Elements[e].Parent {
			if !page.Elements[e].Holds(i) {
				t.Fatalf("element %d does not hold its line %d", e, i)
			}
		}
	}
}
