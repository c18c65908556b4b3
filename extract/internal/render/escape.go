package render

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// escapable is every mark that may get a backslash within a line.
const escapable = "\\`$|*_<&~]"

var isEscapable = func() (table [256]bool) {
	for _, c := range []byte(escapable) {
		table[c] = true
	}
	return table
}()

// A lineContext is what escaping has to know of the line that it works in.
type lineContext struct {
	styled
	inCell     bool
	escapeBars bool // all of them, as the line would be a row or a table's rule
	// blockMark is the offset of a mark that would begin a block, or -1.
	blockMark int
}

func (r *Renderer) newContext(line styled, inCell, isHeading bool) *lineContext {
	c := &r.context
	*c = lineContext{styled: line, inCell: inCell, blockMark: -1}
	if bytes.IndexByte(line.text, '|') >= 0 {
		text := bytes.TrimSpace(line.text)
		c.escapeBars = inCell && r.markdown || text[0] == '|' && text[len(text)-1] == '|' || verbatim.IsRule(string(text))
	}
	switch {
	case !r.markdown || inCell:
	case isHeading:
		if closing := len(bytes.TrimRight(line.text, "#")); closing < len(line.text) && line.before(closing) == ' ' {
			c.blockMark = closing
		}
	default:
		c.blockMark = blockMark(line.text)
	}
	return c
}

// blockMark returns the offset of what makes a line of Markdown a heading,
// quotation, list item or rule, or -1.
func blockMark(text []byte) int {
	endsWord := func(i int) bool { return i == len(text) || text[i] == ' ' || text[i] == '\t' }
	switch c := text[0]; {
	case c == '>', c == '#' && endsWord(len(text)-len(bytes.TrimLeft(text, "#"))), (c == '-' || c == '+') && endsWord(1):
		return 0
	case c == '-', c == '=', c == ':':
		if len(bytes.Trim(text, "-=: \t")) == 0 {
			return 0
		}
	case ascii.IsDigit(c):
		end := len(text) - len(bytes.TrimLeft(text, "0123456789"))
		if end < len(text) && (text[end] == '.' || text[end] == ')') && endsWord(end+1) {
			return end
		}
	}
	return -1
}

// writePlain writes line[from:to], which is neither code nor a formula.
func (r *Renderer) writePlain(line *lineContext, from, to int) {
	if !r.markdown && !hasTextMarks(line.text[from:to]) {
		r.out = append(r.out, line.text[from:to]...)
		return
	}
	done := from
	for i, c := range line.text[from:to] {
		i += from
		if !isEscapable[c] && i != line.blockMark {
			continue
		}
		r.out = append(r.out, line.text[done:i]...)
		done = i
		if i == line.blockMark || r.needsEscape(line, i, to) {
			r.out = append(r.out, '\\')
		}
	}
	r.out = append(r.out, line.text[done:to]...)
}

// hasTextMarks reports whether text has any of the marks that plain text escapes.
func hasTextMarks(text []byte) bool {
	for _, mark := range []byte("\\`$|~") {
		if bytes.IndexByte(text, mark) >= 0 {
			return true
		}
	}
	return false
}

// needsEscape reports whether the page's own mark at line[i] would be taken for one of ours.
// One of ours may come at end.
func (r *Renderer) needsEscape(line *lineContext, i, end int) bool {
	next := line.at(i + 1)
	switch line.text[i] {
	case '|':
		return line.escapeBars || line.at(i-1) <= ' ' && next <= ' '
	case '$':
		r.wroteMarks = true
		return r.escapeAll
	case '`':
		r.wroteMarks = true
		return r.markdown || r.escapeAll || opensFence(line.text, i)
	case '~':
		r.wroteMarks = r.wroteMarks || next == '~'
		return r.markdown && (next > ' ' || line.at(i-1) > ' ') || r.escapeAll && next == '~'
	case '\\':
		r.wroteMarks = true
		if r.markdown {
			isInert := ascii.IsAlphanumeric(next) && i+1 < end
			return !isInert || r.escapeAll && next == 'b'
		}
		return r.escapeAll && bytes.IndexByte([]byte("\\`$([b"), next) >= 0
	}
	return r.markdown && r.isMarkdownMark(line, i)
}

// opensFence reports whether text[i] is one of three backticks that start a line.
func opensFence(text []byte, i int) bool {
	return i < len("```") && bytes.HasPrefix(text, []byte("```"))
}

func (r *Renderer) isMarkdownMark(line *lineContext, i int) bool {
	const longestReference = len("&CounterClockwiseContourIntegral;")
	next := line.at(i + 1)
	switch line.text[i] {
	case '_':
		return !isWordRune(lastRune(r.out)) // after a letter it cannot open emphasis
	case '<':
		return next > ' '
	case '&':
		name, _, closed := bytes.Cut(line.text[i:min(i+longestReference, len(line.text))], []byte(";"))
		return closed && bytes.IndexByte(name, ' ') < 0
	case ']':
		return next == '(' || next == ':'
	}
	return true
}

// writeRuns writes line[from:to], whose emphasis has been written.
func (r *Renderer) writeRuns(line *lineContext, from, to int) {
	kinds := outline.TeX
	if r.markdown {
		kinds |= outline.Monospace
	}
	if r.lineStyles&kinds == 0 {
		r.writePlain(line, from, to)
		return
	}
	for i := from; i < to; {
		end := line.slice(0, to).runEnd(i, kinds)
		switch style := line.styles[i] & kinds; {
		case style&outline.TeX != 0:
			start := len(r.out)
			r.out = append(r.out, line.text[i:end]...)
			r.meant = append(r.meant, verbatim.Span{Start: start, End: len(r.out), Kind: verbatim.Formula})
		case style != 0:
			r.writeInlineCode(line.text[i:end], line.inCell)
		default:
			r.writePlain(line, i, end)
		}
		i = end
	}
}
