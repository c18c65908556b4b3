package outline

import (
	"bytes"
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/code"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A TableRow is what a line of kind Row has besides its text.
type TableRow struct {
	Table  int32 // the same for the rows of one table
	Header bool
	Width  int32 // in columns, up to the end of its last cell

	firstCell, endCell int32
}

// A Cell is a cell that has text. One that spans several places has the first.
type Cell struct {
	Column     int32
	Start, End int32 // in the text of its line
}

// tableColumns are the first column of a table that has text, and the one after the last.
type tableColumns struct{ first, end int32 }

// Row returns the row that line i is, and its cells. Columns at either side of
// the table that are empty throughout, as margins are, do not count.
func (p *Page) Row(i int, cells []Cell) (TableRow, []Cell) {
	row := p.rows[p.Lines[i].detail]
	columns := p.tables[row.Table]
	row.Width = min(row.Width, columns.end) - columns.first
	for _, cell := range p.cells[row.firstCell:row.endCell] {
		cell.Column -= columns.first
		cells = append(cells, cell)
	}
	return row, cells
}

// widestSpan is the column up to which spans count. It bounds the empty cells
// that a few bytes of a page can ask for.
const widestSpan = 64

// An openTable is a table whose end has not come.
type openTable struct {
	index      int32 // in Page.tables
	alignsText bool  // it is one line of text, as a declaration in Doxygen is
	inHead     bool
	hasHeader  bool
	hasGutter  bool
	hasRows    bool  // some line is a row of it
	rows       int32 // begun so far
	// below has, for each column, the first row that no cell above reaches into.
	below [widestSpan]int32

	// Of the current row.
	column    int32 // where the next cell goes, unless that place is taken
	firstCell int   // in Parser.cells
	isLayout  bool  // it lays out the page, and does not hold data
	hasData   bool  // a <td> has text
}

// An openCell is a cell of a row whose end has not come.
type openCell struct {
	column           int32
	firstLine, lines int32
}

func (p *Parser) table() *openTable { return &p.tables[len(p.tables)-1] }

func (p *Parser) startTable(attrs []byte) {
	class, _ := lex.Lookup(attrs, "class")
	p.tables = append(p.tables, openTable{
		index:      int32(len(p.page.tables)),
		firstCell:  len(p.cells),
		alignsText: string(class) == "memname" || string(class) == "mlabels",
	})
	p.page.tables = append(p.page.tables, tableColumns{})
}

func (p *Parser) startRow() {
	t := p.table()
	t.rows++
	t.column = 0
	t.isLayout = false
	t.hasData = false
	p.cells = p.cells[:t.firstCell]
}

// isUndisplayedCell reports whether a cell takes no place in its row.
func isUndisplayedCell(attrs []byte) bool {
	if !bytes.Contains(attrs, []byte("none")) {
		return false
	}
	style, _ := lex.Lookup(attrs, "style")
	return describeStyle(style).hints&Undisplayed != 0
}

// placeCell returns the column of the cell that starts.
func (p *Parser) placeCell(attrs []byte) int32 {
	t := p.table()
	t.skipTakenColumns()
	column := t.column
	columns, _ := integer(attrs, "colspan")
	t.column = max(column+1, min(column+columns, widestSpan))
	if rows, _ := integer(attrs, "rowspan"); rows > 1 {
		for i := column; i < min(t.column, widestSpan); i++ {
			t.below[i] = t.rows + rows
		}
	}
	return column
}

func (t *openTable) skipTakenColumns() {
	for t.column < widestSpan && t.below[t.column] > t.rows {
		t.column++
	}
}

// startRowGroup handles <thead> and <tbody>. No cell reaches out of its group.
func (p *Parser) startRowGroup(isHead bool) {
	t := p.table()
	t.inHead = isHead
	clear(t.below[:])
}

// endCell decides whether the cell holds a datum. A table with a header is
// known to hold data, so its cells may hold more.
func (p *Parser) endCell(o *open) {
	const (
		longestDatum      = 400
		longestUnderTitle = 2000
		longestInLines    = 60
		mostLines         = 20
	)
	t := p.table()
	lines := p.page.Lines[o.lines:]
	if len(lines) == 0 {
		return
	}
	p.cells = append(p.cells, openCell{column: o.number, firstLine: o.lines, lines: int32(len(lines))})
	t.hasData = t.hasData || o.tag == lex.Td && !t.inHead
	if p.structuredLines > o.lines || len(lines) > mostLines {
		t.isLayout = true
		return
	}
	size := int32(0)
	for i := range lines {
		size += lines[i].Size
	}
	if t.hasHeader || !t.hasData {
		t.isLayout = t.isLayout || size > longestUnderTitle
	} else {
		t.isLayout = t.isLayout || size > longestDatum || len(lines) > 1 && (!t.hasRows || size > longestInLines)
	}
	t.hasHeader = t.hasHeader || o.tag == lex.Th && !t.isLayout
}

// endRow makes one line of a row of data.
func (p *Parser) endRow(o *open) {
	t := p.table()
	cells := p.cells[t.firstCell:]
	t.skipTakenColumns()
	switch {
	case len(cells) == 0:
	case t.isLayout:
		p.dropGutter(cells)
	case !p.cellsHoldAll(cells, o.lines):
	case t.alignsText:
	case p.isEquation(cells):
		p.joinLines(o).Kind = Formula
	case t.column > 1 || t.hasRows:
		p.addRow(o, cells)
	}
	p.cells = p.cells[:t.firstCell]
}

// cellsHoldAll reports whether the lines from first on are all in cells.
func (p *Parser) cellsHoldAll(cells []openCell, first int32) bool {
	for _, cell := range cells {
		first += cell.lines
	}
	return int(first) == len(p.page.Lines)
}

// isEquation spots the table that only centres a formula and sets its number beside it.
func (p *Parser) isEquation(cells []openCell) bool {
	const longestNumber = len("(12.34a)")
	t := p.table()
	formulas, numbers := 0, 0
	for i := int(cells[0].firstLine); i < len(p.page.Lines); i++ {
		text := p.page.Text(i)
		switch {
		case p.page.Lines[i].Kind == Formula:
			formulas++
		case len(text) <= longestNumber && (text[0] == '(' || text[0] == '['):
			numbers++
		default:
			return false
		}
	}
	hasMargin := cells[0].column > 0
	return formulas > 0 && !t.hasHeader && !t.hasRows && (numbers > 0 || formulas == 1 || hasMargin)
}

// dropGutter removes a first cell that only numbers the lines of the code beside it.
func (p *Parser) dropGutter(cells []openCell) {
	if len(cells) != 2 || cells[1].lines != 1 || p.page.Lines[cells[1].firstLine].Kind != Code {
		return
	}
	t := p.table()
	first, end := int(cells[0].firstLine), int(cells[1].firstLine)
	numbers := p.page.text[p.page.Lines[first].start:p.page.Lines[end-1].end]
	if code.CountsLines(numbers) && (len(numbers) > len("99") || t.rows == 1 || t.hasGutter) {
		t.hasGutter = true
		p.page.Lines = slices.Delete(p.page.Lines, first, end)
		p.structuredLines = int32(len(p.page.Lines))
	}
}

func (p *Parser) addRow(o *open, cells []openCell) {
	page, t := &p.page, p.table()
	row := TableRow{Table: t.index, Header: !t.hasData, Width: t.column, firstCell: int32(len(page.cells))}
	start := page.Lines[o.lines].start
	for _, cell := range cells {
		first, last := &page.Lines[cell.firstLine], &page.Lines[cell.firstLine+cell.lines-1]
		page.cells = append(page.cells, Cell{Column: cell.column, Start: first.start - start, End: last.end - start})
	}
	row.endCell = int32(len(page.cells))

	columns := &page.tables[t.index]
	if !t.hasRows || cells[0].column < columns.first {
		columns.first = cells[0].column
	}
	columns.end = max(columns.end, cells[len(cells)-1].column+1)
	t.hasRows = true
	t.hasHeader = t.hasHeader || row.Header

	line := p.joinLines(o)
	line.Kind = Row
	line.detail = int32(len(page.rows))
	page.rows = append(page.rows, row)
	p.structuredLines = int32(len(page.Lines))
}

// joinLines makes one line of those in a row.
func (p *Parser) joinLines(o *open) *Line {
	page := &p.page
	row := &page.Lines[o.lines]
	for _, cell := range page.Lines[o.lines+1:] {
		page.text[row.end] = ' '
		row.add(cell.Extent)
		row.Styles |= cell.Styles
		row.HasFormula = row.HasFormula || cell.HasFormula
		row.end = cell.end
		row.Owner = o.element
		row.Item = o.item
		row.Heading = 0
	}
	page.Lines = page.Lines[:o.lines+1]
	return row
}
