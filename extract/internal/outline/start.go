package outline

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

func (p *Parser) start() {
	tag, attrs := p.lexer.Tag, p.lexer.Data
	p.nodes++
	if tag == lex.Select && p.top[tag] != 0 {
		p.closeFrom(p.top[tag]) // the standard takes it for an end tag
		return
	}
	if tag == lex.P && p.top[lex.Button] != 0 && !p.buttonEnds() {
		p.closeFrom(p.top[lex.Button])
	}
	p.closeImplied(tag)
	if tag.Is(lex.Frame | lex.Raw | lex.Void) {
		p.startEmpty(tag, attrs)
		return
	}
	parent := p.current()
	switch {
	case parent.mute:
	case tag.Is(lex.Block):
		p.endLine()
	case tag == lex.Button, tag == lex.Select, p.followsSibling(tag, attrs):
		p.addSpace(0)
	case tag == lex.Svg:
		p.gap = max(p.gap, digitGap)
	case tag == lex.Noscript && p.skipNoscript():
		return
	}
	if p.lexer.SelfClosing && (p.lexer.XML || !tag.Is(lex.Block)) {
		if tag == lex.Td || tag == lex.Th {
			p.push(tag, attrs) // it has a place in its row
			p.closeFrom(int32(len(p.stack) - 1))
		}
		return
	}
	p.push(tag, attrs)
	switch {
	case p.current().mute:
	case tag == lex.Math, tag == lex.MathJax:
		p.build() // they may draw without text
	case tag == lex.Q && !p.startsWithQuote():
		p.current().role |= quotedRole
		p.write([]byte("“"), 0, false)
	case tag == lex.Td && len(attrs) > 0 && p.top[lex.Table] != 0 && p.table().rows == 1 && p.current().number == 0:
		p.checkFirstCell()
	}
}

// startsWithQuote reports whether the <q> that starts has marks of its own.
func (p *Parser) startsWithQuote() bool {
	ahead := p.lexer
	if ahead.Next() != lex.Text {
		return false
	}
	first, _ := utf8.DecodeRune(lex.AppendUnescaped(nil, ahead.Data[:min(len(ahead.Data), len("&#x201c;"))]))
	return unicode.Is(unicode.Quotation_Mark, first)
}

// startEmpty handles a start tag that opens no element.
func (p *Parser) startEmpty(tag lex.Tag, attrs []byte) {
	switch tag {
	case lex.Script:
		p.readScript(attrs, p.lexer.Body)
	case lex.Style:
		p.sheet.read(p.lexer.Body)
	case lex.Meta:
		p.readDescription(attrs)
	case lex.HTML:
		p.page.Language, _ = lex.Lookup(attrs, "lang")
	}
	if p.current().mute {
		return
	}
	switch {
	case tag == lex.Br:
		p.lineBreak()
	case tag == lex.Img:
		p.line.AfterImage = p.line.AfterImage || p.line.Size == 0
		p.readImage(attrs)
		p.gap = max(p.gap, digitGap)
	case tag == lex.Input:
		p.gap = max(p.gap, digitGap)
	case tag == lex.Textarea:
		p.readTextarea(attrs, p.lexer.Body)
	case tag == lex.Title && len(p.page.Title) == 0:
		p.page.Title = bytes.TrimSpace(lex.AppendUnescaped(p.page.Title, p.lexer.Body))
	case (tag == lex.Thead || tag == lex.Tbody) && len(p.tables) > 0:
		p.closeWithin(p.top[lex.Tr], p.top[lex.Table])
		p.startRowGroup(tag == lex.Thead)
	case tag.Is(lex.Block):
		p.endLine()
	}
}

func (p *Parser) readDescription(attrs []byte) {
	page := &p.page
	if len(page.Description) == 0 && bytes.Contains(attrs, []byte("escription")) {
		name, named := lex.Lookup(attrs, "name")
		if !named {
			name, _ = lex.Lookup(attrs, "property")
		}
		if lex.Equal(name, "description") || lex.Equal(name, "og:description") {
			content, _ := lex.Lookup(attrs, "content")
			page.Description = lex.AppendUnescaped(page.Description, content)
		}
	}
}

// push opens an element.
func (p *Parser) push(tag lex.Tag, attrs []byte) {
	inTable := p.top[lex.Table] != 0
	if (tag == lex.Td || tag == lex.Th) && inTable && p.top[lex.Tr] < p.top[lex.Table] {
		p.push(lex.Tr, nil)
	}
	parent := p.current()
	at := int32(len(p.stack))
	mute := parent.mute || tag.Is(lex.Mute) && (tag != lex.Button || !p.buttonIsText())
	isCell := inTable && (tag == lex.Td || tag == lex.Th)
	if isCell && isUndisplayedCell(attrs) {
		mute = true
		isCell = false
	}
	p.stack = append(p.stack, open{})
	o := &p.stack[at]
	o.attrs = attrs
	o.tag = tag
	o.mute = mute
	o.offset = int32(p.lexer.Offset)
	o.nodes = int32(p.nodes - 1)
	o.lines = int32(len(p.page.Lines))
	o.block = parent.block
	o.shadowed = p.top[tag]
	if tag.Is(lex.Block) {
		o.block = at
	}
	switch tag {
	case lex.A:
		p.link = 0
		p.inLink = false
		p.stack[p.top[lex.A]].ended = true // links do not nest
	case lex.Ul, lex.Ol, lex.Menu:
		p.startList(tag, attrs)
	case lex.Li:
		o.list = int32(len(p.lists) - 1)
		o.number = p.numberItem(attrs)
	case lex.Table:
		p.startTable(attrs)
	case lex.Tr:
		if inTable {
			p.startRow()
		}
	case lex.Td, lex.Th:
		if isCell {
			o.number = p.placeCell(attrs)
		}
	}
	p.top[tag] = at
}
