package lex

import (
	"bytes"
	"html"
	"iter"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
)

// Attribute cuts the first attribute off the Data of a Start token. The name
// is empty when none is left. The value has its character references intact.
func Attribute(attrs []byte) (name, val, rest []byte) {
	// Classes are half of all attributes.
	if len(attrs) >= 8 && string(attrs[:8]) == ` class="` {
		end := find(attrs, 8, '"')
		return attrs[1:6], attrs[8:end], attrs[min(end+1, len(attrs)):]
	}
	start := skip(attrs, 0, space|slash)
	if start == len(attrs) {
		return nil, nil, nil
	}
	i := until(attrs, start+1, space|slash|equals)
	name = attrs[start:i]
	i = skip(attrs, i, space)
	if i < len(attrs) && attrs[i] == '=' {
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

// Lookup returns the value of the attribute with a name, given in lower case.
func Lookup(attrs []byte, want string) (val []byte, found bool) {
	for len(attrs) > 0 {
		var name []byte
		name, val, attrs = Attribute(attrs)
		if Equal(name, want) {
			return val, true
		}
	}
	return nil, false
}

// Value returns an attribute's value with its character references replaced,
// or "" if there is no such attribute.
func Value(attrs []byte, name string) string {
	val, _ := Lookup(attrs, name)
	return string(AppendUnescaped(nil, val))
}

// Equal reports whether b is want, which is in lower case, in any ASCII case.
func Equal(b []byte, want string) bool {
	if len(b) != len(want) {
		return false
	}
	for i, c := range b {
		if c != want[i] && (c|0x20 != want[i] || !ascii.IsLetter(c)) {
			return false
		}
	}
	return true
}

// HasToken reports whether a list such as a class attribute holds a token,
// given in lower case.
func HasToken(list []byte, want string) bool {
	for token := range Tokens(list) {
		if Equal(token, want) {
			return true
		}
	}
	return false
}

// Tokens yields the parts of list that white space separates.
func Tokens(list []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := skip(list, 0, space); i < len(list); {
			end := until(list, i, space)
			if !yield(list[i:end]) {
				return
			}
			i = skip(list, end, space)
		}
	}
}

// Declarations yields the properties and values of a style attribute.
func Declarations(style []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(property, val []byte) bool) {
		for declaration := range bytes.SplitSeq(style, []byte(";")) {
			property, val, _ := bytes.Cut(declaration, []byte(":"))
			val, _, _ = bytes.Cut(val, []byte("!"))
			if !yield(bytes.TrimSpace(property), bytes.TrimSpace(val)) {
				return
			}
		}
	}
}

// AppendUnescaped appends text to dst with its character references replaced.
func AppendUnescaped(dst, text []byte) []byte {
	for {
		start := bytes.IndexByte(text, '&')
		if start < 0 {
			return append(dst, text...)
		}
		end := start + 1
		for end < len(text) && (ascii.IsAlphanumeric(text[end]) || text[end] == '#') {
			end++
		}
		if end < len(text) && text[end] == ';' {
			end++
		}
		dst = append(dst, text[:start]...)
		dst = append(dst, unescape(text[start:end])...)
		text = text[end:]
	}
}

// unescape knows the commonest references itself, as the library allocates.
func unescape(reference []byte) string {
	switch string(reference) {
	case "&", "&amp;":
		return "&"
	case "&lt;":
		return "<"
	case "&gt;":
		return ">"
	case "&quot;":
		return `"`
	case "&nbsp;", "&#160;":
		return "\u00a0"
	case "&#39;", "&#039;", "&#x27;":
		return "'"
	case "&rsquo;", "&#8217;":
		return "’"
	}
	return html.UnescapeString(string(reference))
}
