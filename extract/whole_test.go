package extract

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/net/html"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
)

var showLost = flag.Bool("lost", false, "print the code and formulas that do not come out whole")

// A tally counts the parts of pages that come out whole.
type tally struct {
	name       string
	whole, all int
}

func (c *tally) add(t *testing.T, url, part string, isWhole bool) {
	c.all++
	if isWhole {
		c.whole++
	} else if *showLost {
		t.Logf("lost %s in %s: %.200q", c.name, url, part)
	}
}

func (c *tally) check(t *testing.T) {
	t.Helper()
	t.Logf("%s: %d of %d whole (%.1f%%)", c.name, c.whole, c.all, 100*float64(c.whole)/float64(max(1, c.all)))
	if 10*c.whole < 9*c.all {
		t.Errorf("under 90%% of the %s are whole", c.name)
	}
}

// hasCode reports whether text has a block that is code, byte for byte.
func hasCode(text, code string) bool { return strings.Contains(text, "```\n"+code+"\n```") }

// hasFormula reports whether text has tex between dollars, white space aside.
func hasFormula(text, tex string) bool { return strings.Contains(text, "$"+withoutSpace(tex)+"$") }

func withoutSpace(s string) string { return strings.Join(strings.Fields(s), "") }

var (
	fencedCode   = regexp.MustCompile("(?ms)^```[^\n]*\n(.*?)\n```$")
	dollarTeX    = regexp.MustCompile(`(?s)\$\$(.+?)\$\$|\$([^\s$\d][^$]*?)\$`)
	backslashTeX = regexp.MustCompile(`(?s)\\\((.+?)\\\)|\\\[(.+?)\\\]|\$\$(.+?)\$\$`)
	// spelling is what two converters of MathML may write differently.
	spelling = regexp.MustCompile(`\\(left|right|mathrm|text|mathbf|mathit|displaystyle|q?quad)\b|\\,|\\(begin|end)\{\w+\}|[{}&\s]`)
)

// The labels of these pages are another tool's Markdown.
func TestMarkupComesOutWhole(t *testing.T) {
	code, formulas := tally{name: "blocks of code"}, tally{name: "formulas"}
	for _, page := range labelled.Load(t, "more/markup") {
		text, err := Default().Text(page.Body, page.ContentType, page.URL)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range fencedCode.FindAllStringSubmatch(page.Label, -1) {
			code.add(t, page.URL, block[1], hasCode(text, strings.Trim(block[1], "\n")))
		}
		if !strings.Contains(page.URL, "math") && !strings.Contains(page.URL, "equation") {
			continue
		}
		respelled := spelling.ReplaceAllString(text, "")
		for _, match := range dollarTeX.FindAllStringSubmatch(fencedCode.ReplaceAllString(page.Label, ""), -1) {
			tex := match[1] + match[2]
			formulas.add(t, page.URL, tex, hasFormula(respelled, spelling.ReplaceAllString(tex, "")))
		}
	}
	code.check(t)
	formulas.check(t)
}

// The answers come from the tree that x/net/html builds. $REFINEDWEB_CRAWL is a
// folder of WARC files of manuals.
func TestManualsComeOutWhole(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("REFINEDWEB_CRAWL"), "*.warc.gz"))
	if len(files) == 0 || testing.Short() {
		t.Skip("REFINEDWEB_CRAWL is not set, or the test is to be short")
	}
	code, formulas := tally{name: "blocks of code"}, tally{name: "formulas"}
	for _, file := range files {
		tallyManual(t, file, &code, &formulas)
	}
	code.check(t)
	formulas.check(t)
}

// tallyManual counts the code and formulas in the first pages of a file.
func tallyManual(t *testing.T, file string, code, formulas *tally) {
	const mostPages = 250
	pages := 0
	for doc, err := range refinedweb.New().All(t.Context(), corpus.Read(file)) {
		if err != nil {
			t.Fatal(err)
		}
		text, _ := Default().Text(doc.Page.Body, doc.Page.ContentType, doc.URL) // a refused page loses all
		root, err := html.Parse(bytes.NewReader(doc.Page.Body))
		if err != nil {
			t.Fatal(err)
		}
		var found technical
		found.walk(root)
		for _, block := range found.code {
			code.add(t, doc.URL, block, hasCode(text, block))
		}
		text = withoutSpace(text)
		for _, tex := range found.formulas {
			formulas.add(t, doc.URL, tex, hasFormula(text, tex))
		}
		pages++
		if pages == mostPages {
			break
		}
	}
	t.Logf("up to %s: code %d of %d, formulas %d of %d", filepath.Base(file), code.whole, code.all, formulas.whole, formulas.all)
}

// technical is the code and formulas of a page, as Sphinx, Doxygen, DocBook,
// Javadoc, Haddock and Texinfo write them.
type technical struct{ code, formulas []string }

func (f *technical) walk(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		for _, match := range backslashTeX.FindAllStringSubmatch(n.Data, -1) {
			f.formulas = append(f.formulas, match[1]+match[2]+match[3])
		}
	case slices.Contains([]string{"script", "style", "code", "tt", "title", "nav"}, n.Data), hasClass(n, "linenos"):
	case n.Data == "pre":
		f.addCode(textOf(n))
	case n.Data == "div" && hasClass(n, "fragment") && n.FirstChild != nil && hasClass(n.FirstChild, "line"):
		var code strings.Builder
		for line := range n.ChildNodes() {
			if hasClass(line, "line") {
				code.WriteString(strings.TrimRight(textOf(line), " \u00a0") + "\n")
			}
		}
		f.addCode(code.String())
	case n.Data == "annotation":
		f.formulas = append(f.formulas, textOf(n))
	case n.Data == "img" && (hasClass(n, "formulaInl") || hasClass(n, "formulaDsp") || hasClass(n, "math")):
		tex := strings.TrimSpace(attribute(n, "alt"))
		f.formulas = append(f.formulas, strings.Trim(strings.TrimSuffix(strings.TrimPrefix(tex, `\[`), `\]`), "$"))
	default:
		for child := range n.ChildNodes() {
			f.walk(child)
		}
	}
}

func (f *technical) addCode(code string) {
	lines := strings.Split(strings.ReplaceAll(code, "\u00a0", " "), "\n")
	hasInk := func(line string) bool {
		return strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	first := slices.IndexFunc(lines, hasInk)
	if first < 0 {
		return
	}
	for !hasInk(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	f.code = append(f.code, strings.Join(lines[first:], "\n"))
}

func textOf(n *html.Node) string {
	switch {
	case n.Type == html.TextNode:
		return n.Data
	case n.Data == "br":
		return "\n"
	case hasClass(n, "linenos"), hasClass(n, "lineno"):
		return ""
	}
	var text strings.Builder
	for child := range n.ChildNodes() {
		text.WriteString(textOf(child))
	}
	return text.String()
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasClass(n *html.Node, class string) bool {
	return slices.Contains(strings.Fields(attribute(n, "class")), class)
}
