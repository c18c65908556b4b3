package outline

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// Elements that touch in the source are often set apart by a style sheet that
// we do not have. Their texts must not join into one word or one number. But
// editors split words and numbers too, into elements that are alike.

// separate puts a space before text, which stands in o, if it must not join the
// text of the element before.
func (p *Parser) separate(text []byte, o *open) {
	page := &p.page
	last := page.text[len(page.text)-1]
	if !ascii.IsAlphanumeric(last) || !ascii.IsAlphanumeric(text[0]) || o.style&Monospace != 0 {
		return
	}
	lastStyle := p.lastStyle()
	switch {
	case o.style&Scripts != 0 && lastStyle&Scripts != 0:
		// A footnote's number follows an exponent, or another footnote's.
		if p.link != 0 && !p.inLink && o.style&Scripts == lastStyle&Scripts {
			p.addSpace(0)
		}
	case (o.style|lastStyle)&(Scripts|Note|Monospace) != 0, !ascii.IsDigit(last), !ascii.IsDigit(text[0]):
	case o.style&Anchor != 0 && len(text) <= longestNoteNumber:
	case isCents(page.Elements[o.element].Class, text):
		page.text = append(page.text, '.')
	case page.differ(p.lastElement, o.element):
		p.addSpace(0)
	}
}

// lastStyle returns the style of the last byte of the text.
func (p *Parser) lastStyle() Style {
	spans := p.page.spans
	if len(spans) == 0 || int(spans[len(spans)-1].End) != len(p.page.text) {
		return 0
	}
	return spans[len(spans)-1].Style
}

// isCents spots the end of a price, which a style sheet makes small.
func isCents(class, text []byte) bool {
	const longestClass = 64
	if len(text) < 2 || !ascii.IsDigit(text[1]) || len(text) > 2 && ascii.IsDigit(text[2]) {
		return false
	}
	class = bytes.ToLower(class[max(0, len(class)-longestClass):])
	return bytes.HasSuffix(class, []byte("cents")) || bytes.HasSuffix(class, []byte("decimal")) || bytes.HasSuffix(class, []byte("decimals")) ||
		bytes.Contains(class, []byte("price")) && bytes.Contains(class, []byte("fraction"))
}

// differ reports whether two elements are for different things, by the
// outermost class or link around each that the other is not in.
func (p *Page) differ(a, b int32) bool {
	const mostSteps = 16
	var aroundA, aroundB Element
	for step := 0; a != b && step < mostSteps; step++ {
		at, around := &a, &aroundA
		if b > a {
			at, around = &b, &aroundB
		}
		e := &p.Elements[*at]
		if len(e.Class) > 0 || len(e.ItemProp) > 0 || e.Tag == lex.A || e.Tag == lex.Time || e.Tag == lex.Small {
			*around = *e
		}
		*at = e.Parent
	}
	return aroundA.Tag != aroundB.Tag || !bytes.Equal(aroundA.Class, aroundB.Class) || !bytes.Equal(aroundA.ItemProp, aroundB.ItemProp)
}

// followsSibling spots a link or label that starts where another ended, between
// two words. Such are set apart by style, unless an editor has split one link.
func (p *Parser) followsSibling(tag lex.Tag, attrs []byte) bool {
	text := p.page.text
	if tag != p.lastClosed.tag || p.lexer.Offset != p.lastClosed.end || p.line.Size == 0 {
		return false
	}
	return (tag == lex.Label || !bytes.Equal(attrs, p.lastClosed.attrs)) && ascii.IsAlphanumeric(text[len(text)-1]) &&
		ascii.IsAlphanumeric(p.lexer.Peek()) && p.stack[p.built-1].style&(Monospace|Scripts) == 0
}
