package lex

import (
	"encoding/binary"
	"math/bits"
)

// A Tag identifies an element name. Names outside the table share the values
// above it by hash, which is enough to pair their start and end tags.
type Tag uint8

// The tags that callers tell apart.
const (
	Unknown Tag = iota
	A
	Address
	Annotation
	Article
	Aside
	B
	Base
	Blockquote
	Body
	Br
	Button
	Caption
	Cite
	Code
	Dd
	Del
	Desc
	Details
	Dialog
	Div
	Dl
	Dt
	Em
	Fieldset
	Figcaption
	Figure
	Font
	Footer
	ForeignObject
	Form
	H1
	H2
	H3
	H4
	H5
	H6
	HTML
	Header
	I
	Img
	Input
	Kbd
	Label
	Li
	Link
	Listing
	Main
	Math
	MathJax
	Menu
	Meta
	Nav
	Noscript
	Ol
	P
	Plaintext
	Pre
	Q
	Rp
	Rt
	S
	Samp
	Script
	Section
	Select
	Small
	Span
	Strike
	Strong
	Style
	Sub
	Summary
	Sup
	Svg
	Table
	Tbody
	Td
	Template
	Textarea
	Th
	Thead
	Time
	Title
	Tr
	Tt
	Ul
	Var
	Xmp
)

// A Trait is a set of properties of a tag.
type Trait uint16

// The traits of tags.
const (
	Block        Trait = 1 << iota // starts and ends a line
	Heading                        // h1 to h6
	Tabular                        // a table, row or cell
	Preformatted                   // keeps its white space
	Phrase                         // styles a run of text, and cannot close a block
	Void                           // has no content
	Mute                           // holds nothing that is read as text
	Frame                          // adds nothing to the structure of the text
	Raw                            // holds no markup: its content is the Body of its Start token
	Breakout                       // ends any SVG or MathML that is still open
)

var tags = [256]struct {
	name   string
	traits Trait
}{
	A:             {"a", Phrase},
	Address:       {"address", Block},
	Annotation:    {"annotation", Mute},
	Article:       {"article", Block},
	Aside:         {"aside", Block},
	B:             {"b", Phrase | Breakout},
	Base:          {"base", Void},
	Blockquote:    {"blockquote", Block | Breakout},
	Body:          {"body", Frame | Breakout},
	Br:            {"br", Void | Breakout},
	Button:        {"button", Mute},
	Caption:       {"caption", Block},
	Cite:          {"cite", Phrase},
	Code:          {"code", Phrase | Breakout},
	Dd:            {"dd", Block | Breakout},
	Del:           {"del", Phrase},
	Desc:          {"desc", 0},
	Details:       {"details", Block},
	Dialog:        {"dialog", Block},
	Div:           {"div", Block | Breakout},
	Dl:            {"dl", Block | Breakout},
	Dt:            {"dt", Block | Breakout},
	Em:            {"em", Phrase | Breakout},
	Fieldset:      {"fieldset", Block},
	Figcaption:    {"figcaption", Block},
	Figure:        {"figure", Block},
	Font:          {"font", Phrase},
	Footer:        {"footer", Block},
	ForeignObject: {"foreignobject", 0},
	Form:          {"form", Block},
	H1:            {"h1", Block | Heading | Breakout},
	H2:            {"h2", Block | Heading | Breakout},
	H3:            {"h3", Block | Heading | Breakout},
	H4:            {"h4", Block | Heading | Breakout},
	H5:            {"h5", Block | Heading | Breakout},
	H6:            {"h6", Block | Heading | Breakout},
	HTML:          {"html", Frame},
	Header:        {"header", Block},
	I:             {"i", Phrase | Breakout},
	Img:           {"img", Void | Breakout},
	Input:         {"input", Void},
	Kbd:           {"kbd", Phrase},
	Label:         {"label", Phrase},
	Li:            {"li", Block | Breakout},
	Link:          {"link", Void},
	Listing:       {"listing", Block | Preformatted | Breakout},
	Main:          {"main", Block},
	Math:          {"math", 0},
	MathJax:       {"mjx-container", 0},
	Menu:          {"menu", Block | Breakout},
	Meta:          {"meta", Void | Breakout},
	Nav:           {"nav", Block},
	Noscript:      {"noscript", 0},
	Ol:            {"ol", Block | Breakout},
	P:             {"p", Block | Breakout},
	Plaintext:     {"plaintext", Block | Preformatted},
	Pre:           {"pre", Block | Preformatted | Breakout},
	Q:             {"q", Phrase},
	Rp:            {"rp", Mute},
	Rt:            {"rt", Mute},
	S:             {"s", Phrase | Breakout},
	Samp:          {"samp", Phrase},
	Script:        {"script", Raw},
	Section:       {"section", Block},
	Select:        {"select", Mute},
	Small:         {"small", Phrase | Breakout},
	Span:          {"span", Phrase | Breakout},
	Strike:        {"strike", Phrase | Breakout},
	Strong:        {"strong", Phrase | Breakout},
	Style:         {"style", Raw},
	Sub:           {"sub", Phrase | Breakout},
	Summary:       {"summary", Block},
	Sup:           {"sup", Phrase | Breakout},
	Svg:           {"svg", Mute},
	Table:         {"table", Block | Tabular | Breakout},
	Tbody:         {"tbody", Frame},
	Td:            {"td", Block | Tabular},
	Template:      {"template", Mute},
	Textarea:      {"textarea", Raw},
	Th:            {"th", Block | Tabular},
	Thead:         {"thead", Frame},
	Time:          {"time", Phrase},
	Title:         {"title", Raw},
	Tr:            {"tr", Block | Tabular},
	Tt:            {"tt", Phrase | Breakout},
	Ul:            {"ul", Block | Breakout},
	Var:           {"var", Phrase | Breakout},
	Xmp:           {"xmp", Block | Preformatted},

	{"path", 0}, {"use", 0}, {"g", 0}, {"option", 0}, {"picture", 0}, // common, so worth finding quickly
	{"iframe", Raw}, {"noembed", Raw}, {"noframes", Raw},
	{"head", Frame}, {"tfoot", Frame}, {"colgroup", Frame}, {"frameset", Frame},
	{"area", Void}, {"col", Void}, {"embed", Void | Breakout}, {"frame", Void},
	{"param", Void}, {"source", Void}, {"track", Void}, {"wbr", Void},
	{"hr", Block | Void | Breakout},
	{"center", Block | Breakout}, {"hgroup", Block}, {"legend", Block},
	{"datalist", Mute}, {"audio", Mute}, {"video", Mute}, {"canvas", Mute},
	{"abbr", Phrase}, {"big", Phrase | Breakout}, {"ins", Phrase}, {"mark", Phrase},
	{"nobr", Phrase | Breakout}, {"u", Phrase | Breakout},
}

