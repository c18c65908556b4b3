// Package lex splits HTML into text and tags without copying or allocating.
//
// It follows the HTML standard's tokenizer, but reports only what a reader of
// text needs: comments and doctypes are skipped, a script or style is one
// token, and attributes are left unparsed until someone asks for them.
package lex

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
)

// Kind says what a token is.
type Kind uint8

// The kinds of token.
const (
	EOF     Kind = iota
	Text         // with its character references intact
	Literal      // text in which "&" stands for itself: CDATA, <xmp> and <plaintext>
	Start
	End
)

// A Lexer reads the tokens of one page. Its fields describe the latest token.
// A copy reads on from the same place, so it serves to look ahead.
type Lexer struct {
	// XML says that the rules of XML hold, as they do in XHTML, SVG and MathML:
	// CDATA is text, and "<script/>" is empty. The caller sets it.
	XML bool

	Tag         Tag    // of Start and End
	SelfClosing bool   // of Start
	Data        []byte // Text, Literal, or the attributes of Start
	Indent      int    // of Text: how many of its first bytes are spaces or controls
	Body        []byte // of a Start whose Tag is Raw
	Offset      int    // of the "<" of Start and End

	src        []byte
	pos        int
	literalEnd int // of the text that the latest <xmp> or <plaintext> holds
}

// New returns a lexer at the start of src.
func New(src []byte) Lexer { return Lexer{src: src} }

// Position returns the offset at which the next token will be looked for.
func (l *Lexer) Position() int { return l.pos }

// Peek returns the byte at Position, or 0 at the end.
func (l *Lexer) Peek() byte {
	if l.pos == len(l.src) {
		return 0
	}
	return l.src[l.pos]
}

// Seek goes to the Offset of a tag.
func (l *Lexer) Seek(offset int) {
	l.pos = offset
	l.literalEnd = 0
}

// Name returns the name of a Start token, as the page spells it.
func (l *Lexer) Name() []byte {
	return l.src[l.Offset+1 : until(l.src, l.Offset+1, space|slash|closer)]
}

// Next advances to the next token. A tag that the end of the page cuts short
// is no token.
func (l *Lexer) Next() Kind {
	src := l.src
	if l.pos < l.literalEnd {
		l.Data = src[l.pos:l.literalEnd]
		l.pos = l.literalEnd
		return Literal
	}
	for l.pos < len(src) {
		i := l.pos
		if src[i] != '<' {
			return l.text(i)
		}
		if i+1 == len(src) {
			break
		}
		switch c := src[i+1]; {
		case ascii.IsLetter(c):
			return l.start(i)
		case c == '/' && i+2 < len(src) && ascii.IsLetter(src[i+2]):
			l.Offset = i
			if !l.tag(i + 2) {
				return EOF
			}
			return End
		case bytes.HasPrefix(src[i:], []byte("<!--")):
			l.pos = commentEnd(src, i+4)
		case l.XML && bytes.HasPrefix(src[i:], []byte(cdataStart)):
			l.Data, _, _ = bytes.Cut(src[i+len(cdataStart):], []byte(cdataEnd))
			l.pos = min(len(src), i+len(cdataStart)+len(l.Data)+len(cdataEnd))
			return Literal
		case c == '!' || c == '?' || c == '/':
			l.pos = min(len(src), find(src, i, '>')+1)
		default:
			return l.text(i)
		}
	}
	return EOF
}

const (
	cdataStart = "<![CDATA["
	cdataEnd   = "]]>"
)

func (l *Lexer) text(i int) Kind {
	ink, end := scanText(l.src, i)
	if end == i { // a "<" that starts no tag
		end = find(l.src, i+1, '<')
	}
	l.Data = l.src[i:end]
	l.Indent = ink - i
	l.pos = end
	return Text
}

