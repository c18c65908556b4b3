package formula

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/fragment"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// An expr is an element of presentation MathML, with its arguments in
// MathML's order. The nil expr is empty.
type expr struct {
	name  string
	attrs []byte
	text  string // of a token: mi, mn, mo, ms or mtext
	args  []*expr
}

// deepest bounds the nesting of an expr, and so the copying that writing it
// takes. What lies deeper is read as plain text.
const deepest = 100

func (e *expr) arg(i int) *expr {
	if e == nil || i < 0 || i >= len(e.args) {
		return nil
	}
	return e.args[i]
}

func isToken(name string) bool {
	return name == "mi" || name == "mn" || name == "mo" || name == "ms" || name == "mtext"
}

func localName(n *fragment.Node) []byte { return n.Name[bytes.IndexByte(n.Name, ':')+1:] }

func readMathML(tree fragment.Tree, depth int) *expr {
	if tree[0].IsText() || depth > deepest {
		return &expr{name: "mo", text: strings.TrimSpace(tree.Text())}
	}
	e := &expr{name: strings.ToLower(string(localName(&tree[0]))), attrs: tree[0].Data}
	if isToken(e.name) {
		e.text = tree.Text()
		return e
	}
	for child := range tree.Children() {
		if !child[0].IsText() || len(bytes.TrimSpace(child[0].Data)) > 0 {
			e.args = append(e.args, readMathML(child, depth+1))
		}
	}
	return e
}

// readMathJax reads what MathJax draws, as HTML or as SVG. Both keep the name of
// each MathML element, among boxes that only place things.
func readMathJax(tree fragment.Tree) *expr {
	return &expr{name: "mrow", args: appendDrawn(nil, tree, 0)}
}

// appendDrawn appends the outermost MathML elements that are drawn inside tree.
func appendDrawn(args []*expr, tree fragment.Tree, depth int) []*expr {
	for i := 1; i < len(tree); {
		name, isSVG := drawnName(&tree[i])
		if name == "" {
			i++
			continue
		}
		child := tree.At(i)
		i += len(child)
		e := &expr{name: name, attrs: child[0].Data}
		if isToken(name) {
			e.text = drawnText(child)
		} else if depth < deepest {
			e.args = appendDrawn(nil, child, depth+1)
			e.reorder(child, isSVG)
		}
		args = append(args, e)
	}
	return args
}

// drawnName returns the MathML element that n draws, or "".
func drawnName(n *fragment.Node) (name string, isSVG bool) {
	if n.IsText() {
		return "", false
	}
	drawn, isSVG := lex.Lookup(n.Data, "data-mml-node")
	if !isSVG {
		drawn = n.Name
		if n.Tag == lex.Span {
			drawn, _, _ = bytes.Cut(n.Class(), []byte(" "))
		}
		drawn = bytes.TrimPrefix(drawn, []byte("mjx-"))
	}
	switch name = strings.ToLower(string(drawn)); name {
	case "texatom", "inferredmrow":
		return "mrow", isSVG
	case "mi", "mn", "mo", "ms", "mtext", "mspace", "mrow", "mstyle", "mpadded", "mphantom", "menclose", "mfrac", "msqrt", "mroot",
		"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mlabeledtr", "mtd":
		return name, isSVG
	}
	return "", false
}

// drawnText returns a token's characters, which may be drawn by their codes alone.
func drawnText(token fragment.Tree) string {
	if text := token.Text(); strings.TrimSpace(text) != "" {
		return text
	}
	var text []rune
	for i := range token {
		if token[i].IsText() {
			continue
		}
		code, isSVG := lex.Lookup(token[i].Data, "data-c")
		if !isSVG {
			class, _, _ := bytes.Cut(token[i].Class(), []byte(" "))
			code, _ = bytes.CutPrefix(class, []byte("mjx-c"))
		}
		if r, err := strconv.ParseUint(string(code), 16, 21); err == nil {
			text = append(text, rune(r))
		}
	}
	return string(text)
}

// reorder puts arguments that were read in the order of drawing into MathML's.
func (e *expr) reorder(tree fragment.Tree, isSVG bool) {
	has := func(name string) bool {
		return tree.Find(func(n *fragment.Node) bool { return string(n.Name) == name }) != nil
	}
	switch e.name {
	case "msqrt", "mroot":
		e.args = slices.DeleteFunc(e.args, func(arg *expr) bool { return arg.name == "mo" && strings.TrimSpace(arg.text) == "√" })
		if e.name == "mroot" && !isSVG {
			slices.Reverse(e.args)
		}
	case "munderover":
		// As HTML, the base and what is under it are drawn as an munder.
		if inner := e.arg(1); len(e.args) == 2 && inner.name == "munder" {
			e.args = []*expr{inner.arg(0), inner.arg(1), e.args[0]}
		} else if !isSVG || e.arg(1).height() > e.arg(2).height() {
			e.args = []*expr{e.arg(0), e.arg(2), e.arg(1)}
		}
	case "msubsup":
		e.args = []*expr{e.arg(0), e.arg(2), e.arg(1)}
	case "mfrac":
		if !hasFractionLine(tree, isSVG) {
			e.attrs = []byte("linethickness=0")
		}
	case "mover":
		if !isSVG && has("mjx-over") {
			slices.Reverse(e.args)
		}
	}
}

// height returns how far up an element of SVG is moved.
func (e *expr) height() float64 {
	if e == nil {
		return 0
	}
	_, move, _ := strings.Cut(lex.Value(e.attrs, "transform"), "translate(")
	move, _, _ = strings.Cut(move, ")")
	_, y, _ := strings.Cut(strings.ReplaceAll(move, ",", " "), " ")
	height, _ := strconv.ParseFloat(strings.TrimSpace(y), 64) // without one, it is not moved
	return height
}

// hasFractionLine tells a fraction from a binomial coefficient.
func hasFractionLine(fraction fragment.Tree, isSVG bool) bool {
	for child := range fraction.Children() {
		if _, atop := lex.Lookup(child[0].Data, "atop"); atop && !child[0].IsText() {
			return false
		}
		if string(child[0].Name) == "rect" {
			return true
		}
	}
	return !isSVG
}
