package outline

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/code"
	"github.com/refinedweb-go/refinedweb/extract/internal/formula"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A role is a set of things that an element may be, which call for a closer look.
type role uint16

const (
	codeRole      role = 1 << iota // a block of code
	gutterRole                     // the line numbers beside one
	renderedRole                   // a formula as a renderer drew it
	sourceRole                     // a formula's TeX, as its text
	carrierRole                    // it may have a formula's TeX in an attribute
	asideRole                      // a note, cell or box within the line, which style sets apart
	unmarkedRole                   // a list or item that shows no bullet or number
	monospaceRole                  // set in a typewriter's font, as code may be
	invisibleRole                  // it takes up room in the line, but shows nothing
	quotedRole                     // a quotation, whose marks the browser adds
)

// A description is what an element's tag and attributes say of it.
type description struct {
	hints Hint
	style Style
	role  role
}

func (d *description) add(other description) {
	d.hints |= other.hints
	d.style |= other.style
	d.role |= other.role
}

// describe fills in e's Attributes and Hints, and returns the rest of what attrs say.
func (p *Parser) describe(e *Element, attrs []byte) description {
	var d description
	for len(attrs) > 0 {
		var name, value []byte
		name, value, attrs = lex.Attribute(attrs)
		switch {
		case lex.Equal(name, "class"):
			e.Class = value
			d.add(p.describeClasses(value))
			if e.Tag == lex.Span {
				d.style |= p.sheet.styleOf(value)
			}
			if e.Tag.Is(lex.Phrase) && (string(value) == "d-none" || string(value) == "hidden") {
				d.hints |= Undisplayed
			}
		case lex.Equal(name, "href"):
			if e.Tag == lex.A {
				d.style |= linkStyle(value)
			}
		case lex.Equal(name, "id"):
			e.ID = value
		case lex.Equal(name, "style"):
			d.add(p.styles.get(value, describeStyle))
		case lex.Equal(name, "role"):
			e.Role = value
			d.add(describeRole(value))
		case lex.Equal(name, "itemprop"):
			e.ItemProp = value
		case lex.Equal(name, "hidden") && e.Tag.Is(lex.Phrase):
			d.hints |= Undisplayed
		case lex.Equal(name, "hidden"), lex.Equal(name, "aria-hidden") && string(value) == "true" && e.Tag.Is(lex.Block):
			d.hints |= Hidden
		case formula.IsSourceAttribute(name):
			d.role |= carrierRole
		}
	}
	if e.Tag.Is(lex.Heading) {
		e.ID = nil // made from the heading's own words
	}
	e.Hints = tagHints[e.Tag] | d.hints
	if len(e.ID)+len(e.Role)+len(e.ItemProp) > 0 {
		e.Hints |= nameHints(e.ID) | nameHints(e.Role) | nameHints(e.ItemProp)
	}
	return d.forTag(e.Tag)
}

// forTag adds what a tag says, and drops what cannot be true of it.
func (d description) forTag(tag lex.Tag) description {
	if tag.Is(lex.Block) {
		d.style &= struck
		d.role &^= asideRole
	}
	if own := tagStyles[tag]; own&Scripts != 0 || d.style&Scripts == raised|lowered {
		d.style &^= Scripts
	}
	d.style |= tagStyles[tag]
	switch {
	case tag.Is(lex.Preformatted), tag == lex.Code:
		d.role |= codeRole
	case tag == lex.Tt:
		d.role |= monospaceRole
	case tag == lex.Math, tag == lex.MathJax:
		d.role |= renderedRole
	case tag.Is(lex.Heading), tag == lex.A, tag == lex.Li, tag == lex.Tr:
		d.role &= unmarkedRole
	}
	return d
}

func describeRole(role []byte) description {
	switch string(role) {
	case "doc-noteref":
		return description{style: Note}
	case "cell", "gridcell", "columnheader", "rowheader":
		return description{role: asideRole}
	}
	return description{}
}

func linkStyle(href []byte) Style {
	if bytes.IndexByte(href, '#') >= 0 {
		return Link | Anchor
	}
	return Link
}

func (p *Parser) describeClasses(classes []byte) description {
	if len(classes) == 0 {
		return description{}
	}
	return p.classLists.get(classes, func(classes []byte) (d description) {
		for class := range lex.Tokens(classes) {
			d.add(p.classes.get(class, describeClass))
		}
		return d
	})
}

func describeClass(class []byte) description {
	d := description{hints: nameHints(class)}
	switch string(class) {
	case "superscript", "sup", "align-super":
		d.style |= raised
	case "subscript", "align-sub":
		d.style |= lowered
	case "line-through", "strikethrough", "strike", "text-decoration-line-through":
		d.style |= struck
	case "footnote-ref", "footnote-reference", "footnoteRef", "footnote-anchor", "footnote-link", "noteref", "fnref",
		"footnote", "reference", "ltx_note_mark", "sidenote-number", "footref":
		d.style |= Note
	case "overline":
		d.style |= overlined
	case "whitespace-pre", "font-mono", "font-monospace":
		d.role |= monospaceRole
	case "sidenote", "marginnote", "block", "d-block":
		d.role |= asideRole
	case "ltx_note_outer", "mw-cite-backlink":
		d.hints |= Undisplayed // a tooltip that repeats a footnote's mark, and links back from one
	case "offscreen", "a-offscreen":
		d.role |= invisibleRole
	case "list-unstyled", "list-none", "blockList", "blockListLast":
		d.role |= unmarkedRole
	}
	switch {
	case code.IsBlockClass(class):
		d.role |= codeRole
	case formula.IsRenderedClass(class):
		d.role |= renderedRole
	case formula.IsSourceClass(class):
		d.role |= sourceRole | carrierRole
	case code.IsGutterClass(class):
		d.role |= gutterRole
	}
	return d
}