// start reads the start tag at i, and any content of it that is not markup.
func (l *Lexer) start(i int) Kind {
	l.Offset = i
	if !l.tag(i + 1) {
		return EOF
	}
	switch {
	case !l.Tag.Is(Raw | Preformatted):
	case l.SelfClosing && l.XML:
		l.Body = nil
	case l.Tag.Is(Raw):
		l.SkipContent()
	case l.Tag == Xmp:
		l.literalEnd = rawEnd(l.src, l.pos, Xmp)
	case l.Tag == Plaintext:
		l.literalEnd = len(l.src)
	}
	return Start
}

// SkipContent treats the latest Start token as Raw: it sets Body, and passes
// over the end tag.
func (l *Lexer) SkipContent() {
	end := rawEnd(l.src, l.pos, l.Tag)
	l.Body = l.src[l.pos:end]
	l.pos = min(len(l.src), find(l.src, end, '>')+1)
}

// tag reads the tag whose name starts at i, and reports whether it is whole.
func (l *Lexer) tag(i int) bool {
	src := l.src
	l.Tag, i = readName(src, i)
	end := i
	l.SelfClosing = false
	if i < len(src) && src[i] != '>' {
		end, l.SelfClosing = scanAttributes(src, i)
	}
	l.Data = src[i:end]
	l.pos = min(end+1, len(src))
	return end < len(src)
}

// commentEnd returns the position after the comment whose body starts at i.
func commentEnd(src []byte, i int) int {
	for end := find(src, i, '>'); end < len(src); end = find(src, end+1, '>') {
		if bytes.HasSuffix(src[:end], []byte("--")) || bytes.HasSuffix(src[i:end], []byte("--!")) {
			return end + 1
		}
	}
	return len(src)
}

// rawEnd returns the position of the end tag of a raw-text element, or len(src).
func rawEnd(src []byte, i int, tag Tag) int {
	name := tag.String()
	for i = scanRaw(src, i); i < len(src); i = scanRaw(src, i) {
		switch rest := src[i+1:]; {
		case rest[0] == '/' && hasName(rest[1:], name):
			return i
		case tag == Script && bytes.HasPrefix(rest, []byte("!--")):
			i = escapeEnd(src, i+len("<!"))
		default:
			i++
		}
	}
	return len(src)
}

// escapeEnd returns the position of what ends a "<!--" in a script: "-->", or
// the script's end tag. Until then, it may write another script, end tag and all.
func escapeEnd(src []byte, i int) int {
	nested := false
	for {
		next := find(src, i, '<')
		if end := bytes.Index(src[i:next], []byte("-->")); end >= 0 {
			return i + end
		}
		if next+1 >= len(src) {
			return len(src)
		}
		switch rest := src[next+1:]; {
		case rest[0] != '/' || !hasName(rest[1:], "script"):
			nested = nested || hasName(rest, "script")
		case nested:
			nested = false
		default:
			return next
		}
		i = next + 1
	}
}

// hasName reports whether b starts with the whole tag name, in any case.
func hasName(b []byte, name string) bool {
	if len(b) <= len(name) {
		return false
	}
	for i := range len(name) {
		if b[i]|0x20 != name[i] {
			return false
		}
	}
	return class[b[len(name)]]&(space|slash|closer) != 0
}

// Classes of byte that end names and values.
const (
	space uint8 = 1 << iota
	slash
	closer
	equals
)

var class = [256]uint8{' ': space, '\t': space, '\n': space, '\f': space, '\r': space, '/': slash, '>': closer, '=': equals}

// find returns the position of the first c at or after i, or len(src).
func find(src []byte, i int, c byte) int {
	if n := bytes.IndexByte(src[i:], c); n >= 0 {
		return i + n
	}
	return len(src)
}

func skip(src []byte, i int, classes uint8) int {
	for i < len(src) && class[src[i]]&classes != 0 {
		i++
	}
	return i
}

func until(src []byte, i int, classes uint8) int {
	for i < len(src) && class[src[i]]&classes == 0 {
		i++
	}
	return i
}
