// Package outline reduces an HTML page, in one pass, to its lines of text and
// the elements that hold them. An extraction engine only has to choose among
// the lines, so none can join, split, cut or repeat words.
package outline

import (
	"errors"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// The errors of a page that is past a limit.
var (
	ErrNodes = errors.New("too many elements")
	ErrDepth = errors.New("elements nested too deeply")
)

// Limits bound the work that a page can cause.
type Limits struct {
	Nodes int // start tags, and lines
	Depth int // elements open at once
}

// A Page is the outline of an HTML page. Parse reuses its memory.
type Page struct {
	// Elements are those that hold text, parents before children. The first
	// stands for the whole page and is its own parent.
	Elements []Element
	Lines    []Line

	text []byte // every line, each followed by a newline
}

// An Element is an HTML element with text in it.
type Element struct {
	Attributes
	Extent // of the lines that lie wholly inside
	Tag    lex.Tag
	Hints  Hint
	Parent int32
	Block  int32 // the nearest block element: itself or an ancestor
	First  int32 // its first line, if it has any
	Count  int32 // how many lines it has

	inner Hint // of it and its descendants, with an <h1> as an Article
}

// Attributes are those that tell what an element is for. They point into the page's source.
type Attributes struct {
	Class, ID, Role, ItemProp []byte
}

// An Extent measures text, in characters other than white space. A Chinese,
// Japanese or Korean character says more than a letter, and counts as three.
type Extent struct {
	Size   int32
	Linked int32 // the part of Size inside links
	Links  int32 // how many links
	Prose  int32 // the part of Size that is not linked, less what a label would take
}

// labelSize is the size up to which a line may be a label and not prose.
const labelSize = 30

func (e *Extent) add(other Extent) {
	e.Size += other.Size
	e.Linked += other.Linked
	e.Links += other.Links
	e.Prose += other.Prose
}

// A Line is a paragraph, heading, list item or table row. Its text holds
// newlines where the page has a single <br> or is preformatted.
type Line struct {
	Extent
	Owner      int32 // the innermost element that holds all of it
	AfterImage bool  // an image stands between it and the line before
	start, end int
}

// Text returns the text of line i, which is never empty.
func (p *Page) Text(i int) []byte { return p.text[p.Lines[i].start:p.Lines[i].end] }

// AppendLines appends the lines to keep to dst, each followed by a newline.
func (p *Page) AppendLines(dst []byte, keep []bool) []byte {
	for i, line := range p.Lines {
		if keep[i] {
			dst = append(dst, p.text[line.start:line.end+1]...)
		}
	}
	return dst
}

// Holds reports whether line i lies inside e.
func (e *Element) Holds(i int) bool { return uint32(int32(i)-e.First) < uint32(e.Count) }

// SetLines replaces the page's lines with some of them, and measures the elements again.
func (p *Page) SetLines(lines []Line) {
	p.Lines = lines
	for i := range p.Elements {
		e := &p.Elements[i]
		e.Extent, e.First, e.Count, e.inner = Extent{}, 0, 0, e.Hints
		if e.Tag == lex.H1 {
			e.inner |= Article
		}
	}
	for i := range p.Lines {
		line := &p.Lines[i]
		line.Prose = max(0, line.Size-line.Linked-labelSize)
		p.Elements[line.Owner].include(line.Extent, int32(i), 1)
	}
	for i := len(p.Elements) - 1; i > 0; i-- {
		if e := &p.Elements[i]; e.Count > 0 {
			p.Elements[e.Parent].include(e.Extent, e.First, e.Count)
			p.Elements[e.Parent].inner |= e.inner
		}
	}
}

// Wraps reports whether e seems to hold the body of the page, whatever its name
// says: wrappers are often named after a sidebar next to them, or never closed.
func (p *Page) Wraps(e *Element) bool {
	switch {
	case 2*e.Prose <= p.Elements[0].Prose:
		return false
	case e.inner&(Main|Story|Article) != 0:
		return true
	}
	return !p.HasMain() && e.Tag != lex.Footer && e.Tag != lex.Aside
}

// HasMain reports whether any element is named as the main part of the page.
func (p *Page) HasMain() bool { return p.Elements[0].inner&(Main|Story) != 0 }

func (e *Element) include(extent Extent, first, count int32) {
	if e.Count == 0 || first < e.First {
		e.First = first
	}
	e.Count += count
	e.add(extent)
}
