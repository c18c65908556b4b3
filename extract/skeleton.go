package extract

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// go-trafilatura walks its input some hundred times, clones it ten times,
// guesses the language of the result, and loses or joins text next to the
// elements that it removes. But it judges text by little more than length.
// So it is handed a skeleton: the elements that it tells apart, and for each
// line a stand-in with the line's length and links. A stand-in starts with one
// character that numbers its line, which is how the result leads back to the text.

const (
	firstMark = 0x10000 // numbers line 0
	maxLines  = 1 << 20 // as many as there are characters from firstMark on

	// The library's time grows with the square of the depth and of the number
	// of <p>s. Deeper wrappers are left out, and later paragraphs become
	// <blockquote>s, which it keeps just the same.
	maxSkeletonDepth = 48
	maxParagraphs    = 400

	// The library takes some kilobytes for each line. After this many, a line
	// that is marked up like the one before has no stand-in, and shares its fate.
	manyLines = 2000

	maxStandIn   = 2000 // above all of the library's thresholds
	maxLinks     = 6    // of one stand-in
	maxLabel     = 24   // up to this length, the library sees the words: it drops "Print" and the like
	minParagraph = 50   // from this size, loose text counts as a paragraph
)

// The library guesses the language of its result. That is slow for the Latin
// script and instant for Greek, so stand-ins end in enough of it to win.
const greekLetters = 6

var filler = strings.Repeat(".", maxStandIn) + strings.Repeat("ω", greekLetters)

// fill returns n characters that mean nothing.
func fill(n int) string {
	n = max(n, 0)
	return filler[len(filler)-n-min(n, greekLetters):]
}

// markLines sets keep for the lines whose stand-ins are in text.
func markLines(text string, keep []bool) {
	for _, r := range text {
		if r >= firstMark {
			keep[r-firstMark] = true
		}
	}
}

// follows reports whether line i shares the stand-in of the line before.
func follows(page *outline.Page, i int) bool {
	if i < manyLines {
		return false
	}
	line, before := &page.Lines[i], &page.Lines[i-1]
	a, b := &page.Elements[line.Owner], &page.Elements[before.Owner]
	return line.Links == before.Links && (line.Linked == line.Size) == (before.Linked == before.Size) &&
		(a == b || a.Count+b.Count == 2 && a.Parent == b.Parent && a.Tag == b.Tag && a.Hints == b.Hints && bytes.Equal(a.Class, b.Class))
}

// A bone is where an element's content goes in the skeleton.
type bone struct {
	node   *html.Node // nil if the element is left out with its content
	depth  int
	placed bool
}

type skeletonBuilder struct {
	page       *outline.Page
	bones      []bone
	paragraphs int
}

// skeleton returns the tree that the library sees in place of page.
func skeleton(page *outline.Page) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	document := addElement(root, "html")
	head := addElement(document, "head")
	// Given these, the library does not search the page for them.
	for _, name := range []string{"title", "author"} {
		addElement(head, "meta").Attr = []html.Attribute{{Key: "name", Val: name}, {Key: "content", Val: "Not Needed"}}
	}
	b := skeletonBuilder{page: page, bones: make([]bone, len(page.Elements))}
	body := addElement(document, "body")
	if !page.HasMain() {
		// Without a container to start from, the library takes no heading or list.
		body = addElement(body, "main")
	}
	b.bones[0] = bone{node: body, placed: true}
	for i := range page.Lines {
		if !follows(page, i) {
			b.addLine(i)
		}
	}
	return root
}

// place returns the bone of element i, adding it and its ancestors if need be.
func (b *skeletonBuilder) place(i int32) bone {
	if b.bones[i].placed {
		return b.bones[i]
	}
	e := &b.page.Elements[i]
	at := b.place(e.Parent)
	if at.node == nil || b.unwanted(e) {
		at.node = nil
	} else if name := b.nameOf(e); name != "" && at.depth < maxSkeletonDepth {
		at.node = addElement(at.node, name)
		at.node.Attr = attributes(e)
		at.depth++
	}
	b.bones[i] = at
	return at
}

