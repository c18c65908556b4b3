// Package code recovers the text of a block of code from a highlighter's markup.
//
// Highlighters write lines in three ways: with newlines, with <br>, or as one
// element each. Around the code they put line numbers, buttons and labels. The
// text that comes out is what a reader who copied the block would get.
package code

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/fragment"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A Reader reads blocks of code. It keeps its buffers from one to the next.
type Reader struct {
	// HadGutter says that the latest block had line numbers.
	HadGutter bool

	tree    fragment.Tree
	words   []int32 // words[i] counts the text nodes before tree[i] that are not just numbers
	text    []byte
	scratch []byte

	// reflowed says that the source's newlines are not the code's: the lines
	// are marked in another way, and the element is no <pre>.
	reflowed bool
	// lineDone says that the element of a line has ended, and no newline has come.
	lineDone bool
	// afterBlock says that this element was a block, so a <br> adds an empty line.
	afterBlock bool

	numbers     []leadingNumber
	skipNumbers bool
}

// Read returns the code in tree, without blank lines at either end. The
// result is valid until the next call.
func (r *Reader) Read(tree fragment.Tree) []byte {
	r.tree = tree
	r.HadGutter = false
	r.countWords()
	isPre := tree[0].Tag.Is(lex.Preformatted)
	r.reflowed = !isPre && HasLineMarkup(tree)
	r.numbers = r.numbers[:0]
	r.write(false)
	if r.numbersCountLines() {
		r.HadGutter = true
		r.write(true)
	}
	r.newline()
	text := trimBlankLines(r.text)
	if !isPre && !r.reflowed {
		text = dedent(text)
	}
	r.tree = nil
	return text
}

// HasLineMarkup reports whether tree marks its lines with elements.
func HasLineMarkup(tree fragment.Tree) bool {
	return slices.ContainsFunc(tree[1:], func(n fragment.Node) bool {
		return n.Tag == lex.Br || n.Tag == lex.Tr || n.Tag == lex.Li || n.Tag == lex.Div && roleOf(&n) == lineRole
	})
}

func (r *Reader) write(skipNumbers bool) {
	r.text = r.text[:0]
	r.lineDone = false
	r.skipNumbers = skipNumbers
	r.children(0)
}

func (r *Reader) children(at int) {
	end := at + len(r.tree.At(at))
	for i := at + 1; i < end; i += len(r.tree.At(i)) {
		switch node := &r.tree[i]; {
		case !node.IsText():
			r.element(i)
		case !holdsLines(r.tree[at].Tag) || len(bytes.TrimSpace(node.Data)) > 0:
			r.textNode(i)
		}
	}
}

// holdsLines reports whether the white space directly inside a tag is only layout.
func holdsLines(tag lex.Tag) bool {
	return tag == lex.Table || tag == lex.Tr || tag == lex.Ol || tag == lex.Ul
}

func (r *Reader) element(at int) {
	node := &r.tree[at]
	if node.Tag == lex.Br {
		if r.lineDone && r.afterBlock {
			r.newline()
		}
		r.newline()
		return
	}
	if node.Tag == lex.Pre && r.reflowed {
		r.reflowed = false
		defer func() { r.reflowed = true }()
	}
	role := roleOf(node)
	switch {
	case role == chromeRole:
	case role == gutterRole && r.onlyNumbers(at):
		r.HadGutter = true
	case r.takeLeadingNumber(at):
	case role == lineRole:
		r.line(at)
	case node.Tag == lex.Td || node.Tag == lex.Th:
		if !r.atLineStart() && !r.lineDone {
			r.text = append(r.text, '\t')
		}
		r.children(at)
	case node.Tag.Is(lex.Block):
		r.endLine()
		r.children(at)
		r.lineDone = r.lineDone || !r.atLineStart()
		r.afterBlock = true
	case node.Tag == lex.Sup || node.Tag == lex.Sub:
		r.script(at)
	default:
		r.children(at)
	}
}

// line writes an element that is one line, even if it is empty.
func (r *Reader) line(at int) {
	isBlock := r.tree[at].Tag.Is(lex.Block)
	if r.lineDone || isBlock && !r.atLineStart() {
		r.newline()
	}
	start := len(r.text)
	r.children(at)
	r.lineDone = r.lineDone || len(r.text) == start || !r.atLineStart()
	r.afterBlock = isBlock
}

