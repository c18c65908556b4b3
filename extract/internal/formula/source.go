package formula

import (
	"bytes"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/fragment"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// IsRenderedClass reports whether a class is that of a formula which a
// renderer has drawn, often in several forms side by side.
func IsRenderedClass(class []byte) bool {
	switch string(class) {
	case "katex", "katex-display", "mwe-math-element", "mjx-chtml":
		return true
	}
	return isMathJax2Class(class)
}

func isMathJax2Class(class []byte) bool {
	switch string(class) {
	case "MathJax", "MathJax_Preview", "MathJax_Display", "MathJax_SVG", "MathJax_SVG_Display", "MathJax_CHTML",
		"MathJax_MathML", "MathJax_PHTML", "MJXc-display":
		return true
	}
	return false
}

// IsMathJax2 reports whether a class attribute is that of MathJax 2's output.
// The script that it was made from follows it, unless the page was cleaned.
func IsMathJax2(classes []byte) bool {
	for class := range lex.Tokens(classes) {
		if isMathJax2Class(class) {
			return true
		}
	}
	return false
}

// IsSourceClass reports whether a class is one that marks a formula's TeX for
// a renderer to find.
func IsSourceClass(class []byte) bool {
	switch string(class) {
	case "math", "maths", "tex", "latex", "mathjax", "arithmatex", "formula", "equation", "ztext-math", "ql-formula",
		"math-container", "math-inline", "math-block", "math-display", "inline-math", "display-math", "math-tex", "mathjax-tex",
		"js-inline-math", "js-display-math", "katex-eq", "wp-katex-eq", "hurmet-tex", "tex-math", "latex-math":
		return true
	}
	return false
}

// FromAttributes returns the TeX that an element carries in an attribute.
func FromAttributes(attrs []byte) Formula {
	classes, _ := lex.Lookup(attrs, "class")
	isMarked := false
	for class := range lex.Tokens(classes) {
		isMarked = isMarked || IsSourceClass(class) || IsRenderedClass(class)
	}
	for rest := attrs; len(rest) > 0; {
		var name, value []byte
		name, value, rest = lex.Attribute(rest)
		switch string(value) {
		case "", "true", "false", "inline", "block", "display":
			continue
		}
		switch string(name) {
		case "data-entry", "data-formula", "data-expr", "data-value", "data-original":
			if !isMarked {
				continue
			}
		default:
			if !IsSourceAttribute(name) {
				continue
			}
		}
		return New(string(lex.AppendUnescaped(nil, value)), IsDisplay(attrs))
	}
	return Formula{}
}

// IsSourceAttribute reports whether an attribute holds TeX on any element.
func IsSourceAttribute(name []byte) bool {
	switch string(name) {
	case "data-math", "data-tex", "data-latex", "data-equation-content":
		return true
	}
	return false
}

// IsDisplay reports whether an element's attributes set its formula apart.
func IsDisplay(attrs []byte) bool {
	for len(attrs) > 0 {
		var name, value []byte
		name, value, attrs = lex.Attribute(attrs)
		switch string(name) {
		case "display", "mode", "data-display", "data-katex-display":
			if string(value) == "block" || string(value) == "true" || string(value) == "display" {
				return true
			}
		case "class":
			for _, part := range []string{"display", "Display", "math-block", "formulaDsp"} {
				if bytes.Contains(value, []byte(part)) {
					return true
				}
			}
		}
	}
	return false
}

// FromTree returns the formula of a <math> element, or of an element that a
// renderer has filled.
func FromTree(tree fragment.Tree) Formula {
	math := tree.FindTag(lex.Math)
	f := New(treeTeX(tree, math), false)
	f.Display = IsDisplay(tree[0].Data) || math != nil && IsDisplay(math[0].Data) || tree.FindClass("katex-display") != nil
	return f
}

// treeTeX tries the sources of a formula, from the most faithful to the least.
func treeTeX(tree, math fragment.Tree) string {
	if f := FromAttributes(tree[0].Data); f.TeX != "" {
		return f.TeX
	}
	if math != nil {
		return mathTeX(math)
	}
	if mathML := lex.Value(tree[0].Data, "data-mathml"); mathML != "" {
		return fromMathML([]byte(mathML)).TeX
	}
	if img := tree.FindTag(lex.Img); img != nil {
		image := ReadImage(img[0].Data)
		return image.Formula(true).TeX
	}
	if drawn := tree.FindClass("katex-html"); drawn != nil {
		return readKaTeX(drawn, 0).tex()
	}
	if tex := readMathJax(tree).tex(); tex != "" {
		return tex
	}
	if tree.Find(func(n *fragment.Node) bool { return n != &tree[0] }) == nil {
		return tree.Text() // not rendered yet
	}
	return ""
}

func mathTeX(math fragment.Tree) string {
	annotation := math.Find(func(n *fragment.Node) bool {
		if string(localName(n)) != "annotation" {
			return false
		}
		encoding := strings.ToLower(lex.Value(n.Data, "encoding"))
		return strings.HasSuffix(encoding, "tex")
	})
	if tex := strings.TrimSpace(annotation.Text()); tex != "" {
		return withoutWikiStyle(tex)
	}
	// Publishers also use alttext for the formula as it is spoken.
	if tex := lex.Value(math[0].Data, "alttext"); HasTeXSigns(tex) {
		return withoutWikiStyle(tex)
	}
	return readMathML(math, 0).tex()
}

// withoutWikiStyle removes the group that MediaWiki puts around every formula.
func withoutWikiStyle(tex string) string {
	for _, opener := range []string{`{\displaystyle `, `{\textstyle `} {
		rest, opened := strings.CutPrefix(tex, opener)
		inner, closed := strings.CutSuffix(rest, "}")
		if opened && closed && !holdsOutsideBraces(inner, "}") {
			return inner
		}
	}
	return tex
}

func fromMathML(source []byte) Formula {
	const mostNodes = 100_000
	lexer := lex.New(source)
	lexer.XML = true
	ahead := lexer
	if ahead.Next() != lex.Start || ahead.Tag != lex.Math {
		return Formula{}
	}
	tree, _ := new(fragment.Reader).Read(&lexer, fragment.Bounds{Open: new([256]int32), Nodes: mostNodes, Depth: deepest})
	return New(mathTeX(tree), IsDisplay(tree[0].Data))
}

// FromScript returns the formula of a script whose type is "math/...".
func FromScript(scriptType, body []byte) Formula {
	body = bytes.TrimSpace(body)
	if inner, ok := bytes.CutPrefix(bytes.TrimLeft(body, "% "), []byte("<![CDATA[")); ok {
		body = bytes.TrimRight(bytes.TrimSuffix(inner, []byte("]]>")), "% \n")
	}
	if bytes.HasPrefix(scriptType, []byte("math/mml")) {
		return fromMathML(body)
	}
	return New(string(body), bytes.Contains(scriptType, []byte("display")))
}
