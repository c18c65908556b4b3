// Package outline reduces an HTML page, in one pass, to its lines of text and
// the elements that hold them. An extraction engine only has to choose among
// the lines, so none can join, split, cut or repeat words.
//
// The text of a line has no marks. What else the page says about it, such as
// its place in a list or which of its words are an exponent, is kept beside it
// for package render.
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
	// Items are those of its lists. The first stands for no item.
	Items []Item

	Title       []byte // the text of <title>
	Description []byte // the first that a <meta> gives
	Language    []byte // the lang attribute of <html>
	LoadsMath   bool   // it loads a script that renders TeX

	// LinkedData holds the bodies of its JSON-LD scripts.
	LinkedData [][]byte

	text   []byte // every line, each followed by a newline
	spans  []Span
	blocks [][]byte // the language of each block of code
	rows   []TableRow
	cells  []Cell
	tables []tableColumns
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

// A Kind says what a line is.
type Kind uint8

// The kinds of line.
const (
	Paragraph    Kind = iota // or a heading, or the text of a list item
	Code                     // a whole block
	Formula                  // alone, but for its number or punctuation
	Row                      // of a table of data
	Preformatted             // prose that keeps the page's newlines
)

// A Line is a paragraph, heading, list item, table row or block of code. Its
// text holds newlines where the page has a single <br> or is preformatted.
type Line struct {
	Extent
	Owner      int32 // the innermost element that holds all of it
	Item       int32 // the innermost list item that holds it, or 0
	Kind       Kind
	Heading    uint8 // its level, or 0
	AfterImage bool  // an image stands between it and the line before
	HasFormula bool
	Styles     Style // all that occur in it

	start, end int32
	span       int32 // its first
	detail     int32 // its place in blocks or rows
}

// Text returns the text of line i, which is never empty. A formula is there as
// its bare TeX, and cells are a space apart. Bytes of the page that are not
// UTF-8 stay as they are.
func (p *Page) Text(i int) []byte { return p.text[p.Lines[i].start:p.Lines[i].end] }

// CodeLanguage returns the language that the page names for line i, which is Code.
func (p *Page) CodeLanguage(i int) []byte { return p.blocks[p.Lines[i].detail] }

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
