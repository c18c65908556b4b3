// Package render writes the chosen lines of a page as plain text or Markdown.
//
// Both keep the marks that meaning needs: fences around code, dollars around
// formulas, carets for exponents, bullets and numbers, and bars between cells.
// Later stages know code, formulas and rows by those marks alone, through
// package verbatim. So a page's own marks get a backslash where, and only
// where, verbatim would misread them: the text is written, read back, and if
// the two differ, written again with the lines at fault escaped in full.
package render

import (
	"bytes"
	"sort"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/internal/reuse"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// A Renderer writes pages. It keeps its buffers from one to the next.
type Renderer struct {
	page     *outline.Page
	keep     []bool
	markdown bool

	out        []byte
	meant      []verbatim.Span // the code and formulas in out
	written    []writtenLine
	wroteMarks bool   // out has marks that may be misread
	misread    []bool // by line
	items      []item
	afterItem  bool // the latest block was the first line of an item

	// Of the line being written.
	escapeAll  bool
	indent     int
	lineStyles outline.Style
	context    lineContext
	cells      []outline.Cell
	source     styled
	stages     [3]styled // the results of the steps of prepare
}

// A writtenLine is where a line of the page starts in the text.
type writtenLine struct{ line, start int }

// Text returns the lines of page for which keep is set, without their URLs.
func (r *Renderer) Text(page *outline.Page, keep []bool, markdown bool) string {
	r.page = page
	r.keep = keep
	r.markdown = markdown
	r.misread = reuse.Zeroed(r.misread, len(keep))
	text := r.write()
	if r.readsBack(text) {
		return text
	}
	text = r.write()
	if r.readsBack(text) {
		return text
	}
	// Escaping one mark has freed another to pair with a third.
	for i := range r.misread {
		r.misread[i] = true
	}
	return r.write()
}

func (r *Renderer) write() string {
	r.out = r.out[:0]
	r.meant = r.meant[:0]
	r.written = r.written[:0]
	r.wroteMarks = false
	r.afterItem = false
	r.resetItems()
	for i := 0; i < len(r.keep); i++ {
		if !r.keep[i] {
			continue
		}
		switch r.page.Lines[i].Kind {
		case outline.Row:
			i = r.writeTable(i) - 1
		case outline.Code:
			r.beginLine(i)
			r.writeCode(i)
		default:
			r.beginLine(i)
			r.writeParagraph(i)
		}
	}
	return string(r.out)
}

// readsBack reports whether verbatim finds in text just what was meant. If not,
// it marks the lines at fault.
func (r *Renderer) readsBack(text string) bool {
	if !r.wroteMarks {
		return true
	}
	meant := r.meant
	ok := true
	blame := func(span verbatim.Span) {
		ok = false
		first := sort.Search(len(r.written), func(i int) bool { return r.written[i].start > span.Start }) - 1
		for i := max(first, 0); i < len(r.written) && r.written[i].start < span.End; i++ {
			r.misread[r.written[i].line] = true
		}
	}
	for _, found := range verbatim.Find(text) {
		for len(meant) > 0 && meant[0].Start < found.Start {
			blame(meant[0])
			meant = meant[1:]
		}
		switch {
		case len(meant) > 0 && meant[0] == found:
			meant = meant[1:]
		case found.Kind != verbatim.InlineCode, !r.markdown && strings.Contains(text[found.Start:found.End], " | "):
			blame(found)
		}
	}
	for _, span := range meant {
		blame(span)
	}
	return ok
}

func (r *Renderer) beginLine(i int) {
	r.written = append(r.written, writtenLine{i, len(r.out)})
	r.escapeAll = r.misread[i]
	r.lineStyles = r.page.Lines[i].Styles
}

// beginBlock writes what goes before a paragraph, a table or a block of code:
// the end of the last one, and any indentation and marker. In plain text, a
// table or code stands alone, at the start of its lines.
func (r *Renderer) beginBlock(line *outline.Line, standsAlone bool) {
	owner := r.pendingItem(line)
	source := r.page.Items[owner]
	if standsAlone && !r.markdown && source.Marker == '-' {
		owner = 0
	}
	if len(r.out) > 0 {
		r.out = append(r.out, '\n')
		// Under a paragraph, a list can begin only at 1.
		isTight := r.afterItem && owner != 0 && (source.Marker == '-' || source.Number == 1 || r.indentUnder(owner) < r.indent)
		if r.markdown && !isTight {
			r.out = append(r.out, '\n')
		}
	}
	r.afterItem = owner != 0 && !standsAlone
	if owner != 0 {
		r.writeMarker(owner, source)
		if standsAlone && (!r.markdown || source.Marker != '-' && (source.Marker != '1' || source.Number < 0)) {
			r.out = bytes.TrimRight(r.out, " ")
			r.out = append(r.out, '\n')
			owner = 0
		}
	}
	r.indent = 0
	if r.markdown {
		r.indent = r.indentUnder(r.items[line.Item].owner)
	}
	if owner == 0 {
		r.repeat(' ', r.indent)
	}
}

// newline begins another line of the same block.
func (r *Renderer) newline() {
	r.out = append(r.out, '\n')
	r.repeat(' ', r.indent)
}

func (r *Renderer) repeat(c byte, n int) {
	for range n {
		r.out = append(r.out, c)
	}
}

func (r *Renderer) writeCode(i int) {
	code := r.page.Text(i)
	fence := max(len("```"), longestRun(code, '`')+1)
	r.beginBlock(&r.page.Lines[i], true)
	start := bytes.LastIndexByte(r.out, '\n') + 1
	r.repeat('`', fence)
	if r.markdown {
		r.out = append(r.out, r.page.CodeLanguage(i)...)
	}
	for line := range bytes.SplitSeq(code, []byte("\n")) {
		if len(line) == 0 {
			r.out = append(r.out, '\n')
			continue
		}
		r.newline()
		r.out = append(r.out, line...)
	}
	r.newline()
	r.repeat('`', fence)
	r.meant = append(r.meant, verbatim.Span{Start: start, End: len(r.out), Kind: verbatim.Code})
}

func (r *Renderer) writeParagraph(i int) {
	line := &r.page.Lines[i]
	r.source.load(r.page, i)
	text := r.source
	if owner := r.pendingItem(line); owner != 0 {
		text = withoutOwnMarker(r.page.Items[owner], text)
	}
	text = r.prepare(text, false)
	isHeading := r.markdown && line.Heading != 0
	if isHeading {
		replaceNewlines(text.text)
	}
	started, afterBlank := false, false
	for len(text.text) > 0 {
		end := bytes.IndexByte(text.text, '\n')
		if end < 0 {
			end = len(text.text)
		}
		part := text.slice(0, end)
		text = text.from(min(end+1, len(text.text)))
		if len(bytes.TrimSpace(part.text)) == 0 {
			afterBlank = true
			continue
		}
		part = deleteURLs(part)
		start, stop := part.ink(0, len(part.text))
		if start == stop {
			continue
		}
		if started {
			r.breakLine(afterBlank)
		} else {
			r.beginBlock(line, false)
		}
		if isHeading {
			r.repeat('#', int(line.Heading))
			r.out = append(r.out, ' ')
		}
		if line.Kind == outline.Preformatted && !r.markdown && started {
			r.out = append(r.out, part.text[:start]...)
		}
		r.writeInline(part.slice(start, stop), false, isHeading)
		started = true
		afterBlank = false
	}
}

func (r *Renderer) breakLine(withBlank bool) {
	switch {
	case withBlank:
		r.out = append(r.out, '\n')
	case r.markdown:
		r.out = append(r.out, "  "...)
	}
	r.newline()
}

// prepare puts into text the marks that both kinds of markup share.
func (r *Renderer) prepare(text styled, inCell bool) styled {
	for i := range r.stages {
		r.stages[i].reset()
	}
	if mayHoldTeX(text.text) {
		r.findTeX(&r.stages[0], text)
		text = r.stages[0]
		r.lineStyles |= outline.TeX
	}
	if r.lineStyles&scripted != 0 {
		r.writeScripts(&r.stages[1], text, 0)
		text = r.stages[1]
	}
	if r.lineStyles&outline.TeX != 0 {
		r.delimit(&r.stages[2], text, inCell)
		text = r.stages[2]
	}
	return text
}

// writeInline writes text that has no newline, and no white space at either end.
func (r *Renderer) writeInline(text styled, inCell, isHeading bool) {
	line := r.newContext(text, inCell, isHeading)
	if !r.markdown {
		r.writeRuns(line, 0, len(text.text))
		return
	}
	tidyCode(text)
	r.writeEmphasis(line, 0, len(text.text), emphases)
}
