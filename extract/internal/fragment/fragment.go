// Package fragment reads one element of a page into a tree. Most of a page is
// read as a stream, but a block of code or a formula has to be seen whole.
package fragment

import (
	"iter"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A Tree lists the nodes of an element in document order. Its first node is
// the element itself, and each part of it that a method returns is a Tree too.
type Tree []Node

// A Node is an element or a piece of text. It points into the page's source.
type Node struct {
	Kind lex.Kind // Start, Text or Literal
	Tag  lex.Tag
	Name []byte
	Data []byte // the text, or the attributes
	size int32  // of its Tree
}

// IsText reports whether n is text and not an element.
func (n *Node) IsText() bool { return n.Kind != lex.Start }

// AppendText appends the text that n is to dst.
func (n *Node) AppendText(dst []byte) []byte {
	if n.Kind == lex.Literal {
		return append(dst, n.Data...)
	}
	return lex.AppendUnescaped(dst, n.Data)
}

// Class returns the class attribute of an element.
func (n *Node) Class() []byte {
	if n.IsText() {
		return nil
	}
	class, _ := lex.Lookup(n.Data, "class")
	return class
}

// Pre returns the tree of a <pre> that holds text, with its character references intact.
func Pre(text []byte) Tree {
	return Tree{{Kind: lex.Start, Tag: lex.Pre, size: 2}, {Kind: lex.Text, Data: text, size: 1}}
}

// At returns the tree whose root is t[i].
func (t Tree) At(i int) Tree { return t[i : i+int(t[i].size)] }

// Children yields the trees directly under the root.
func (t Tree) Children() iter.Seq[Tree] {
	return func(yield func(Tree) bool) {
		for i := 1; i < len(t); i += int(t[i].size) {
			if !yield(t.At(i)) {
				return
			}
		}
	}
}

// Find returns the first element that matches, the root included, or nil.
func (t Tree) Find(match func(*Node) bool) Tree {
	for i := range t {
		if !t[i].IsText() && match(&t[i]) {
			return t.At(i)
		}
	}
	return nil
}

// FindTag returns the first element with a tag, or nil.
func (t Tree) FindTag(tag lex.Tag) Tree {
	return t.Find(func(n *Node) bool { return n.Tag == tag })
}

// FindClass returns the first element with a class, given in lower case, or nil.
func (t Tree) FindClass(class string) Tree {
	return t.Find(func(n *Node) bool { return lex.HasToken(n.Class(), class) })
}

// Text returns all the text in t.
func (t Tree) Text() string {
	var text []byte
	for i := range t {
		if t[i].IsText() {
			text = t[i].AppendText(text)
		}
	}
	return string(text)
}

// Bounds say where an element ends if its end tag does not come.
type Bounds struct {
	Open  *[256]int32        // is not 0 for the tags that are open around the element
	Stop  func(lex.Tag) bool // reports the start tags that cannot be inside it; may be nil
	Nodes int                // the most elements
	Depth int                // the most elements open at once
}

// An Ending says why reading ended.
type Ending uint8

// The endings.
const (
	Closed Ending = iota // by its own end tag, that of an element around it, or the page's end
	Stopped
	TooManyNodes
	TooDeep
)

// A Reader reads trees. It keeps its buffers from one to the next.
type Reader struct {
	Elements int // in the latest tree

	tree  Tree
	stack []int32    // the open elements, by their place in tree
	count [256]int32 // of each tag on the stack
}

// Read reads the element whose start tag comes next in l, and leaves l after
// it. The tree is valid until the next call.
func (r *Reader) Read(l *lex.Lexer, bounds Bounds) (Tree, Ending) {
	defer func(xml bool) { l.XML = xml }(l.XML)
	r.tree = r.tree[:0]
	r.Elements = 0
	ending := r.read(l, bounds)
	for len(r.stack) > 0 {
		r.pop()
	}
	return r.tree, ending
}

// Forget ends the use of the latest tree, so that it does not keep its page alive.
func (r *Reader) Forget() { clear(r.tree) }

func (r *Reader) read(l *lex.Lexer, bounds Bounds) Ending {
	// Comments can divide text into any number of nodes.
	const nodesPerElement = 4
	xml := l.XML
	for len(r.tree) == 0 || len(r.stack) > 0 {
		l.XML = xml || r.count[lex.Math] > 0 || r.count[lex.Svg] > 0
		switch kind := l.Next(); kind {
		case lex.EOF:
			return Closed
		case lex.Text, lex.Literal:
			r.tree = append(r.tree, Node{Kind: kind, Data: l.Data, size: 1})
		case lex.Start:
			if ending, ends := r.endsAtStart(l.Tag, bounds); ends {
				l.Seek(l.Offset)
				return ending
			}
			r.start(l)
		case lex.End:
			if r.count[l.Tag] > 0 {
				r.close(l.Tag)
			} else if bounds.Open[l.Tag] != 0 && (!l.Tag.Is(lex.Phrase) || !r.tree[0].Tag.Is(lex.Block)) {
				l.Seek(l.Offset)
				return Closed
			}
		}
		if r.Elements > bounds.Nodes || len(r.tree) > nodesPerElement*bounds.Nodes {
			return TooManyNodes
		}
		if len(r.stack) > bounds.Depth {
			return TooDeep
		}
	}
	return Closed
}

func (r *Reader) endsAtStart(tag lex.Tag, bounds Bounds) (ending Ending, ends bool) {
	switch {
	case len(r.tree) == 0:
		return Closed, false
	case r.tree[0].Tag == lex.P && tag.Is(lex.Block):
		return Closed, true
	case tag.Is(lex.Tabular) && tag != lex.Table && r.count[lex.Table] == 0 && bounds.Open[lex.Table] != 0:
		return Closed, true // the next cell of the table around it
	}
	return Stopped, bounds.Stop != nil && bounds.Stop(tag)
}

func (r *Reader) start(l *lex.Lexer) {
	tag := l.Tag
	if tag.Is(lex.Frame) {
		return
	}
	switch tag {
	case lex.Tr:
		r.closeIfInnermost(lex.Td)
		r.closeIfInnermost(lex.Tr)
	case lex.Td, lex.Li, lex.P:
		r.closeIfInnermost(tag)
	}
	r.Elements++
	r.tree = append(r.tree, Node{Kind: lex.Start, Tag: tag, Name: l.Name(), Data: l.Data, size: 1})
	if tag.Is(lex.Void|lex.Raw) || l.SelfClosing && (l.XML || !tag.Is(lex.Block)) {
		return
	}
	r.stack = append(r.stack, int32(len(r.tree)-1))
	r.count[tag]++
}

func (r *Reader) closeIfInnermost(tag lex.Tag) {
	if n := len(r.stack); n > 1 && r.tree[r.stack[n-1]].Tag == tag {
		r.pop()
	}
}

// close closes the innermost element with a tag, and all inside it.
func (r *Reader) close(tag lex.Tag) {
	for open := r.count[tag]; r.count[tag] == open; {
		r.pop()
	}
}

func (r *Reader) pop() {
	at := r.stack[len(r.stack)-1]
	r.stack = r.stack[:len(r.stack)-1]
	r.tree[at].size = int32(len(r.tree)) - at
	r.count[r.tree[at].Tag]--
}
