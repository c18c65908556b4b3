package render

import (
	"bytes"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/formula"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// findTeX adds text to dst, with the TeX that waits in it for a renderer made
// into formulas like any other.
func (r *Renderer) findTeX(dst *styled, text styled) {
	const notProse = outline.TeX | outline.Monospace
	for i := 0; i < len(text.text); {
		end := text.runEnd(i, notProse)
		part := text.slice(i, end)
		i = end
		if part.styles[0]&notProse != 0 {
			dst.add(part)
			continue
		}
		source, done := string(part.text), 0
		for _, span := range verbatim.Find(source) {
			if span.Kind != verbatim.Formula {
				continue
			}
			f := formula.New(source[span.Start:span.End], false)
			if f.TeX == "" || !r.page.LoadsMath && !isSurelyTeX(f.TeX, source[span.Start:span.End]) {
				continue
			}
			dst.add(part.slice(done, span.Start))
			done = span.End
			addFormula(dst, f, part.styles[span.Start])
			if done == len(part.text) && end < len(text.text) && text.styles[end]&outline.TeX != 0 {
				dst.addString(" ", 0)
			}
		}
		dst.add(part.from(done))
	}
}

// isSurelyTeX judges a formula on a page that may have no renderer for it.
func isSurelyTeX(tex, source string) bool {
	if formula.HasTeXSigns(tex) {
		return true
	}
	isVariable := len(tex) == 1 && ascii.IsLetter(tex[0])
	return isVariable || strings.ContainsAny(tex, "=_") && (source[0] != '$' || !strings.ContainsAny(tex, `"'/;`))
}

func addFormula(dst *styled, f formula.Formula, around outline.Style) {
	style := around&(outline.Strong|outline.Emphasis) | outline.InlineTeX
	if f.Display || strings.HasPrefix(f.TeX, `\begin{`) && len(dst.text) == 0 {
		style = outline.DisplayTeX
	}
	if n := len(dst.text); n > 0 && dst.styles[n-1]&outline.TeX != 0 {
		dst.addString(" ", 0)
	}
	dst.addString(f.TeX, style)
}

// delimit adds text to dst with dollars around its formulas, so that package
// verbatim finds each of them. Where a neighbour would make one look like a
// price or a variable, a space goes between them.
func (r *Renderer) delimit(dst *styled, text styled, inCell bool) {
	for i := 0; i < len(text.text); {
		end := text.runEnd(i, outline.TeX)
		part := text.slice(i, end)
		i = end
		style := part.styles[0] &^ outline.Monospace
		if style&outline.TeX == 0 {
			dst.add(part)
			continue
		}
		tex := string(part.text)
		if inCell && r.markdown {
			tex = barEscaper.Replace(tex)
		}
		dollars := "$"
		if style&outline.DisplayTeX != 0 {
			dollars = "$$"
		}
		delimited := readable(tex, dollars)
		before, after := dst.at(len(dst.text)-1), text.at(end)
		// A mark that follows may yet get a backslash.
		spaceAfter := after == '$' || !isFormula(0, delimited, after) || isEscapable[after] && !isFormula(0, delimited, '\\')
		if spaceAfter {
			after = 0
		}
		if before == '$' || before == '\\' || !isFormula(before, delimited, after) {
			dst.addString(" ", style&^outline.TeX)
		}
		dst.addString(delimited, style)
		if spaceAfter {
			dst.addString(" ", style&^outline.TeX)
		}
	}
}

// barEscaper keeps a formula from ending its cell in a Markdown table.
var barEscaper = strings.NewReplacer(`\\`, `\\`, `\|`, `\Vert{}`, "|", `\vert{}`)

// readable returns tex between dollars, in the first form that reads as a formula.
func readable(tex, dollars string) string {
	delimited := dollars + tex + dollars
	if isFormula(0, delimited, 0) {
		return delimited
	}
	tex = dollarEscaper.Replace(tex)
	delimited = dollars + tex + dollars
	if isFormula(0, delimited, 0) {
		return delimited
	}
	delimited = dollars + "{" + tex + "}" + dollars
	if isFormula(0, delimited, 0) {
		return delimited
	}
	return dollars + `\relax ` + tex + dollars
}

var dollarEscaper = strings.NewReplacer(`\\`, `\\`, `\$`, `\$`, "$", `\$`)

// isFormula reports whether delimited reads as one formula between two bytes,
// each of which is 0 for a space.
func isFormula(before byte, delimited string, after byte) bool {
	printable := func(c byte) string {
		if c <= ' ' || c >= 0x7f || c == '`' {
			return " "
		}
		return string(rune(c))
	}
	spans := verbatim.Find(printable(before) + delimited + printable(after))
	return len(spans) == 1 && spans[0] == verbatim.Span{Start: 1, End: 1 + len(delimited), Kind: verbatim.Formula}
}

func mayHoldTeX(text []byte) bool {
	return bytes.IndexByte(text, '$') >= 0 || bytes.IndexByte(text, '\\') >= 0
}
