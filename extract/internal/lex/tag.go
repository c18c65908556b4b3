package lex

import "math/bits"

// A Tag identifies an element name. Names outside the table share the values
// above it by hash, which is enough to pair their start and end tags.
type Tag uint8

// The tags that callers tell apart.
const (
	Unknown Tag = iota
	A
	Address
	Article
	Aside
	B
	Blockquote
	Body
	Br
	Button
	Caption
	Dd
	Details
	Dialog
	Div
	Dl
	Dt
	Em
	Fieldset
	Figcaption
	Figure
	Footer
	Form
	H1
	H2
	H3
	H4
	H5
	H6
	Header
	I
	Img
	Label
	Li
	Main
	Menu
	Nav
	Noscript
	Ol
	P
	Pre
	Rp
	Rt
	Section
	Small
	Span
	Strong
	Summary
	Table
	Td
	Th
	Time
	Tr
	Ul
	script
)

// A Trait is a set of properties of a tag.
type Trait uint8

// The traits of tags.
const (
	Block   Trait = 1 << iota // starts and ends a line
	Heading                   // h1 to h6
	Tabular                   // a table, row or cell
	Phrase                    // styles a run of text, and cannot close a block
	Void                      // has no content
	Mute                      // holds nothing that is read as text
	Frame                     // adds nothing to the structure of the text
	raw                       // holds no markup: the lexer skips it whole
)

var tags = [256]struct {
	name   string
	traits Trait
}{
	A:          {"a", Phrase},
	Address:    {"address", Block},
	Article:    {"article", Block},
	Aside:      {"aside", Block},
	B:          {"b", Phrase},
	Blockquote: {"blockquote", Block},
	Body:       {"body", Frame},
	Br:         {"br", Void},
	Button:     {"button", Mute},
	Caption:    {"caption", Block},
	Dd:         {"dd", Block},
	Details:    {"details", Block},
	Dialog:     {"dialog", Block},
	Div:        {"div", Block},
	Dl:         {"dl", Block},
	Dt:         {"dt", Block},
	Em:         {"em", Phrase},
	Fieldset:   {"fieldset", Block},
	Figcaption: {"figcaption", Block},
	Figure:     {"figure", Block},
	Footer:     {"footer", Block},
	Form:       {"form", Block},
	H1:         {"h1", Block | Heading},
	H2:         {"h2", Block | Heading},
	H3:         {"h3", Block | Heading},
	H4:         {"h4", Block | Heading},
	H5:         {"h5", Block | Heading},
	H6:         {"h6", Block | Heading},
	Header:     {"header", Block},
	I:          {"i", Phrase},
	Img:        {"img", Void},
	Label:      {"label", Phrase},
	Li:         {"li", Block},
	Main:       {"main", Block},
	Menu:       {"menu", Block},
	Nav:        {"nav", Block},
	Noscript:   {"noscript", 0},
	Ol:         {"ol", Block},
	P:          {"p", Block},
	Pre:        {"pre", Block},
	Rp:         {"rp", Mute},
	Rt:         {"rt", Mute},
	Section:    {"section", Block},
	Small:      {"small", Phrase},
	Span:       {"span", Phrase},
	Strong:     {"strong", Phrase},
	Summary:    {"summary", Block},
	Table:      {"table", Block | Tabular},
	Td:         {"td", Block | Tabular},
	Th:         {"th", Block | Tabular},
	Time:       {"time", Phrase},
	Tr:         {"tr", Block | Tabular},
	Ul:         {"ul", Block},
	script:     {"script", raw},

	{"style", raw}, {"title", raw}, {"textarea", raw}, {"iframe", raw}, {"noembed", raw},
	{"noframes", raw},
	{"html", Frame}, {"head", Frame}, {"tbody", Frame}, {"thead", Frame}, {"tfoot", Frame},
	{"colgroup", Frame}, {"frameset", Frame},
	{"area", Void}, {"base", Void}, {"col", Void}, {"embed", Void}, {"frame", Void},
	{"input", Void}, {"link", Void}, {"meta", Void}, {"param", Void}, {"source", Void},
	{"track", Void}, {"wbr", Void},
	{"hr", Block | Void},
	{"center", Block}, {"hgroup", Block}, {"legend", Block},
	{"svg", Mute}, {"template", Mute}, {"select", Mute}, {"datalist", Mute}, {"audio", Mute},
	{"video", Mute}, {"canvas", Mute}, {"annotation", Mute},
	{"abbr", Phrase}, {"big", Phrase}, {"cite", Phrase}, {"code", Phrase}, {"font", Phrase},
	{"mark", Phrase}, {"nobr", Phrase}, {"s", Phrase}, {"sub", Phrase}, {"sup", Phrase},
	{"tt", Phrase}, {"u", Phrase},
}

// Is reports whether t has any of the traits.
func (t Tag) Is(traits Trait) bool { return tags[t].traits&traits != 0 }

// String returns the tag's name, or "" for one outside the table.
func (t Tag) String() string { return tags[t].name }

const firstHashed = 128

type slot struct {
	key uint64
	tag Tag
}

// slots is an open-addressed table from the key of a name to its tag.
var slots = func() (table [512]slot) {
	for tag, info := range tags {
		if info.name == "" {
			continue
		}
		var key uint64
		for _, c := range []byte(info.name) {
			key = extend(key, c)
		}
		i := home(key)
		for table[i].tag != Unknown {
			i = (i + 1) % len(table)
		}
		table[i] = slot{key, Tag(tag)}
	}
	return table
}()

// extend adds one byte of a name to its key, ignoring case.
func extend(key uint64, c byte) uint64 { return bits.RotateLeft64(key, 7) ^ uint64(c|0x20) }

func home(key uint64) int { return int(key * 0x9e3779b97f4a7c15 >> 55) }

func lookup(key uint64) Tag {
	for i := home(key); slots[i].tag != Unknown; i = (i + 1) % len(slots) {
		if slots[i].key == key {
			return slots[i].tag
		}
	}
	return firstHashed | Tag(home(key))
}
