package extract

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	tohtml "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"

	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

func TestMarkdown(t *testing.T) {
	checkRendering(t, Markdown, [][2]string{
		{`<h1>Title</h1><p>One<br>two<h3>C# <i>now</i></h3>`, "# Title\n\nOne  \ntwo\n\n### C# *now*"},
		{`<b>Bold <i>and</i> more, </b>un<em>usual</em>, <b>Note:</b>this`, "**Bold *and* more,** un*usual*, **Note**:this"},
		{"Call <code>f(*x)</code> or <kbd>`</kbd> on my_file, 2 * 3", "Call `f(*x)` or `` ` `` on my_file, 2 \\* 3"},
		{`<div class="highlight-go"><pre>a</pre></div><pre><code class="language-c++">b</code></pre>`, "```go\na\n```\n\n```c++\nb\n```"},
		{"<ol><li>a<pre>b\n\n\tc</pre><li>d<ul><li>e</ul></ol>", "1. a\n\n   ```\n   b\n\n   \tc\n   ```\n\n2. d\n   - e"},
		{`<table><tr><th>A<th>B<tr><td><td><code>a|b</code></table>`, "| A | B |\n| --- | --- |\n|  | `a\\|b` |"},
		{`<table><tr><td>a<td><math><mo>|</mo><mi>x</mi></math></table>`, "|  |  |\n| --- | --- |\n| a | $\\vert{}x$ |"},
		{`<p># Not a heading<p>1. Not a list<p>From $5 to $10`, "\\# Not a heading\n\n1\\. Not a list\n\nFrom $5 to $10"},
	})
}

// ownMarks is text that one reader or another could take for markup.
var ownMarks = []string{
	"word", "é", "字", "7", " ", " ", " ", "*", "**", "`", "``", "```", "~~~", "~", "|", " | ",
	"#", "# ", "- ", "+ ", "> ", "1. ", "2) ", "---", ":-", "&lt;b&gt;", "&amp;amp;", "[a](b)", "[a]: b", "!", ".", "(", ")", ",",
}

// A page has one of these sets of marks too. Together they would make real TeX.
var moreMarks = [][]string{
	{"$", "$$", "$5", "$.", `\(`, `\)`, `\[`, `\]`, `\$`, `\.`},
	{"_", "__", "===", `\`, `\begin{align}`},
}

// A pageMaker writes a random page, and notes its code and formulas.
type pageMaker struct {
	*rand.Rand
	strings.Builder
	formulas []string // to choose from
	verbatim []string // as written
	own      []string
	rows     int
}

func (m *pageMaker) pick(from ...string) string { return from[m.IntN(len(from))] }

func (m *pageMaker) marks() string {
	var text string
	for range 1 + m.IntN(3) {
		text += m.pick(m.own...)
	}
	return text
}

func (m *pageMaker) inline(depth int, breaks bool) {
	for range 1 + m.IntN(4) {
		switch n := m.IntN(12); {
		case n < 2 && depth < 2:
			tag := m.pick("strong", "em")
			m.WriteString("<" + tag + ">")
			m.inline(depth+1, breaks)
			m.WriteString("</" + tag + ">")
		case n == 2:
			m.WriteString("<code>" + m.pick(m.marks(), m.marks(), "$x^2$") + "</code>")
		case n == 3:
			tex := m.pick(m.formulas...)
			m.WriteString(`<script type="math/tex` + m.pick("", "", "; mode=display") + `">` + tex + "</script>")
			m.verbatim = append(m.verbatim, tex)
		case n == 4 && breaks:
			m.WriteString("ab<br>" + m.marks() + "ab")
		default:
			m.WriteString(m.marks())
		}
	}
}

// line writes an element with text in it.
func (m *pageMaker) line(tag string) {
	m.WriteString("<" + tag + ">")
	m.inline(0, tag == "p")
	m.WriteString(m.pick("z", "z#", "z #", "z |", `z\`) + "</" + tag + ">")
}

func (m *pageMaker) block(depth int) {
	switch n := m.IntN(8); {
	case n == 0:
		m.line(m.pick("h1", "h4"))
	case n == 1:
		code := "a" + m.marks() + "\n\n\tb" + m.marks() + "\n" + m.pick("```", "b")
		m.WriteString("<pre><code>" + code + "</code></pre>")
		m.verbatim = append(m.verbatim, html.UnescapeString(code))
	case n == 2:
		m.WriteString("<table>")
		for _, cell := range []string{"th", "td", "td"} {
			m.WriteString("<tr>")
			for column := range 3 {
				if cell == "td" && column != 1 && m.IntN(3) == 0 {
					m.WriteString("<td></td>")
				} else {
					m.line(cell)
				}
			}
			m.rows++
		}
		m.WriteString("</table>")
	case n == 3 && depth < 3:
		tag := m.pick("ul", "ol", "ol start=9")
		m.WriteString("<p>Then<" + tag + ">")
		for range 1 + m.IntN(3) {
			m.WriteString("<li><p>item ")
			m.inline(0, true)
			for range m.IntN(3) {
				m.block(depth + 1)
			}
		}
		m.WriteString("</" + tag[:2] + ">")
	default:
		m.line("p")
	}
}

