package outline

import (
	"github.com/refinedweb-go/refinedweb/extract/internal/fragment"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// Blocks of code and formulas cannot be read as a stream. When an element that
// may be one gets its first content, the parser goes back to its start tag and
// reads it whole. If it is what it seemed, the parser goes on after it. If not,
// nothing has changed, and no element in the part that was read is tried in the
// same way again, so that no byte is read more than a few times.

// readEmbedded reads stack[at] whole if it is code, a gutter or a formula, and
// reports whether it was.
func (p *Parser) readEmbedded(at int32) bool {
	o := &p.stack[at]
	switch {
	case o.tag.Is(lex.Preformatted):
		return p.readPre(at)
	case o.role&carrierRole != 0 && p.readCarrier(at):
		return true
	case o.role&renderedRole != 0:
		return p.readRendered(at)
	case o.role&sourceRole != 0:
		return p.readSource(at)
	case o.role&codeRole != 0:
		return p.readCode(at)
	case o.role&gutterRole != 0:
		return p.skipGutter(at)
	case o.role&monospaceRole != 0:
		return p.readCode(at)
	}
	return false
}

// reread returns a lexer at the start tag of stack[at].
func (p *Parser) reread(at int32) lex.Lexer {
	lexer := p.lexer
	lexer.XML = p.XHTML
	lexer.Seek(int(p.stack[at].offset))
	return lexer
}

// readTree reads stack[at] as far as a tag that stop reports.
func (p *Parser) readTree(at int32, stop func(lex.Tag) bool) (tree fragment.Tree, after lex.Lexer, whole bool) {
	after = p.reread(at)
	around := p.top
	for i := int32(len(p.stack) - 1); i >= at; i-- {
		around[p.stack[i].tag] = p.stack[i].shadowed
	}
	tree, ending := p.fragments.Read(&after, fragment.Bounds{
		Open:  &around,
		Stop:  stop,
		Nodes: p.limits.Nodes - int(p.stack[at].nodes),
		Depth: p.limits.Depth - int(at) + 1,
	})
	switch ending {
	case fragment.TooManyNodes:
		p.err = ErrNodes
	case fragment.TooDeep:
		p.err = ErrDepth
	}
	return tree, after, ending == fragment.Closed
}

// replace lets write stand for all of stack[at], and goes on after it.
func (p *Parser) replace(at int32, after lex.Lexer, write func()) {
	p.nodes = max(p.nodes, int(p.stack[at].nodes)+p.fragments.Elements)
	p.closeFrom(at + 1)
	p.built = at + 1
	write()
	p.closeFrom(at)
	p.lexer = after
}

// wrapperAttrs returns the attributes of stack[at], for one of its children to
// look at. There may be many of those, so each sees only so much.
func (p *Parser) wrapperAttrs(at int32) []byte {
	const mostBytes = 512
	attrs := p.stack[at].attrs
	return attrs[:min(len(attrs), mostBytes)]
}
