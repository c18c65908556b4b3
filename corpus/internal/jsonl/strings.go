package jsonl

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	vectorutf8 "github.com/segmentio/asm/utf8"
)

// plainRunGo returns the number of bytes before the first quote, backslash or
// control character, which are all that JSON escapes. It tests eight at a time.
func plainRunGo(s []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	at := 0
	for ; at+8 <= len(s); at += 8 {
		w := binary.LittleEndian.Uint64(s[at : at+8])
		// A subtraction borrows at the first byte that is less. Flipping bit 1
		// moves the quote to just above the control characters.
		if hit := ((w ^ ones*2 - ones*0x21) | (w ^ ones*'\\' - ones)) &^ w & tops; hit != 0 {
			return at + bits.TrailingZeros64(hit)/8
		}
	}
	for at < len(s) && s[at] >= ' ' && s[at] != '"' && s[at] != '\\' {
		at++
	}
	return at
}

var (
	unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}
	escapes   = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}
	// hexDigits holds one more than each digit's value.
	hexDigits = [256]int8{
		'0': 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
		'A': 11, 12, 13, 14, 15, 16,
		'a': 11, 12, 13, 14, 15, 16,
	}
)

// hex4 returns the value of four hexadecimal digits, or a negative number.
func hex4(s []byte) rune {
	return rune(hexDigits[s[3]]-1) | rune(hexDigits[s[2]]-1)<<4 | rune(hexDigits[s[1]]-1)<<8 | rune(hexDigits[s[0]]-1)<<12
}

// AppendText appends the string that s, a span from [AppendMembers], stands
// for in line. A lone surrogate becomes U+FFFD.
func (s Span) AppendText(dst, line []byte) []byte {
	rest := line[s.Start+1 : s.End-1]
	dst = slices.Grow(dst, len(rest))
	for len(rest) > 0 {
		var size int
		switch {
		case rest[0] != '\\':
			size = 1 + plainRun(rest[1:])
			dst = append(dst, rest[:size]...)
		case rest[1] != 'u':
			size = len(`\n`)
			dst = append(dst, unescaped[rest[1]])
		default:
			var r rune
			r, size = unescapeRune(rest)
			dst = utf8.AppendRune(dst, r)
		}
		rest = rest[size:]
	}
	return dst
}

// unescapeRune decodes the \u escape that s starts with, or a pair of them.
func unescapeRune(s []byte) (r rune, size int) {
	const one = len(`\u0000`)
	r = hex4(s[2:one])
	if utf16.IsSurrogate(r) && bytes.HasPrefix(s[one:], []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, hex4(s[one+2:])); pair != utf8.RuneError {
			return pair, 2 * one
		}
	}
	return r, one
}

// Text is like [Span.AppendText], and returns a string of its own.
func (s Span) Text(line []byte) string {
	if !s.Escaped {
		return string(line[s.Start+1 : s.End-1])
	}
	return String(s.AppendText(nil, line))
}

// Unquote returns the string that a JSON value holds, or "" if it is none.
func Unquote(value string) string {
	if !strings.HasPrefix(value, `"`) {
		return ""
	}
	p := parser{data: Bytes(value)}
	escaped, err := p.string()
	switch {
	case err != nil:
		return ""
	case escaped:
		return Span{End: p.at, Escaped: true}.Text(p.data)
	}
	return value[1 : p.at-1]
}

// AppendQuoted appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendQuoted(dst []byte, text string) []byte {
	rest := Bytes(ValidUTF8(text))
	dst = slices.Grow(dst, len(rest)+2)
	dst = append(dst, '"')
	for {
		n := plainRun(rest)
		dst = append(dst, rest[:n]...)
		if n == len(rest) {
			return append(dst, '"')
		}
		if c := rest[n]; escapes[c] != 0 {
			dst = append(dst, '\\', escapes[c])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&15])
		}
		rest = rest[n+1:]
	}
}

// Bytes returns the bytes of text without copying them. They must not be changed.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// String returns data as a string without copying it, for as long as data is not changed.
func String(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// IsUTF8 is [utf8.Valid], which is several times slower outside ASCII.
func IsUTF8(data []byte) bool { return vectorutf8.Valid(data) }

// ValidUTF8 replaces the bytes of text that are not UTF-8 with U+FFFD. It checks
// first, which is several times faster than the repair alone.
func ValidUTF8(text string) string {
	if IsUTF8(Bytes(text)) {
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
