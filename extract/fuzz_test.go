package extract

import (
	"errors"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

func FuzzFast(f *testing.F) {
	f.Add([]byte(article("<h1>T</h1><ul><li>a<li><a href=x>b</a></ul><div id=comments><div>c</div></div>")))
	f.Add([]byte("<table><tr><td>a<br>b<td><pre>\n c\n\n\n</pre><tr><th><table><tr><td>d<td>e</table></table>"))
	f.Add([]byte("<p>a<b hidden>b<div>c</b>&#0;&#xd800;&nbsp;\xff<svg><p>d</svg><br><br>(http://a.b/é) <h2><button>e</h3>"))
	f.Add([]byte("<meta charset=gbk><dl><dt>\x81\x40<dd style='display:none'>x<script><!--<script></script>"))
	f.Add([]byte(strings.Join(soup, "")))
	f.Fuzz(checkPage)
}

// soup is the pieces of markup that the parser treats specially.
var soup = []string{
	"a", "1", "2", " ", "\n", "é", "\xc3", "&nbsp;", "&#8203;", "&#x2003;", "&amp;", "$", "$$", `\(x^2\)`, "`", "|", "http://a.b/c", "¶", "• ", "1. ", ".", "/",
	"<p>", "</p>", "<br>", "<h2>", "</h2>", "<div>", "</div>", "<b>", "</b>", "<i>", "</i>", "<s>", "</s>", "<sup>", "</sup>", "<sub>", "</sub>",
	"<a href=#n>", "</a>", "<span>", "</span>", "</span>", "<span hidden>", "<button>", "<select>", "<svg>", "</svg>", "<noscript>", "<template>",
	"<ul>", "</ul>", "<ol reversed type=i>", "</ol>", "<li>", "</li>", "<table>", "</table>", "<thead>", "<caption>", "<tr>", "</tr>", "<td>", "</td>",
	"<th colspan=3 rowspan=2>", "<td/>", "<td class=gutter data-line-number>", "<table class=memname>", "<pre>", "</pre>", "<code>", "</code>", "<xmp>", "</xmp>",
	"<div class=code>", "<div class=line>", "<span class=lineno>", "<math>", "</math>", "<mfrac>", "<msubsup>", "<mmultiscripts>", "<mfenced>",
	"<mtable>", "<mlabeledtr>", "<mi>", "</mi>", "<![CDATA[x]]>", "<![CDATA[]]>", "<span class=katex>", "<span class=katex-html>", "<span class=vlist>",
	"<span class=msupsub>", "<span class=op-limits>", "<span class=accent>", "<span class=sqrt>", "<span class=MathJax>", "<span class='math inline'>",
	"<div data-math=x>", "<mjx-container>", "<mjx-munderover>", "<mjx-mroot>", "<mjx-mi>", "<img class=math alt=x>", "<script type=math/tex>x</script>",
	"<q>", "</q>", "</button>", "</noscript>", "<tt>", "<p class=font-mono>", "a = 1;", "<textarea name=code>", "</textarea>", "<td style=display:none>",
	"<span class=cents>", "99", "<span class=overline>", "<span class=block>", "<img alt=yes>", "<img alt=❤>", "<style>.line{vertical-align:sub}</style>",
	"<apply>", "</apply>", "<minus/>", "<root/>", "<sum/>", "<cn>", "<sep/>", "<span class=mopen><span class=mult>", "a sentence of words",
}

func TestTagSoup(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3 * trials() {
		// A page draws on a few pieces, so that they meet one another often.
		pieces := make([]string, 12)
		for i := range pieces {
			pieces[i] = soup[random.IntN(len(soup))]
		}
		pieces[0] = "a"
		var page []byte
		for range 25 {
			page = append(page, pieces[random.IntN(len(pieces))]...)
		}
		checkPage(t, page)
	}
}

func checkPage(t *testing.T, page []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("%q: %v\n%s", page, cause, debug.Stack())
		}
	}()
	checkOutline(t, page)
	for _, c := range []Config{Default(), renderAll(PlainText), renderAll(Markdown)} {
		text, err := c.Text(page, "", "")
		if refused, ok := errors.AsType[*PageError](err); ok && refused.Reason != badEncoding && len(page) < c.MaxDepth {
			t.Fatalf("%q: %v", page, err)
		}
		hasBlankLines := strings.Contains(text, "\n\n\n") && !strings.Contains(text, "```")
		if !utf8.ValidString(text) || hasBlankLines || strings.ContainsAny(text, "\x00\r") || text != strings.Trim(text, "\n") {
			t.Fatalf("%q gave %q", page, text)
		}
	}
}

// checkOutline checks what the engines rely on: an element's lines are a range.
func checkOutline(t *testing.T, src []byte) {
	page, err := new(outline.Parser).Parse(src, outline.Limits{Nodes: 1000, Depth: 100})
	if err != nil {
		return
	}
	for i, line := range page.Lines {
		if len(page.Text(i)) == 0 || line.Size <= 0 || line.Linked > line.Size {
			t.Fatalf("%q: line %d is %q, %+v", src, i, page.Text(i), line)
		}
		for e := line.Owner; e != 0; e = page.Elements[e].Parent {
			if !page.Elements[e].Holds(i) {
				t.Fatalf("%q: element %d does not hold its line %d", src, e, i)
			}
		}
	}
}
