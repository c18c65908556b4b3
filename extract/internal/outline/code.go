package outline

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/code"
	"github.com/refinedweb-go/refinedweb/extract/internal/fragment"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

func (p *Parser) readPre(at int32) bool {
	tree, after, _ := p.readTree(at, nil)
	text := p.code.Read(tree)
	language := p.codeLanguage(at, tree)
	kind := Code
	if language == nil && !p.isHighlighted(at, tree) && code.IsProse(text) {
		kind = Preformatted
	}
	if p.stack[at].role&gutterRole != 0 && code.CountsLines(text) && !p.code.HadGutter && tree.FindTag(lex.Code) == nil {
		text = nil
	}
	p.replace(at, after, func() { p.writeBlock(text, kind, language) })
	return true
}

func (p *Parser) isHighlighted(at int32, tree fragment.Tree) bool {
	return bytes.Contains(p.wrapperAttrs(at-1), []byte("highlight")) || p.stack[at-1].tag == lex.Code ||
		tree.Find(func(n *fragment.Node) bool {
			class := n.Class()
			return n.Tag == lex.Code || n.Tag == lex.Span && class != nil || code.IsBlockClass(class)
		}) != nil
}

// codeLanguage looks for a language on a block, on its <code>, and on its wrappers.
func (p *Parser) codeLanguage(at int32, tree fragment.Tree) []byte {
	const wrappers = 5
	var language []byte
	if inner := tree.FindTag(lex.Code); inner != nil {
		language = code.Language(inner[0].Data)
	}
	for i := at; language == nil && i > max(0, at-wrappers-1); i-- {
		if tag := p.stack[i].tag; i < at && (tag == lex.Article || tag == lex.Main || tag == lex.Section) {
			break
		}
		language = code.Language(p.wrapperAttrs(i))
	}
	return language
}

// readCode reads a block of code that is not in a <pre>.
func (p *Parser) readCode(at int32) bool {
	o := &p.stack[at]
	isGutterTable := o.tag == lex.Table && o.role&gutterRole != 0
	if !isGutterTable && (o.offset < p.triedCode || !o.tag.Is(lex.Block) && !p.startsLine()) {
		return false
	}
	stop := cannotBeInCode
	if class, _ := lex.Lookup(o.attrs, "class"); isGutterTable || string(class) == "CodeMirror-code" {
		stop = nil
	}
	tree, after, whole := p.readTree(at, stop)
	p.triedCode = int32(after.Position())
	if !whole {
		return false
	}
	text := p.code.Read(tree)
	if !isGutterTable && !p.isCodeBlock(at, tree, text, after) {
		return false
	}
	language := p.codeLanguage(at, tree)
	p.replace(at, after, func() { p.writeBlock(text, Code, language) })
	return true
}

// readTextarea writes the text of a <textarea> that a highlighter is to replace.
func (p *Parser) readTextarea(attrs, body []byte) {
	name, _ := lex.Lookup(attrs, "name")
	class, _ := lex.Lookup(attrs, "class")
	if string(name) != "code" && p.describeClasses(class).role&codeRole == 0 {
		return
	}
	if code.IsProgram(body) && !p.build() {
		p.writeBlock(p.code.Read(fragment.Pre(body)), Code, code.Language(attrs))
	}
}

func cannotBeInCode(tag lex.Tag) bool {
	return tag.Is(lex.Preformatted|lex.Heading) || tag == lex.P || tag == lex.Ul || tag == lex.Form || tag == lex.Math
}

func (p *Parser) startsLine() bool { return p.line.Size == 0 || p.gap == breakGap }

