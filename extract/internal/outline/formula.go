package outline

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/formula"
	"github.com/refinedweb-go/refinedweb/extract/internal/fragment"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

func cannotBeInFormula(tag lex.Tag) bool {
	return tag.Is(lex.Block) && tag != lex.Div
}

func cannotBeInMathML(tag lex.Tag) bool { return tag.Is(lex.Block) }

func (p *Parser) readCarrier(at int32) bool {
	f := formula.FromAttributes(p.stack[at].attrs)
	if f.TeX == "" || p.stack[at].offset < p.triedFormula {
		return false
	}
	tree, after, whole := p.readTree(at, cannotBeInFormula)
	if !whole {
		p.triedFormula = int32(after.Position())
		return false
	}
	math := tree.FindTag(lex.Math)
	f.Display = f.Display || tree.FindClass("katex-display") != nil || math != nil && formula.IsDisplay(math[0].Data)
	p.replace(at, after, func() { p.writeFormula(f, at) })
	return true
}

func (p *Parser) readRendered(at int32) bool {
	o := &p.stack[at]
	isCertain := o.tag == lex.Math || o.tag == lex.MathJax
	if !isCertain && o.offset < p.triedFormula {
		return false
	}
	stop := cannotBeInFormula
	if o.tag == lex.Math {
		stop = cannotBeInMathML
	}
	tree, after, whole := p.readTree(at, stop)
	var f formula.Formula
	if !isSuperseded(tree, after) {
		f = formula.FromTree(tree)
		if !isCertain && (!whole || f.TeX == "") {
			p.triedFormula = int32(after.Position())
			return false
		}
	}
	p.replace(at, after, func() { p.writeFormula(f, at) })
	return true
}

// isSuperseded reports whether tree is one of the forms that MathJax 2 leaves
// of a formula, and a better one comes next: first a preview, then the drawing,
// and last the script with its TeX.
func isSuperseded(tree fragment.Tree, ahead lex.Lexer) bool {
	if !formula.IsMathJax2(tree[0].Class()) {
		return false
	}
	kind := ahead.Next()
	if kind == lex.Text && len(bytes.TrimSpace(ahead.Data)) == 0 {
		kind = ahead.Next()
	}
	if kind != lex.Start {
		return false
	}
	if ahead.Tag == lex.Script {
		scriptType, _ := lex.Lookup(ahead.Data, "type")
		return bytes.HasPrefix(scriptType, []byte("math/"))
	}
	class, _ := lex.Lookup(ahead.Data, "class")
	return lex.HasToken(tree[0].Class(), "mathjax_preview") && formula.IsMathJax2(class)
}

// readSource reads an element that is marked as a formula and holds only text.
func (p *Parser) readSource(at int32) bool {
	o := &p.stack[at]
	after := p.reread(at)
	after.Next()
	if after.Next() != lex.Text {
		return false
	}
	source := strings.TrimSpace(string(lex.AppendUnescaped(nil, after.Data)))
	if after.Next() != lex.End || after.Tag != o.tag {
		return false
	}
	isDisplay := formula.IsDisplay(o.attrs)
	if _, _, delimited := formula.Undelimited(source); !delimited {
		class, _ := lex.Lookup(o.attrs, "class")
		isCertain := bytes.Contains(class, []byte("inline")) || isDisplay
		if formula.HasDelimiter(source) || !isCertain && !formula.HasTeXSigns(source) {
			return false
		}
		isDisplay = isDisplay || o.tag.Is(lex.Block)
	}
	p.replace(at, after, func() { p.writeFormula(formula.New(source, isDisplay), at) })
	return true
}

// readImage writes the formula or the sign that an image stands for, if it does.
func (p *Parser) readImage(attrs []byte) {
	image := formula.ReadImage(attrs)
	parent := p.current()
	isMarked := false
	if attrs := p.wrapperAttrs(int32(len(p.stack) - 1)); len(attrs) > 0 {
		class, _ := lex.Lookup(attrs, "class")
		isMarked = p.describeClasses(class).role&sourceRole != 0
	}
	// Sphinx puts a displayed formula in a paragraph inside the marked element.
	isDisplay := parent.tag == lex.P && bytes.HasPrefix(p.stack[len(p.stack)-2].attrs, []byte(` class="math"`))
	f := image.Formula(isMarked || isDisplay)
	f.Display = f.Display || isDisplay
	if f.TeX == "" && p.isSign(image.Alt) {
		p.write(image.Alt, 0, true)
	}
	if f.TeX == "" || p.build() {
		return
	}
	// An image often follows the MathML of the same formula.
	if p.lastFormula.end != len(p.page.text) || p.lastFormula.isImage || p.lastFormula.tex != f.TeX {
		p.writeFormula(f, int32(len(p.stack)))
		p.lastFormula.isImage = true
	}
}

