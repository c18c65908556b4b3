package outline

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// Buttons, <noscript> and hidden elements are not text as a rule. This file has
// the exceptions, without which a sentence would lose words or a page its body.

// buttonIsText reports whether the button that starts holds the heading of an
// accordion, or words in the middle of a sentence.
func (p *Parser) buttonIsText() bool {
	const (
		shortestLead = 10
		shortest     = 3
		longest      = 60
	)
	around := p.current()
	if p.stack[around.block].tag.Is(lex.Heading) {
		return p.line.Size == 0
	}
	if p.line.Size < shortestLead || int(p.built) < len(p.stack) || around.element != p.lastElement {
		return false
	}
	ahead := p.lexer
	size, closed := skipElement(&ahead, lex.Button)
	return closed && size >= shortest && size <= longest && ahead.Next() == lex.Text && ahead.Indent < len(ahead.Data)
}

// skipElement reads past the end tag of a short element whose start tag has just
// been read, and returns the size of its text.
func skipElement(ahead *lex.Lexer, tag lex.Tag) (size int, closed bool) {
	const mostTokens = 24
	depth := 1
	for range mostTokens {
		switch kind := ahead.Next(); {
		case kind == lex.EOF:
			return size, false
		case kind == lex.Text, kind == lex.Literal:
			size += len(bytes.TrimSpace(ahead.Data))
		case ahead.Tag != tag:
		case kind == lex.Start:
			depth++
		default:
			depth--
		}
		if depth == 0 {
			return size, true
		}
	}
	return size, false
}

// isLastAlternative reports whether stack[at] is the last of several hidden
// phrases that are all that their parent holds. A script shows one of those,
// such as the key to press on the reader's system, and the last is the default.
func (p *Parser) isLastAlternative(at int32) bool {
	o, parent := &p.stack[at], &p.stack[at-1]
	if o.offset != p.hiddenEnd || !parent.tag.Is(lex.Phrase) || p.lastElement >= parent.element {
		return false
	}
	if _, hidden := lex.Lookup(o.attrs, "hidden"); !hidden {
		return false
	}
	ahead := p.reread(at)
	ahead.Next()
	_, closed := skipElement(&ahead, o.tag)
	return closed && ahead.Next() == lex.End && ahead.Tag == parent.tag
}

// buttonEnds reports whether the open button has an end tag. One that has none
// is a slip, and browsers show the paragraphs that follow it.
func (p *Parser) buttonEnds() bool {
	if int(p.triedButton) >= p.lexer.Position() {
		return p.buttonHasEnd
	}
	ahead := p.lexer
	kind := ahead.Next()
	for kind != lex.EOF && (ahead.Tag != lex.Button || kind != lex.Start && kind != lex.End) {
		kind = ahead.Next()
	}
	p.triedButton = int32(ahead.Position())
	p.buttonHasEnd = kind == lex.End
	return p.buttonHasEnd
}

// skipNoscript passes over the <noscript> that starts, and reports whether it
// did. Browsers run scripts, and do not show it. But where it stands alone and
// holds blocks, it may be all that a forum gives to those that do not.
func (p *Parser) skipNoscript() bool {
	if p.line.Size == 0 && p.stack[p.current().block].tag != lex.P {
		ahead := p.lexer
		for kind := ahead.Next(); kind != lex.EOF; kind = ahead.Next() {
			if kind != lex.Start && kind != lex.End {
				continue
			}
			if ahead.Tag.Is(lex.Block) {
				return false
			}
			if ahead.Tag == lex.Noscript {
				break
			}
			p.line.AfterImage = p.line.AfterImage || ahead.Tag == lex.Img
		}
	}
	p.lexer.SkipContent()
	return true
}