// unwanted reports whether e is something that the library always removes.
func (b *skeletonBuilder) unwanted(e *outline.Element) bool {
	switch e.Tag {
	case lex.Nav, lex.Aside, lex.Footer, lex.Menu, lex.Dialog, lex.Form, lex.Fieldset, lex.Noscript:
		return !b.page.Wraps(e)
	case lex.Figcaption, lex.Label, lex.Time:
		return true
	}
	return false
}

// nameOf returns the name that e has in the skeleton, or "" if only its content is there.
func (b *skeletonBuilder) nameOf(e *outline.Element) string {
	plain := len(e.Class)+len(e.ID)+len(e.Role)+len(e.ItemProp) == 0 && e.Hints&(outline.Hidden|outline.Undisplayed) == 0
	switch e.Tag {
	case lex.Article, lex.Main, lex.Section, lex.Header, lex.Ul, lex.Ol, lex.Dl, lex.Li, lex.Dd, lex.Dt:
		return e.Tag.String()
	case lex.Table:
		return "div"
	case lex.Span:
		if !plain {
			return "span"
		}
	}
	switch {
	case e.Count == 1 && e.Tag.Is(lex.Heading):
		return e.Tag.String()
	case e.Count == 1 && (e.Tag == lex.P || e.Tag == lex.Tr):
		return b.paragraph()
	case !e.Tag.Is(lex.Block), plain && e.Count == b.page.Elements[e.Parent].Count:
		return ""
	}
	return "div"
}

func (b *skeletonBuilder) paragraph() string {
	if b.paragraphs++; b.paragraphs > maxParagraphs {
		return "blockquote"
	}
	return "p"
}

func attributes(e *outline.Element) (attrs []html.Attribute) {
	add := func(key string, value []byte) {
		if len(value) > 0 {
			attrs = append(attrs, html.Attribute{Key: key, Val: string(value)})
		}
	}
	add("class", e.Class)
	add("id", e.ID)
	add("role", e.Role)
	add("itemprop", e.ItemProp)
	if e.Hints&(outline.Hidden|outline.Undisplayed) != 0 {
		add("aria-hidden", []byte("true"))
	}
	return attrs
}

// addLine adds the stand-in for line i, in an element that holds nothing else.
func (b *skeletonBuilder) addLine(i int) {
	line := &b.page.Lines[i]
	node := b.place(line.Owner).node
	if node == nil {
		return
	}
	block := &b.page.Elements[b.page.Elements[line.Owner].Block]
	switch tag := block.Tag; {
	case block.Count == 1 && b.bones[line.Owner].depth < maxSkeletonDepth &&
		(tag.Is(lex.Heading) || tag == lex.P || tag == lex.Tr || tag == lex.Li || tag == lex.Dd || tag == lex.Dt):
	case line.Size >= minParagraph || tag != lex.Div || block.Count > 1:
		node = addElement(node, b.paragraph())
	default:
		node = addElement(node, "div")
	}
	b.addStandIn(node, i)
}

func (b *skeletonBuilder) addStandIn(node *html.Node, i int) {
	line, text := &b.page.Lines[i], b.page.Text(i)
	length := int(min(line.Size+line.Size/6, maxStandIn)) // with its spaces
	mark := string(rune(firstMark + i))
	links := int(min(line.Links, maxLinks))
	linked := int(int64(length) * int64(line.Linked) / int64(line.Size))
	if len(text) <= maxLabel && links == 0 && utf8.RuneCount(text) == len(text) {
		addText(node, mark+string(text[min(linked, len(text)):]))
	} else if links == 0 || linked < length {
		addText(node, mark+fill(length-1-linked))
		mark = "."
	}
	for range links {
		addText(addElement(node, "a"), mark+fill(linked/links-1))
		mark = "."
	}
}

func addElement(parent *html.Node, name string) *html.Node {
	node := &html.Node{Type: html.ElementNode, Data: name}
	parent.AppendChild(node)
	return node
}

func addText(parent *html.Node, text string) {
	parent.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}
