package outline

import "github.com/refinedweb-go/refinedweb/extract/internal/lex"

// closeImplied closes the elements that cannot hold tag.
func (p *Parser) closeImplied(tag lex.Tag) {
	top := &p.top
	if tag.Is(lex.Breakout) {
		p.closeSVG()
	}
	switch tag {
	case lex.Li:
		p.closeWithin(top[lex.Li], max(top[lex.Ul], top[lex.Ol], top[lex.Menu], top[lex.Table]))
	case lex.Dd, lex.Dt:
		p.closeWithin(max(top[lex.Dd], top[lex.Dt]), max(top[lex.Dl], top[lex.Table]))
	case lex.Tr, lex.Td, lex.Th, lex.Caption:
		p.closeWithin(max(top[lex.Td], top[lex.Th], top[lex.Caption]), top[lex.Table])
		if tag == lex.Tr || tag == lex.Caption {
			p.closeWithin(top[lex.Tr], top[lex.Table])
		}
	case lex.A, lex.Button:
		p.closeWithin(top[tag], max(p.current().block, top[lex.Svg]))
	case lex.Rt, lex.Rp:
		p.closeWithin(max(top[lex.Rt], top[lex.Rp]), p.current().block)
	case lex.Input, lex.Textarea:
		p.closeWithin(top[lex.Select], 0)
	}
	if tag.Is(lex.Block) {
		p.closeWithin(top[lex.P], max(top[lex.Button], top[lex.Noscript], top[lex.ForeignObject], top[lex.Desc], top[lex.Select], top[lex.Template]))
		if tag.Is(lex.Heading) && p.current().tag.Is(lex.Heading) {
			p.closeFrom(int32(len(p.stack) - 1))
		}
	}
}

func (p *Parser) closeSVG() {
	for p.inSVG() {
		p.closeFrom(p.top[lex.Svg])
	}
}

func (p *Parser) end(tag lex.Tag) {
	if tag == lex.Br || tag == lex.P {
		p.closeSVG()
	}
	if p.current().hidden {
		p.hiddenEnd = int32(p.lexer.Position())
	}
	if tag == lex.Q && p.current().role&quotedRole != 0 {
		p.write([]byte("”"), 0, false)
	}
	at, block := p.top[tag], p.current().block
	if tag == lex.A || tag == lex.Label {
		p.lastClosed = closedControl{tag: tag, attrs: p.stack[at].attrs, end: p.lexer.Position()}
	}
	switch {
	case int(at) == len(p.stack)-1 && at != 0:
		p.closeFrom(at) // as in any well-made page
	case tag == lex.Br && !p.current().mute:
		p.lineBreak()
	case tag.Is(lex.Heading) && p.stack[block].tag.Is(lex.Heading):
		p.closeFrom(block) // any heading's end tag will do
	case tag.Is(lex.Phrase):
		p.endPhrase(at, block)
		if tag == lex.A {
			p.link = 0
			p.stack[p.top[lex.A]].ended = true
		}
	case tag == lex.Table:
		p.closeWithin(at, 0)
	case tag == lex.Thead && len(p.tables) > 0:
		p.closeWithin(p.top[lex.Tr], p.top[lex.Table])
		p.startRowGroup(false)
	case tag == lex.P && at == 0 && !p.current().mute:
		p.endLine()
	default:
		p.closeWithin(at, p.top[lex.Table])
	}
}

// endPhrase closes stack[at]. If a block inside it is still open, it has to
// stay on the stack, but its style ends.
func (p *Parser) endPhrase(at, block int32) {
	const deepest = 16 // the standard gives up on such repairs too
	if at > block {
		p.closeFrom(at)
		return
	}
	if at <= p.top[lex.Table] || len(p.stack)-int(at) > deepest {
		return
	}
	p.stack[at].ended = true
	own := p.stack[at].style &^ p.stack[at-1].style
	for i := at; i < p.built; i++ {
		p.stack[i].style &^= own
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
		p.top[o.tag] = o.shadowed
		if o.tag.Is(lex.Block) {
			p.closeBlock(o)
		} else if o.role&asideRole != 0 && !o.hidden {
			p.addSpace(0)
		}
	}
	p.stack = p.stack[:at]
	p.built = min(p.built, at)
	p.floor = min(p.floor, at)
	if p.link >= at {
		p.link = 0
	}
}

func (p *Parser) closeBlock(o *open) {
	if !o.mute {
		p.endLine()
	}
	switch {
	case isList(o.tag):
		p.endList()
	case o.tag == lex.Table:
		if p.table().alignsText && p.structuredLines <= o.lines && len(p.page.Lines) > int(o.lines) {
			p.joinLines(o)
		}
		p.cells = p.cells[:p.table().firstCell]
		p.tables = p.tables[:len(p.tables)-1]
	case !o.tag.Is(lex.Tabular) || len(p.tables) == 0:
	case o.tag == lex.Tr:
		p.endRow(o)
	default:
		p.endCell(o)
	}
}
