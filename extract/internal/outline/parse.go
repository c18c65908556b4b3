package outline

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A Parser makes outlines. It keeps its buffers from one page to the next.
//
// It applies the HTML standard's commonest repairs, each in constant time:
// paragraphs, items and cells close themselves, and an end tag reaches neither
// out of a table cell nor, if it only styles text, across a block.
type Parser struct {
	page  Page
	stack []open
	top   [256]int32 // where each tag is innermost on the stack, or 0
	built int32      // stack[:built] have their Elements

	line   Line  // the line being written
	gap    gap   // what separates the next text from the last
	floor  int32 // the lowest that the stack has been since the line began
	link   int32 // where the open link is on the stack, or 0
	inLink bool  // the line has counted the open link
}

// An open is an element whose end has not come. It gets an Element, and its
// attributes get read, only if text turns up inside it.
type open struct {
	attrs    []byte
	tag      lex.Tag
	mute     bool  // it, or an ancestor, holds no text
	hidden   bool  // it, or an ancestor within the line, is not displayed
	layout   bool  // a row that lays out a page and does not hold data
	element  int32 // its place in Page.Elements, once built
	block    int32 // where the nearest block is on the stack
	shadowed int32 // what top[tag] was before
	lines    int32 // how many lines came before it
}

// Parse outlines src, which is UTF-8. The result is valid until the next call.
func (p *Parser) Parse(src []byte, limits Limits) (*Page, error) {
	*p = Parser{
		page: Page{
			Elements: append(p.page.Elements[:0], Element{Tag: lex.Body}),
			Lines:    p.page.Lines[:0],
			text:     p.page.text[:0],
		},
		stack: append(p.stack[:0], open{tag: lex.Body}),
		built: 1,
	}
	lexer := lex.New(src)
	for nodes := 0; ; {
		switch lexer.Next() {
		case lex.Text:
			p.write(lexer.Data)
		case lex.Start:
			nodes++
			p.start(&lexer)
		case lex.End:
			p.end(lexer.Tag)
		case lex.EOF:
			p.closeFrom(1)
			p.endLine()
			p.page.SetLines(p.page.Lines)
			return &p.page, nil
		}
		if max(nodes, len(p.page.Lines)) > limits.Nodes {
			return nil, ErrNodes
		}
		if len(p.stack)-1 > limits.Depth {
			return nil, ErrDepth
		}
	}
}

// Forget ends the use of the last page, so that the buffers do not keep its source alive.
func (p *Parser) Forget() {
	clear(p.page.Elements)
	clear(p.stack[:cap(p.stack)])
}

func (p *Parser) current() *open { return &p.stack[len(p.stack)-1] }

func (p *Parser) start(token *lex.Lexer) {
	tag := token.Tag
	if tag.Is(lex.Frame) {
		return
	}
	p.closeImplied(tag)
	parent := p.current()
	switch {
	case parent.mute:
	case tag.Is(lex.Block):
		p.endLine()
	case tag == lex.Br:
		p.lineBreak()
	case tag == lex.Img && p.line.Size == 0:
		p.line.AfterImage = true
	case tag == lex.Button:
		p.gap = max(p.gap, spaceGap)
	}
	if tag.Is(lex.Void) || token.SelfClosing && !tag.Is(lex.Block) {
		return
	}
	at := int32(len(p.stack))
	o := open{
		attrs:    token.Data,
		tag:      tag,
		mute:     parent.mute || tag.Is(lex.Mute) && !p.isHeadingButton(tag),
		block:    parent.block,
		shadowed: p.top[tag],
		lines:    int32(len(p.page.Lines)),
	}
	if tag.Is(lex.Block) {
		o.block = at
	}
	if tag == lex.A {
		p.link, p.inLink = 0, false
		if hasTarget(o.attrs) {
			p.link = at
		}
	}
	p.top[tag] = at
	p.stack = append(p.stack, o)
}

// isHeadingButton spots the button of an accordion, whose text is the heading.
func (p *Parser) isHeadingButton(tag lex.Tag) bool {
	return tag == lex.Button && p.line.Size == 0 && p.stack[p.current().block].tag.Is(lex.Heading)
}