// isSign reports whether the text of an image is part of the page's own: an
// emoji in a line, or the answer in a cell of a table.
func (p *Parser) isSign(alt []byte) bool {
	const longest = 28
	if len(alt) == 0 || len(alt) > longest {
		return false
	}
	inRow := len(p.tables) > 0 && p.table().column > 1
	if alt[0] >= utf8.RuneSelf {
		first, _ := utf8.DecodeRune(alt)
		return (p.line.Size > 0 || inRow) && unicode.IsSymbol(first) && !bytes.ContainsFunc(alt, unicode.IsLetter)
	}
	if !inRow || p.line.Size > 0 {
		return false
	}
	switch strings.ToLower(string(alt)) {
	case "yes", "no", "true", "false", "included", "not included", "supported", "not supported", "check", "tick", "cross":
		return endsLine(p.lexer)
	}
	return false
}

// readScript takes what a script says about the text: a formula, that formulas
// will be rendered, or linked data.
func (p *Parser) readScript(attrs, body []byte) {
	scriptType, _ := lex.Lookup(attrs, "type")
	switch {
	case bytes.HasPrefix(scriptType, []byte("math/")):
		if !p.current().mute && !p.build() {
			p.writeFormula(formula.FromScript(scriptType, body), int32(len(p.stack)))
		}
	case lex.Equal(scriptType, "application/ld+json"):
		p.page.LinkedData = append(p.page.LinkedData, body)
	case !p.page.LoadsMath:
		p.page.LoadsMath = namesRenderer(attrs)
	}
}

// namesRenderer looks for MathJax and KaTeX, by their last letter, which is rare.
func namesRenderer(attrs []byte) bool {
	for {
		before, after, found := bytes.Cut(attrs, []byte("x"))
		if !found {
			return false
		}
		if lex.Equal(before[max(0, len(before)-len("mathja")):], "mathja") || bytes.HasSuffix(before, []byte("kate")) {
			return true
		}
		attrs = after
	}
}

// A writtenFormula is the latest formula in the text.
type writtenFormula struct {
	tex     string
	end     int
	isImage bool
}

// writeFormula adds the formula that stack[at] is, or that stands on top of the stack.
func (p *Parser) writeFormula(f formula.Formula, at int32) {
	// MathML is often hidden beside a picture of it, for screen readers.
	isHidden := at >= 2 && p.stack[at-2].hidden
	if f.TeX == "" || isHidden || p.current().style&struck != 0 {
		return
	}
	if f.Display || p.lastFormula.end == len(p.page.text) {
		p.addSpace(0)
	}
	around := p.current().style & (Strong | Emphasis)
	style := around | InlineTeX
	if f.Display {
		style = DisplayTeX
	}
	p.writeGap(around)
	start := len(p.page.text)
	p.page.text = append(p.page.text, f.TeX...)
	p.addSpan(start, len(p.page.text), style)
	p.count(measure(p.page.text[start:]))
	p.line.HasFormula = true
	p.formulaBytes += len(f.TeX)
	p.lastFormula = writtenFormula{tex: f.TeX, end: len(p.page.text)}
	if f.Display {
		p.addSpace(0)
	}
}

// isFormulaAlone reports whether the line being written, whose text is given,
// has no words besides a formula.
func (p *Parser) isFormulaAlone(text []byte) bool {
	const longestRest = len(", (12.34)")
	if p.line.HasFormula {
		rest := len(text) - p.formulaBytes
		return rest <= 1 || rest <= longestRest && p.line.Styles&DisplayTeX != 0
	}
	if text[0] != '$' && text[0] != '\\' {
		return false
	}
	_, display, ok := formula.Undelimited(string(text))
	return ok && display
}