// isCodeBlock tells a block of code from code within a line, and from what
// else goes by the name of code, such as a voucher or an advert's script.
func (p *Parser) isCodeBlock(at int32, tree fragment.Tree, text []byte, after lex.Lexer) bool {
	o := &p.stack[at]
	class := tree[0].Class()
	lines := bytes.Count(text, []byte("\n")) + 1
	switch {
	case len(text) == 0:
		return false
	case o.role&codeRole == 0:
		return code.IsProgram(text) && (o.tag.Is(lex.Block) || endsLine(after)) && tree.FindTag(lex.Table) == nil
	case o.tag.Is(lex.Block) && lex.HasToken(class, "fragment"):
		return tree.FindClass("line") != nil
	case o.tag.Is(lex.Block):
		isListing := p.code.HadGutter || tree.FindClass("line") != nil || tree.FindClass("cm-line") != nil ||
			tree.FindClass("codemirror-line") != nil
		return isListing || lines > 1 && bytes.ContainsAny(text, "=;{}()<>$_/#") && !code.IsProse(text)
	case !endsLine(after):
		return false
	case lex.HasToken(class, "block"):
		return true
	}
	around := p.stack[o.block].tag
	if lines == 1 || around.Is(lex.Heading) || around == lex.Dt || around.Is(lex.Tabular) && class == nil {
		return false
	}
	// Without <br>, only a style keeps the newlines, and they may be the source's.
	return code.HasLineMarkup(tree) || code.Language(o.attrs) != nil || around != lex.P && around != lex.Li && lines > 2
}

// endsLine reports whether nothing follows on the line.
func endsLine(ahead lex.Lexer) bool {
	const mostTokens = 6
	for range mostTokens {
		switch kind := ahead.Next(); {
		case kind == lex.EOF:
			return true
		case kind == lex.Text || kind == lex.Literal:
			if len(bytes.TrimSpace(ahead.Data)) > 0 {
				return false
			}
		case ahead.Tag.Is(lex.Block) || ahead.Tag == lex.Br:
			return true
		}
	}
	return false
}

// gutterEnd returns a lexer after stack[at], if that holds line numbers and nothing else.
func (p *Parser) gutterEnd(at int32) (after lex.Lexer, ok bool) {
	o := &p.stack[at]
	if o.offset < p.triedGutter {
		return after, false
	}
	after = p.reread(at)
	p.scratch = p.scratch[:0]
	for depth := 0; ; {
		kind := after.Next()
		p.triedGutter = int32(after.Offset)
		switch {
		case kind == lex.EOF, kind == lex.Literal, kind == lex.Text && !code.OnlyNumbers(after.Data):
			return after, false
		case kind == lex.Text:
			p.scratch = append(lex.AppendUnescaped(p.scratch, after.Data), ' ')
		case after.Tag != o.tag:
		case kind == lex.Start:
			depth++
		case depth > 1:
			depth--
		default:
			_, drawnByStyle := lex.Lookup(o.attrs, "data-line-number")
			return after, drawnByStyle || code.CountsLines(p.scratch)
		}
	}
}

func (p *Parser) skipGutter(at int32) bool {
	after, ok := p.gutterEnd(at)
	if ok {
		p.replace(at, after, func() {})
	}
	return ok
}

// checkFirstCell reads the table as code if the cell that has just started is a gutter.
func (p *Parser) checkFirstCell() {
	cell, table := int32(len(p.stack)-1), p.top[lex.Table]
	class, _ := lex.Lookup(p.stack[cell].attrs, "class")
	if p.built > table || p.describeClasses(class).role&gutterRole == 0 {
		return
	}
	if _, ok := p.gutterEnd(cell); ok {
		p.stack[table].role = codeRole | gutterRole
		p.build()
	}
}

// dropNumbersBefore removes the latest line if it only counts the lines of a
// block of code, as a gutter does that no class gives away.
func (p *Parser) dropNumbersBefore(block []byte) {
	page := &p.page
	last := len(page.Lines) - 1
	if last < 0 || page.Lines[last].Kind != Paragraph {
		return
	}
	numbers := page.Text(last)
	if !ascii.IsDigit(numbers[0]) || !code.CountsLines(numbers) {
		return
	}
	if lines := bytes.Count(block, []byte("\n")) + 1; lines > 1 && lines == len(bytes.Fields(numbers)) {
		page.Lines = page.Lines[:last]
	}
}