// closeImplied closes the elements that cannot hold tag.
func (p *Parser) closeImplied(tag lex.Tag) {
	top := &p.top
	switch tag {
	case lex.Li:
		p.closeWithin(top[lex.Li], max(top[lex.Ul], top[lex.Ol], top[lex.Menu], top[lex.Table]))
	case lex.Dd, lex.Dt:
		p.closeWithin(max(top[lex.Dd], top[lex.Dt]), max(top[lex.Dl], top[lex.Table]))
	case lex.Tr, lex.Td, lex.Th:
		p.closeWithin(max(top[lex.Td], top[lex.Th], top[lex.Caption]), top[lex.Table])
		if tag == lex.Tr {
			p.closeWithin(top[lex.Tr], top[lex.Table])
		}
	case lex.A, lex.Button:
		p.closeWithin(top[tag], p.current().block)
	case lex.Rt, lex.Rp:
		p.closeWithin(max(top[lex.Rt], top[lex.Rp]), p.current().block)
	}
	if tag.Is(lex.Block) {
		p.closeWithin(top[lex.P], max(top[lex.Button], top[lex.Noscript]))
		if tag.Is(lex.Heading) && p.current().tag.Is(lex.Heading) {
			p.closeFrom(int32(len(p.stack) - 1))
		}
	}
}

func (p *Parser) end(tag lex.Tag) {
	at, block := p.top[tag], p.current().block
	switch {
	case tag == lex.Br:
		p.lineBreak()
	case tag.Is(lex.Heading) && p.stack[block].tag.Is(lex.Heading):
		p.closeFrom(block) // any heading's end tag will do
	case tag.Is(lex.Phrase):
		p.closeWithin(at, block)
		if tag == lex.A {
			p.link = 0
		}
	case tag == lex.Table:
		p.closeWithin(at, 0)
	case tag == lex.P && at == 0:
		p.endLine()
	default:
		p.closeWithin(at, p.top[lex.Table])
	}
}

// closeWithin closes the element at a place on the stack, if that is above barrier.
func (p *Parser) closeWithin(at, barrier int32) {
	if at > barrier {
		p.closeFrom(at)
	}
}

// closeFrom closes stack[at:], innermost first.
func (p *Parser) closeFrom(at int32) {
	for i := int32(len(p.stack) - 1); i >= at; i-- {
		o := &p.stack[i]
		if o.tag.Is(lex.Block) && !o.mute {
			p.endLine()
			if o.tag.Is(lex.Tabular) {
				p.closeTabular(o)
			}
		}
		p.top[o.tag] = o.shadowed
	}
	p.stack = p.stack[:at]
	p.built = min(p.built, at)
	p.floor = min(p.floor, at)
	if p.link >= at {
		p.link = 0
	}
}

// closeTabular makes one line of a row, unless a cell holds more than a datum.
func (p *Parser) closeTabular(o *open) {
	const longCell = 400
	lines := p.page.Lines[o.lines:]
	switch {
	case len(lines) == 0 || o.tag == lex.Table:
	case o.tag != lex.Tr:
		if len(lines) > 1 || lines[0].Size > longCell || p.page.Elements[p.page.Elements[lines[0].Owner].Block].Tag == lex.Pre {
			p.stack[p.top[lex.Tr]].layout = true
		}
	case !o.layout && len(lines) > 1:
		p.joinLines(int(o.lines), o.element)
	}
}

// build gives every open element its Element.
func (p *Parser) build() {
	for ; int(p.built) < len(p.stack); p.built++ {
		o, parent := &p.stack[p.built], &p.stack[p.built-1]
		o.element = int32(len(p.page.Elements))
		if n := len(p.page.Elements); n == cap(p.page.Elements) {
			p.page.Elements = slices.Grow(p.page.Elements, n) // append's small steps leave twice the garbage
		}
		p.page.Elements = append(p.page.Elements, Element{Tag: o.tag, Parent: parent.element, Block: p.stack[o.block].element})
		e := &p.page.Elements[o.element]
		e.describe(o.attrs)
		o.hidden = !o.tag.Is(lex.Block) && (parent.hidden || e.Hints&(Undisplayed|Spoken) != 0 && o.tag.Is(lex.Phrase))
	}
}