// script writes an exponent or index, which would otherwise join its base.
func (r *Reader) script(at int) {
	mark := "^{"
	if r.tree[at].Tag == lex.Sub {
		mark = "_{"
	}
	r.text = append(r.text, mark...)
	start := len(r.text)
	r.children(at)
	switch script := r.text[min(start, len(r.text)):]; {
	case len(script) == 0:
		r.text = bytes.TrimSuffix(r.text, []byte(mark))
	case len(script) == 1 || len(script) < 10 && len(bytes.Trim(script, digits)) == 0:
		r.text = slices.Delete(r.text, start-1, start)
	default:
		r.text = append(r.text, '}')
	}
}

func (r *Reader) textNode(at int) {
	node := &r.tree[at]
	r.scratch = node.AppendText(r.scratch[:0])
	text := r.scratch
	if r.reflowed {
		if at >= 2 && string(r.tree[at-2].Class()) == "lineno" && r.tree[at-1].IsText() {
			text = bytes.TrimPrefix(text, []byte("\u00a0")) // Doxygen's margin
		}
		text = r.reflow(text)
	}
	if len(text) == 0 || string(text) == zeroWidthSpace {
		return
	}
	if r.lineDone && text[0] != '\n' && text[0] != '\r' {
		r.newline()
	}
	r.lineDone = false
	r.text = appendCode(r.text, text)
}

// zeroWidthSpace keeps an editor's empty line from collapsing.
const zeroWidthSpace = "\u200b"

// reflow removes, in place, the white space that only lays out the source.
func (r *Reader) reflow(text []byte) []byte {
	const space = " \t\r\n"
	if r.lineDone && len(bytes.Trim(text, space)) == 0 {
		return nil
	}
	out := text[:0]
	for {
		before, after, found := bytes.Cut(text, []byte("\n"))
		if !found {
			return append(out, before...)
		}
		out = append(out, bytes.TrimRight(before, space)...)
		text = bytes.TrimLeft(after, space)
		if len(out) > 0 || !r.atLineStart() && !r.lineDone {
			out = append(out, ' ')
		}
	}
}

// appendCode appends text with its line endings made newlines, its no-break
// spaces made spaces, and no control characters.
func appendCode(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == 0xc2 && i+1 < len(text) && text[i+1] == 0xa0:
			dst = append(dst, ' ')
			i++
		case c >= ' ' || c == '\n' || c == '\t':
			dst = append(dst, c)
		case c == '\r' && !bytes.HasPrefix(text[i+1:], []byte("\n")):
			dst = append(dst, '\n')
		}
	}
	return dst
}

func (r *Reader) atLineStart() bool { return len(r.text) == 0 || r.text[len(r.text)-1] == '\n' }

func (r *Reader) newline() {
	if r.reflowed {
		r.text = bytes.TrimRight(r.text, " ")
	}
	r.text = append(r.text, '\n')
	r.lineDone = false
}

// endLine ends the line, if one has begun.
func (r *Reader) endLine() {
	if r.lineDone || !r.atLineStart() {
		r.newline()
	}
}

// trimBlankLines removes the lines at either end of text that show nothing.
func trimBlankLines(text []byte) []byte {
	first := bytes.IndexFunc(text, isInk)
	if first < 0 {
		return nil
	}
	last := bytes.LastIndexFunc(text, isInk)
	if end := bytes.IndexByte(text[last:], '\n'); end >= 0 {
		text = text[:last+end]
	}
	return text[bytes.LastIndexByte(text[:first], '\n')+1:]
}

func isInk(r rune) bool { return r > ' ' || r == utf8.RuneError }

// dedent removes, in place, the indentation that all lines of text share.
func dedent(text []byte) []byte {
	margin := len(text)
	for line := range bytes.Lines(text) {
		if indent := bytes.IndexFunc(line, isInk); indent >= 0 {
			margin = min(margin, indent)
		}
	}
	out := text[:0]
	for line := range bytes.Lines(text) {
		out = append(out, line[min(margin, len(line)-1):]...)
	}
	return out
}