func randomPage(seed int, formulas ...string) *pageMaker {
	m := &pageMaker{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), formulas: formulas}
	m.own = slices.Concat(ownMarks, moreMarks[seed%2])
	for range 3 {
		m.block(0)
	}
	return m
}

func trials() int {
	if testing.Short() {
		return 300
	}
	return 4000
}

// Later stages must find the page's code, formulas and rows, and nothing else.
func TestVerbatimReadsBackWhatWasMeant(t *testing.T) {
	for seed := range trials() {
		page := randomPage(seed, "x", "2", `\pi r^2`, "a b c", "one and two and three more", `\text{if $x$}`, `\$5`, "-", "a`b", "f(x)")
		for _, markup := range []string{PlainText, Markdown} {
			text, err := renderAll(markup).Text([]byte(page.String()), "", "")
			if err != nil {
				t.Fatal(err)
			}
			found, rows := readVerbatim(text)
			if !slices.Equal(found, page.verbatim) || rows != page.rows {
				t.Fatalf("seed %d: %s\nbecame\n%s\nwith %q and %d rows, want %q and %d", seed, page.String(), text, found, rows, page.verbatim, page.rows)
			}
		}
	}
}

func readVerbatim(text string) (found []string, rows int) {
	for line := range verbatim.Lines(text) {
		if line.Row && !verbatim.IsRule(line.Text) {
			rows++
		}
		for _, span := range line.Spans {
			part := text[span.Start:span.End]
			switch span.Kind {
			case verbatim.Formula:
				dollars := part[:len(part)-len(strings.TrimLeft(part, "$"))]
				tex := strings.TrimSuffix(part[len(dollars):], dollars)
				if tex[0] == '{' {
					tex = tex[1 : len(tex)-1]
				}
				found = append(found, tex)
			case verbatim.Code:
				code := strings.Split(part, "\n")
				indent := code[0][:strings.IndexByte(code[0], '`')]
				found = append(found, strings.ReplaceAll("\n"+strings.Join(code[1:len(code)-1], "\n"), "\n"+indent, "\n")[1:])
			}
		}
	}
	return found, rows
}

var anyTag = regexp.MustCompile(`</?\w+>`)

func TestCommonMarkReadsBackTheSameStructure(t *testing.T) {
	reader := parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser()))
	writer := tohtml.New(tohtml.WithExtensions(extension.NewTableHTMLRenderer(), extension.NewStrikethroughHTMLRenderer()))
	for seed := range trials() {
		page := randomPage(seed, "x", "a+b").String()
		text, err := renderAll(Markdown).Text([]byte(page), "", "")
		if err != nil {
			t.Fatal(err)
		}
		var back bytes.Buffer
		if err := writer.Render(&back, []byte(text), reader.Parse([]byte(text))); err != nil {
			t.Fatal(err)
		}
		hasLongRun := strings.Contains(anyTag.ReplaceAllString(page, ""), "````")
		want, got := readStructure(t, page), readStructure(t, back.String())
		if !slices.EqualFunc(want, got, func(w, g character) bool {
			// Emphasis is left out where CommonMark cannot say it, and so is code that holds four backticks.
			sameCode := w.code == g.code || w.code && hasLongRun
			return w.char == g.char && w.blocks == g.blocks && sameCode && (w.strong || !g.strong) && (w.em || !g.em)
		}) {
			t.Fatalf("seed %d: %s\nbecame\n%s\nwhich reads as\n%s", seed, page, text, back.String())
		}
	}
}

// A character is one that is not white space, with the elements around it.
type character struct {
	char             rune
	blocks           string
	code, strong, em bool
}

func readStructure(t *testing.T, page string) []character {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	var characters []character
	var walk func(n *html.Node, around character)
	walk = func(n *html.Node, around character) {
		text := ""
		switch {
		case n.Type == html.TextNode && strings.HasSuffix(around.blocks, "pre"):
			text = fmt.Sprintf("%+q", strings.TrimSuffix(n.Data, "\n"))
			text = strings.ReplaceAll(text, " ", "·")
		case n.Type == html.TextNode:
			text = n.Data
		case n.Data == "script":
			dollars := strings.Repeat("$", 1+strings.Count(attribute(n, "type"), "display"))
			n.FirstChild.Data = dollars + n.FirstChild.Data + dollars
		case n.Data == "code":
			around.code = true
		case n.Data == "strong":
			around.strong = true
		case n.Data == "em":
			around.em = true
		case n.Data == "li", n.Data == "td", n.Data == "th":
			around.blocks += fmt.Sprint("/", n.Data, place(n))
		case n.Data == "ol":
			around.blocks += "/ol" + attribute(n, "start")
		case n.Data != "p" && n.Data != "thead" && n.Data != "tbody":
			around.blocks += "/" + n.Data
		}
		for _, around.char = range withoutSpace(text) {
			characters = append(characters, around)
		}
		for child := range n.ChildNodes() {
			walk(child, around)
		}
	}
	walk(root, character{})
	return characters
}

// place counts the elements before n in its parent.
func place(n *html.Node) int {
	count := 0
	for n = n.PrevSibling; n != nil; n = n.PrevSibling {
		if n.Type == html.ElementNode {
			count++
		}
	}
	return count
}
