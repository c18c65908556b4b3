package outline

import (
	"bytes"
	"strconv"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// An Item is an item of a list.
type Item struct {
	Parent int32 // the item that its list is in, or 0
	Number int32
	// Marker is '-' for a bullet, or the type of a numbered list: '1', 'a',
	// 'A', 'i' or 'I'. It is 0 where the item only lays out the page.
	Marker byte

	firstLine int32 // how many lines came before it
	previous  int32 // the item before it in its list, or 0
}

// An openList is a list whose end has not come.
type openList struct {
	marker     byte
	next, step int32
	// countsDown says that the numbers end at 1, and so are known only at the
	// list's end. Until then they fall from 0.
	countsDown bool
	last       int32 // its latest Item
}

func isList(tag lex.Tag) bool { return tag == lex.Ul || tag == lex.Ol || tag == lex.Menu }

func (p *Parser) startList(tag lex.Tag, attrs []byte) {
	list := openList{marker: '-'}
	if tag == lex.Ol {
		list = openList{marker: numbering(attrs), next: 1, step: 1}
		start, hasStart := integer(attrs, "start")
		if _, reversed := lex.Lookup(attrs, "reversed"); reversed {
			list.next, list.step = 0, -1
			list.countsDown = !hasStart
		}
		if hasStart {
			list.next = start
		}
	}
	p.lists = append(p.lists, list)
}

// numbering returns the Marker of a numbered list's items.
func numbering(attrs []byte) byte {
	style, _ := lex.Lookup(attrs, "style")
	class, _ := lex.Lookup(attrs, "class")
	for _, named := range []struct {
		marker       byte
		style, class string
	}{
		{'a', "lower-alpha", "loweralpha"}, {'a', "lower-latin", "lower-alpha"}, {'A', "upper-alpha", "upperalpha"},
		{'A', "upper-latin", "upper-alpha"}, {'i', "lower-roman", "lowerroman"}, {'I', "upper-roman", "upperroman"},
	} {
		if bytes.Contains(style, []byte(named.style)) || lex.HasToken(class, named.class) {
			return named.marker
		}
	}
	if kind, _ := lex.Lookup(attrs, "type"); len(kind) == 1 && bytes.ContainsAny(kind, "aAiI") {
		return kind[0]
	}
	return '1'
}

// integer returns the number that an attribute's value starts with.
func integer(attrs []byte, name string) (n int32, ok bool) {
	const mostDigits = 8
	value, _ := lex.Lookup(attrs, name)
	value = bytes.TrimSpace(value)
	end := 0
	for end < min(len(value), mostDigits) && (ascii.IsDigit(value[end]) || end == 0 && value[0] == '-') {
		end++
	}
	if end == 0 {
		return 0, false
	}
	parsed, err := strconv.Atoi(string(value[:end]))
	return int32(parsed), err == nil
}

// numberItem returns the number of the item that starts. Items without text count too.
func (p *Parser) numberItem(attrs []byte) int32 {
	list := &p.lists[len(p.lists)-1]
	if list.step == 0 {
		return 0
	}
	if value, ok := integer(attrs, "value"); ok && !list.countsDown {
		list.next = value
	}
	number := list.next
	list.next += list.step
	return number
}

// buildItem gives an open <li> its Item. parent is the element that holds it.
func (p *Parser) buildItem(o, parent *open, hints Hint) {
	list := &p.lists[o.list]
	item := Item{Parent: parent.item, Number: o.number, Marker: list.marker, firstLine: o.lines, previous: list.last}
	if (o.role|parent.role)&unmarkedRole != 0 || hints&(Post|Comments|Teaser) != 0 {
		item.Marker = 0
	}
	o.item = int32(len(p.page.Items))
	list.last = o.item
	p.page.Items = append(p.page.Items, item)
}

func (p *Parser) endList() {
	list := p.lists[len(p.lists)-1]
	p.lists = p.lists[:len(p.lists)-1]
	for i := list.last; list.countsDown && i != 0; i = p.page.Items[i].previous {
		p.page.Items[i].Number -= list.next
	}
}
