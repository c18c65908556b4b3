// Package jsonl splits a line of JSON Lines into its members, and quotes and
// unquotes strings.
//
// It takes RFC 8259, and the NaN and Infinity that Python writes. It checks
// every value but decodes none, so that a record can be written back as it was.
package jsonl

import (
	"bytes"
	"errors"
	"fmt"
)

// Faults that callers tell apart from other syntax errors.
var (
	ErrEnd   = errors.New("the JSON ends early")
	ErrDepth = errors.New("the JSON is nested deeper than max_depth")
)

// MaxDepth is the deepest nesting that a reader may be set to take.
const MaxDepth = 100_000

// A Member is a name and a value of an object, both as they were written.
type Member struct {
	Name, Value Span
}

// A Span is where a piece of JSON lies in its line, quotes included.
type Span struct {
	Start, End int
	Escaped    bool // it is a string, with a backslash
}

// AppendMembers appends the members of the object that line holds.
func AppendMembers(members []Member, line []byte, maxDepth int) ([]Member, error) {
	p := parser{data: line, depth: maxDepth, members: members}
	if p.next() != '{' {
		return members, p.unexpected("an object")
	}
	if err := p.container(true); err != nil {
		return members, err
	}
	p.next()
	if p.at < len(line) {
		return members, p.unexpected("the end of the line")
	}
	return p.members, nil
}

// Check reports the fault of data, unless it is one value.
func Check(data []byte) error {
	if last := len(data) - 1; last > 0 && data[0] == '"' && data[last] == '"' && plainRun(data[1:]) == last-1 {
		return nil // as most are
	}
	p := parser{data: data, depth: MaxDepth}
	if _, err := p.value(); err != nil {
		return err
	}
	p.next()
	if p.at < len(data) {
		return p.unexpected("the end of the value")
	}
	return nil
}

type parser struct {
	data    []byte
	at      int
	depth   int // levels left
	members []Member
}

// next passes over white space and returns the byte after it, or 0 at the end.
func (p *parser) next() byte {
	for ; p.at < len(p.data); p.at++ {
		if c := p.data[p.at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

func (p *parser) unexpected(want string) error {
	if p.at >= len(p.data) {
		p.at = len(p.data)
		return ErrEnd
	}
	return fmt.Errorf("the JSON has %.12q at byte %d, where it needs %s", p.data[p.at:], p.at+1, want)
}

// container reads an object or an array, and with record set notes its members.
func (p *parser) container(record bool) (err error) {
	p.depth--
	if p.depth < 0 {
		return ErrDepth
	}
	closer := p.data[p.at] + 2 // in ASCII, for both kinds of bracket
	p.at++
	for more := p.next() != closer; more; {
		var m Member
		if closer == '}' {
			if p.next() != '"' {
				return p.unexpected("a name")
			}
			m.Name.Start = p.at
			if m.Name.Escaped, err = p.string(); err != nil {
				return err
			}
			m.Name.End = p.at
			if p.next() != ':' {
				return p.unexpected("a colon")
			}
			p.at++
		}
		if m.Value, err = p.value(); err != nil {
			return err
		}
		if record {
			p.members = append(p.members, m)
		}
		switch p.next() {
		case ',':
			p.at++
		case closer:
			more = false
		default:
			return p.unexpected("a comma or " + string(closer))
		}
	}
	p.at++
	p.depth++
	return nil
}

func (p *parser) value() (s Span, err error) {
	first := p.next()
	s.Start = p.at
	switch first {
	case '"':
		s.Escaped, err = p.string()
	case '{', '[':
		err = p.container(false)
	case 't':
		err = p.word("true")
	case 'f':
		err = p.word("false")
	case 'n':
		err = p.word("null")
	case 'N':
		err = p.word("NaN")
	default:
		err = p.number()
	}
	s.End = p.at
	return s, err
}

func (p *parser) word(word string) error {
	rest := p.data[p.at:]
	switch {
	case bytes.HasPrefix(rest, []byte(word)):
		p.at += len(word)
		return nil
	case bytes.HasPrefix([]byte(word), rest):
		return ErrEnd
	}
	return p.unexpected("a value")
}

func (p *parser) number() error {
	p.accept('-', '-')
	if p.at < len(p.data) && p.data[p.at] == 'I' {
		return p.word("Infinity")
	}
	if !p.accept('0', '0') && !p.digits() {
		return p.unexpected("a value")
	}
	if p.accept('.', '.') && !p.digits() {
		return p.unexpected("a digit")
	}
	if p.accept('e', 'E') {
		p.accept('+', '-')
		if !p.digits() {
			return p.unexpected("a digit")
		}
	}
	return nil
}

// accept passes over the next byte if it is a or b.
func (p *parser) accept(a, b byte) bool {
	ok := p.at < len(p.data) && (p.data[p.at] == a || p.data[p.at] == b)
	if ok {
		p.at++
	}
	return ok
}

func (p *parser) digits() bool {
	start := p.at
	for p.at < len(p.data) && p.data[p.at]-'0' <= 9 {
		p.at++
	}
	return p.at > start
}

func (p *parser) string() (escaped bool, err error) {
	data := p.data
	for at := p.at + 1; ; {
		at += plainRun(data[at:])
		for at < len(data) && data[at] == '\\' {
			size := escapeSize(data[at:])
			if size == 0 {
				p.at = at
				return false, p.badEscape()
			}
			at += size
			escaped = true
		}
		p.at = at
		switch {
		case at == len(data):
			return false, ErrEnd
		case data[at] == '"':
			p.at++
			return escaped, nil
		case data[at] < ' ':
			return false, p.unexpected("a control character to be escaped")
		}
	}
}

// escapeSize returns the length of the escape that s starts with, or 0 if it is none.
func escapeSize(s []byte) int {
	switch {
	case len(s) >= 2 && unescaped[s[1]] != 0:
		return 2
	case len(s) >= 6 && s[1] == 'u' && hex4(s[2:6]) >= 0:
		return 6
	}
	return 0
}

// badEscape tells an escape that is cut short from one that is wrong.
func (p *parser) badEscape() error {
	rest := p.data[p.at:]
	if len(rest) == 1 || len(rest) < 6 && rest[1] == 'u' && rest[len(rest)-1] != '}' {
		return ErrEnd
	}
	return p.unexpected("a valid escape")
}
