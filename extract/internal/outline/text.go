package outline

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A gap is white space that is written only if more of the line follows.
type gap uint8

const (
	noGap    gap = iota
	digitGap     // where text was left out: a space, if two numbers would join
	spaceGap
	breakGap
)

// write adds a text token to the line. It starts with at least indent spaces.
func (p *Parser) write(text []byte, indent int, hasReferences bool) {
	if p.current().mute {
		return
	}
	if indent > 0 {
		if !p.startsScript() || indent == len(text) {
			p.addSpace(p.stack[p.built-1].style)
		}
		text = text[indent:]
	}
	if len(text) == 0 || p.build() {
		return
	}
	if hasReferences && bytes.IndexByte(text, '&') >= 0 {
		p.scratch = lex.AppendUnescaped(p.scratch[:0], text)
		text = p.scratch
	}
	o := p.current()
	isHidden := o.hidden && !isFractionSign(text)
	isPointer := o.style&(Anchor|Monospace) == Anchor && p.isPointer(text)
	if isHidden || isPointer || o.style&struck != 0 {
		p.gap = max(p.gap, digitGap)
		if o.style&struck != 0 && text[len(text)-1] <= ' ' {
			p.addSpace(0)
		}
		return
	}
	if o.style&overlined != 0 {
		text = overline(text)
	}
	style := o.style &^ overlined
	if p.gap == noGap && p.line.Size > 0 && o.element != p.lastElement {
		p.separate(text, o)
	}
	p.lastElement = o.element
	p.count(p.appendText(text, p.notedStyle(style, text)))
}

// startsScript reports whether a <sup> or <sub> has just begun. Editors leave
// spaces there, which would part it from its base.
func (p *Parser) startsScript() bool {
	tag := p.current().tag
	return (tag == lex.Sup || tag == lex.Sub) && int(p.built) < len(p.stack)
}

// overline gives each letter and digit of text a combining line, as in 0.3̅.
func overline(text []byte) []byte {
	var lined []byte
	for len(text) > 0 {
		r, width := utf8.DecodeRune(text)
		lined = append(lined, text[:width]...)
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			lined = append(lined, "\u0305"...)
		}
		text = text[width:]
	}
	return lined
}

// isFractionSign spots what only a screen reader is told of a fraction that is drawn.
func isFractionSign(text []byte) bool { return string(text) == "/" }

// isPointer spots the text of a link from a heading to itself, or from a
// footnote back to its place.
func (p *Parser) isPointer(text []byte) bool {
	const longest = len("↩\ufe0e  ")
	if len(text) > longest {
		return false
	}
	switch string(bytes.TrimRight(text, " \n\ufe0e\ufe0f")) {
	case "¶", "🔗", "↩", "⤴", "\uf0c1":
		return true
	case "↑", "^":
		return p.line.Size == 0
	case "#", "§":
		ahead := p.lexer
		return ahead.Next() == lex.End && (endsLine(ahead) || p.line.Size == 0 && p.current().heading != 0)
	}
	return false
}

const longestNoteNumber = 3

// notedStyle drops the flags of links and notes where text cannot be a footnote's number.
func (p *Parser) notedStyle(style Style, text []byte) Style {
	if style&Scripts != 0 {
		return style
	}
	style &^= Link
	if len(text) > longestNoteNumber || p.inLink && p.link != 0 {
		style &^= Anchor | Note
	}
	return style
}

// count adds text of a size to the line's measures.
func (p *Parser) count(size int32) {
	if size == 0 {
		return
	}
	line := &p.line
	if line.Size == 0 {
		p.floor = int32(len(p.stack))
		line.Item = p.current().item
		line.Heading = p.current().heading
	}
	line.Owner = p.stack[p.floor-1].element
	line.Size += size
	if p.link == 0 {
		return
	}
	line.Linked += size
	if !p.inLink {
		line.Links++
		p.inLink = true
	}
}

// addSpace notes white space that stands in text of a style.
func (p *Parser) addSpace(style Style) {
	if p.gap < spaceGap {
		p.gap = spaceGap
		p.gapStyle = style
	}
	p.gapStyle &= style
}

// writeGap writes the gap, since text of a style follows.
func (p *Parser) writeGap(style Style) {
	page := &p.page
	if p.gap >= spaceGap && len(page.text) > int(p.line.start) {
		separator := byte(' ')
		if p.gap == breakGap {
			separator = '\n'
		}
		page.text = append(page.text, separator)
		p.addSpan(len(page.text)-1, len(page.text), p.gapStyle&style)
	}
	p.gap = noGap
}

// appendText appends text without its control characters and with its white
// space collapsed, and returns its size.
func (p *Parser) appendText(text []byte, style Style) (size int32) {
	page := &p.page
	for i := 0; i < len(text); {
		end, runSize := visibleRun(text, i)
		if end == i {
			r, width := utf8.DecodeRune(text[i:])
			if unicode.IsSpace(r) {
				p.addSpace(style)
			}
			i += width
			continue
		}
		if p.gap == digitGap && ascii.IsDigit(text[i]) && len(page.text) > 0 && ascii.IsDigit(page.text[len(page.text)-1]) {
			p.addSpace(0)
		}
		p.writeGap(style)
		start := len(page.text)
		page.text = append(page.text, text[i:end]...)
		p.addSpan(start, len(page.text), style)
		size += runSize
		i = end
	}
	return size
}

// writeBlock writes preformatted text as a line of its own.
func (p *Parser) writeBlock(text []byte, kind Kind, language []byte) {
	p.endLine()
	if len(text) == 0 || p.current().style&struck != 0 {
		return
	}
	page := &p.page
	if kind == Code && len(p.tables) == 0 {
		p.dropNumbersBefore(text)
	}
	page.text = append(page.text, text...)
	p.count(measure(text))
	p.line.Kind = kind
	p.line.Heading = 0
	p.line.detail = int32(len(page.blocks))
	page.blocks = append(page.blocks, language)
	p.endLine()
	p.structuredLines = int32(len(page.Lines))
}

// lineBreak handles <br>. Two in a row end a paragraph.
func (p *Parser) lineBreak() {
	if p.gap == breakGap {
		p.endLine()
		return
	}
	p.gap = breakGap
	p.gapStyle = 0
}

// endLine finishes the line, if it has any text.
func (p *Parser) endLine() {
	page, line := &p.page, &p.line
	p.gap = noGap
	if line.Size == 0 {
		return
	}
	line.end = int32(len(page.text))
	if line.Kind == Paragraph && p.isFormulaAlone(page.text[line.start:]) {
		line.Kind = Formula
		line.HasFormula = true
	}
	page.text = append(page.text, '\n')
	page.Lines = append(page.Lines, *line)
	*line = Line{start: int32(len(page.text)), span: int32(len(page.spans))}
	p.inLink = false
	p.formulaBytes = 0
}
