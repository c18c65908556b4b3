// Package lex splits HTML into text and tags without copying or allocating.
//
// It follows the HTML standard's tokenizer, but reports only what a reader of
// text needs: comments, doctypes and the bodies of scripts and styles are
// skipped, and attributes are left unparsed until someone asks for them.
package lex

import "bytes"

// Kind says what a token is.
type Kind uint8

// The kinds of token.
const (
	EOF Kind = iota
	Text
	Start
	End
)

// A Lexer reads the tokens of one page. Its fields describe the latest token.
type Lexer struct {
	Tag         Tag    // of Start and End
	Data        []byte // Text with its character references intact, or the attributes of Start
	SelfClosing bool   // of Start

	src []byte
	pos int
}

// New returns a lexer at the start of src.
func New(src []byte) Lexer { return Lexer{src: src} }

// Next advances to the next token. A tag that the end of the page cuts short
// is no token.
func (l *Lexer) Next() Kind {
	src := l.src
	for l.pos < len(src) {
		i := l.pos
		if src[i] != '<' {
			return l.text(i)
		}
		if i+1 == len(src) {
			break
		}
		switch c := src[i+1]; {
		case isLetter(c):
			if !l.tag(i + 1) {
				return EOF
			}
			if !l.Tag.Is(raw) {
				return Start
			}
			if !l.SelfClosing {
				l.pos = rawEnd(src, l.pos, l.Tag)
			}
		case c == '/' && i+2 < len(src) && isLetter(src[i+2]):
			if !l.tag(i + 2) {
				return EOF
			}
			return End
		case bytes.HasPrefix(src[i:], []byte("<!--")):
			l.pos = commentEnd(src, i+4)
		case c == '!' || c == '?' || c == '/':
			l.pos = find(src, i, '>') + 1
		default:
			return l.text(i)
		}
	}
	return EOF
}

func (l *Lexer) text(i int) Kind {
	l.pos = find(l.src, i+1, '<')
	l.Data = l.src[i:l.pos]
	return Text
}

// tag reads the tag whose name starts at i, and reports whether it is whole.
func (l *Lexer) tag(i int) bool {
	src := l.src
	var key uint64
	for ; i < len(src) && class[src[i]]&(space|slash|closer) == 0; i++ {
		key = extend(key, src[i])
	}
	l.Tag = lookup(key)
	attrs, valueEnd := i, 0
	for i < len(src) {
		switch src[i] {
		case '>':
			l.Data, l.pos = src[attrs:i], i+1
			l.SelfClosing = src[i-1] == '/' && i != valueEnd
			return true
		case '=':
			_, i = value(src, i+1)
			valueEnd = i
		default:
			i++
		}
	}
	l.pos = len(src)
	return false
}

// Attribute cuts the first attribute off the Data of a Start token. The name
// is empty when none is left.
func Attribute(attrs []byte) (name, val, rest []byte) {
	start := skip(attrs, 0, space|slash|equals)
	i := until(attrs, start, space|slash|equals)
	name = attrs[start:i]
	if i = skip(attrs, i, space); i < len(attrs) && attrs[i] == '=' {
		val, i = value(attrs, i+1)
	}
	return name, val, attrs[i:]
}

// value reads the attribute value that follows an equals sign.
func value(src []byte, i int) (val []byte, next int) {
	i = skip(src, i, space)
	if i < len(src) && (src[i] == '"' || src[i] == '\'') {
		end := find(src, i+1, src[i])
		return src[i+1 : end], min(end+1, len(src))
	}
	end := until(src, i, space|closer)
	return src[i:end], end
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

// rawEnd returns the position after the end tag of a raw-text element. Inside
// "<!--", a script may write another script, end tag and all.
func rawEnd(src []byte, i int, tag Tag) int {
	name := tag.String()
	escaped, nested := false, false
	for last := i; ; last, i = i, i+1 {
		if i = find(src, i, '<'); i+1 >= len(src) {
			return len(src)
		}
		if escaped && bytes.Contains(src[last:i], []byte("-->")) {
			escaped, nested = false, false
		}
		switch rest := src[i+1:]; {
		case rest[0] == '/' && hasName(rest[1:], name):
			if !nested {
				return find(src, i, '>') + 1
			}
			nested = false
		case escaped:
			nested = nested || hasName(rest, name)
		case tag == script:
			escaped = bytes.HasPrefix(rest, []byte("!--"))
		}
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

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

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
