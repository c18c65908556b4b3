package outline

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/code"
	"github.com/refinedweb-go/refinedweb/extract/internal/fragment"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A Parser makes outlines. It keeps its buffers from one page to the next.
//
// It applies the HTML standard's commonest repairs, each in constant time:
// paragraphs, items and cells close themselves, HTML ends an SVG that was left
// open, and an end tag reaches neither out of a table cell nor, if it only
// styles text, across a block.
type Parser struct {
	// XHTML says that the pages are served as XML.
	XHTML bool

	page Page
	state

	stack  []open
	lists  []openList // the first stands for none
	tables []openTable
	cells  []openCell // of the open rows

	fragments fragment.Reader
	code      code.Reader
	scratch   []byte

	classLists, classes, styles memo
}

// state is the part of a Parser that starts afresh for each page.
type state struct {
	lexer  lex.Lexer
	limits Limits
	nodes  int
	err    error

	top   [256]int32 // where each tag is innermost on the stack, or 0
	built int32      // stack[:built] have their Elements

	line         Line  // the line being written
	gap          gap   // what separates the next text from the last
	gapStyle     Style // where the gap began
	floor        int32 // the lowest that the stack has been since the line began
	link         int32 // where the open link is on the stack, or 0
	inLink       bool  // the line has counted the open link
	formulaBytes int   // in the line
	lastFormula  writtenFormula
	lastClosed   closedControl
	lastElement  int32 // that holds the latest text
	hiddenEnd    int32 // the offset after the latest end tag of hidden text
	sheet        sheet

	// structuredLines counts the lines up to the latest that no cell can hold.
	structuredLines int32

	// Up to these offsets, the page has been looked at for each purpose.
	triedCode, triedGutter, triedFormula, triedButton int32
	buttonHasEnd                                      bool // the next tag of a button, at triedButton, is an end tag
}

// A closedControl is the latest link or label that has ended.
type closedControl struct {
	tag   lex.Tag
	attrs []byte
	end   int // the offset after its end tag
}

// An open is an element whose end has not come. It gets an Element, and its
// attributes get read, only if content turns up inside it.
type open struct {
	attrs    []byte
	tag      lex.Tag
	mute     bool  // it, or an ancestor, holds no text
	ended    bool  // its end tag has come, but inside a block that is still open
	offset   int32 // of its start tag
	nodes    int32 // how many start tags came before it
	lines    int32 // how many lines came before it
	block    int32 // where the nearest block is on the stack
	shadowed int32 // what top[tag] was before
	number   int32 // of a list item, or the column of a cell
	list     int32 // of a list item, in Parser.lists

	// Known once it is built.
	hidden  bool // it, or an ancestor within the line, is not displayed
	role    role
	heading uint8
	style   Style
	element int32 // its place in Page.Elements
	item    int32 // the innermost, in Page.Items
}

// Parse outlines src, which is UTF-8. The result is valid until the next call.
func (p *Parser) Parse(src []byte, limits Limits) (*Page, error) {
	p.reset(src, limits)
	for p.err == nil {
		p.lexer.XML = p.XHTML || p.inSVG()
		switch p.lexer.Next() {
		case lex.Text:
			p.write(p.lexer.Data, p.lexer.Indent, true)
		case lex.Literal:
			p.write(p.lexer.Data, 0, false)
		case lex.Start:
			p.start()
		case lex.End:
			p.end(p.lexer.Tag)
		case lex.EOF:
			p.closeFrom(1)
			p.endLine()
			p.page.SetLines(p.page.Lines)
			return &p.page, nil
		}
		if max(p.nodes, len(p.page.Lines)) > limits.Nodes {
			return nil, ErrNodes
		}
		if len(p.stack)-1 > limits.Depth {
			return nil, ErrDepth
		}
	}
	return nil, p.err
}

func (p *Parser) reset(src []byte, limits Limits) {
	old := &p.page
	p.page = Page{
		Elements:    append(old.Elements[:0], Element{Tag: lex.Body}),
		Lines:       old.Lines[:0],
		Items:       append(old.Items[:0], Item{}),
		Title:       old.Title[:0],
		Description: old.Description[:0],
		LinkedData:  old.LinkedData[:0],
		text:        old.text[:0],
		spans:       old.spans[:0],
		blocks:      old.blocks[:0],
		rows:        old.rows[:0],
		cells:       old.cells[:0],
		tables:      old.tables[:0],
	}
	p.state = state{lexer: lex.New(src), limits: limits, built: 1, lastFormula: writtenFormula{end: -1}}
	p.stack = append(p.stack[:0], open{tag: lex.Body})
	p.lists = append(p.lists[:0], openList{marker: '-'})
	p.tables = p.tables[:0]
	p.cells = p.cells[:0]
}

// Forget ends the use of the last page, so that the buffers do not keep its source alive.
func (p *Parser) Forget() {
	clear(p.page.Elements)
	clear(p.page.LinkedData)
	clear(p.page.blocks)
	clear(p.stack[:cap(p.stack)])
	p.page.Language = nil
	p.state = state{}
	p.fragments.Forget()
}

func (p *Parser) current() *open { return &p.stack[len(p.stack)-1] }

// inSVG reports whether the innermost element is SVG's, and not one that holds HTML.
func (p *Parser) inSVG() bool { return p.top[lex.Svg] > max(p.top[lex.ForeignObject], p.top[lex.Desc]) }

// build gives every open element its Element. If one of them is code or a
// formula, build reads it whole and reports true: the current token was part of it.
func (p *Parser) build() (consumed bool) {
	for int(p.built) < len(p.stack) {
		at := p.built
		p.buildElement(at)
		p.built++
		if o := &p.stack[at]; o.role != 0 && (!o.hidden || o.role&renderedRole != 0) && p.readEmbedded(at) {
			return true
		}
	}
	return false
}

func (p *Parser) buildElement(at int32) {
	page := &p.page
	o, parent := &p.stack[at], &p.stack[at-1]
	if n := len(page.Elements); n == cap(page.Elements) {
		page.Elements = slices.Grow(page.Elements, n) // append's small steps leave twice the garbage
	}
	o.element = int32(len(page.Elements))
	page.Elements = append(page.Elements, Element{})
	e := &page.Elements[o.element]
	e.Tag = o.tag
	e.Parent = parent.element
	e.Block = p.stack[o.block].element
	d := p.describe(e, o.attrs)

	isUnseen := e.Hints&(Undisplayed|Spoken) != 0 || d.role&invisibleRole != 0
	if isUnseen && p.isLastAlternative(at) {
		isUnseen = false
		e.Hints &^= Undisplayed
	}
	o.hidden = !o.tag.Is(lex.Block) && (parent.hidden || isUnseen && o.tag.Is(lex.Phrase))
	o.role |= d.role
	o.item = parent.item
	o.heading = parent.heading
	o.style = parent.style
	if !o.ended {
		o.style = o.style.with(d.style)
		if d.style&Link != 0 {
			p.link = at
		}
	}
	switch {
	case o.tag.Is(lex.Heading):
		o.heading = uint8(o.tag-lex.H1) + 1
		if item := &page.Items[o.item]; item.Marker == '-' && item.firstLine == o.lines {
			item.Marker = 0 // a card or a section
		}
	case o.tag == lex.Article:
		page.Items[o.item].Marker = 0
	case o.tag == lex.Li:
		p.buildItem(o, parent, e.Hints)
	case o.role&asideRole != 0 && !o.hidden:
		p.addSpace(0)
	}
	if o.tag.Is(lex.Block) {
		o.style &^= Scripts | Note | Anchor
	}
}