// Is reports whether t has any of the traits.
func (t Tag) Is(traits Trait) bool { return tagTraits[t]&traits != 0 }

// tagTraits is one column of tags, in less memory.
var tagTraits = func() (traits [256]Trait) {
	for tag, info := range tags {
		traits[tag] = info.traits
	}
	return traits
}()

// String returns the tag's name, or "" for one outside the table.
func (t Tag) String() string { return tags[t].name }

const firstHashed = 128

type slot struct {
	key uint64
	tag Tag
}

// slots is an open-addressed table from the key of a name to its tag.
var slots = func() (table [512]slot) {
	add := func(name string, tag Tag) {
		var key uint64
		for _, c := range []byte(name) {
			key = extend(key, c)
		}
		i := home(key)
		for table[i].tag != Unknown {
			i = (i + 1) % len(table)
		}
		table[i] = slot{key, tag}
	}
	for tag, info := range tags {
		if info.name == "" {
			continue
		}
		add(info.name, Tag(tag))
	}
	// XML gives MathML a prefix.
	add("m:math", Math)
	add("mml:math", Math)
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

// readName returns the tag whose name starts at src[i], and the end of the name.
func readName(src []byte, i int) (tag Tag, end int) {
	// Most names are a few letters, and are looked up as one word of memory.
	if i+8 <= len(src) {
		const letterBits = 0x4040404040404040 // no digit, space, slash or ">" has them
		word := binary.LittleEndian.Uint64(src[i:])
		length := bits.TrailingZeros64(^word&letterBits) / 8 % 8
		word &= 1<<(8*length) - 1
		if known := &shortNames[home(word)]; known.key == word && length > 0 && class[src[i+length]]&(space|slash|closer) != 0 {
			return known.tag, i + length
		}
	}
	var key uint64
	for ; i < len(src) && class[src[i]]&(space|slash|closer) == 0; i++ {
		key = extend(key, src[i])
	}
	return lookup(key), i
}

// shortNames has the names of up to seven letters, by their bytes. Of two that
// share a slot it has the earlier.
var shortNames = func() (table [len(slots)]slot) {
	for tag, info := range tags {
		var name [8]byte
		if n := copy(name[:], info.name); n == 0 || n == len(name) {
			continue
		}
		word := binary.LittleEndian.Uint64(name[:])
		if place := &table[home(word)]; place.key == 0 {
			*place = slot{word, Tag(tag)}
		}
	}
	return table
}()
