package render

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// writeTable writes the kept rows of one table, from line first on, and returns
// the line after them. Rows with text in one column only are paragraphs.
func (r *Renderer) writeTable(first int) (end int) {
	end, width, isGrid := r.measureTable(first)
	started := false
	for i := first; i < end; i++ {
		if !r.keep[i] {
			continue
		}
		r.beginLine(i)
		if !isGrid {
			r.writeParagraph(i)
			continue
		}
		var row outline.TableRow
		row, r.cells = r.page.Row(i, r.cells[:0])
		isHeader := r.markdown && !started && row.Header
		if started {
			r.newline()
		} else {
			r.beginBlock(&r.page.Lines[i], true)
		}
		if r.markdown && !started && !isHeader {
			// A Markdown table must have a header.
			r.writeRule(width, "  ")
			r.newline()
			r.writeRule(width, " --- ")
			r.newline()
		}
		if isHeader {
			row.Width = width
		}
		r.writeRow(i, row.Width)
		if isHeader {
			r.newline()
			r.writeRule(width, " --- ")
		}
		started = true
	}
	return end
}

func (r *Renderer) measureTable(first int) (end int, width int32, isGrid bool) {
	var firstRow outline.TableRow
	firstRow, r.cells = r.page.Row(first, r.cells[:0])
	column := r.cells[0].Column
	for end = first; end < len(r.keep); end++ {
		if !r.keep[end] {
			continue
		}
		if r.page.Lines[end].Kind != outline.Row {
			break
		}
		var row outline.TableRow
		row, r.cells = r.page.Row(end, r.cells[:0])
		if row.Table != firstRow.Table {
			break
		}
		width = max(width, row.Width)
		isGrid = isGrid || len(r.cells) > 1 || r.cells[0].Column != column
	}
	return end, width, isGrid
}

func (r *Renderer) writeRule(width int32, cell string) {
	r.out = append(r.out, '|')
	for range width {
		r.out = append(r.out, cell...)
		r.out = append(r.out, '|')
	}
}

// writeRow writes line i, whose cells are in r.cells.
func (r *Renderer) writeRow(i int, width int32) {
	r.source.load(r.page, i)
	cells := r.cells
	start := len(r.out)
	for column := range width {
		switch {
		case column == 0 && !r.markdown:
		case len(r.out) == start:
			r.out = append(r.out, "| "...)
		default:
			r.out = append(r.out, " | "...)
		}
		if len(cells) > 0 && cells[0].Column == column {
			r.writeCell(r.source.slice(int(cells[0].Start), int(cells[0].End)))
			cells = cells[1:]
		}
	}
	if r.markdown {
		r.out = append(r.out, " |"...)
	}
	r.out = r.out[:start+len(bytes.TrimRight(r.out[start:], " "))]
	if len(r.out) == start { // its one cell was a URL
		r.out = append(r.out, "| |"...)
	}
}

func (r *Renderer) writeCell(cell styled) {
	cell = r.prepare(cell, true)
	replaceNewlines(cell.text)
	cell = deleteURLs(cell)
	cell = cell.slice(cell.ink(0, len(cell.text)))
	if len(cell.text) > 0 {
		r.writeInline(cell, true, false)
	}
}

func replaceNewlines(text []byte) {
	for i, c := range text {
		if c == '\n' {
			text[i] = ' '
		}
	}
}
