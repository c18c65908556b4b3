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
)

// plainRun returns the number of bytes before the first quote, backslash or
// control character, which are all that JSON escapes. It tests eight at a time.
func plainRun(s []byte) int {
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
		switch {
		case rest[0] != '\\':
			n := bytes.IndexByte(rest, '\\')
			if n < 0 {
				n = len(rest)
			}
			dst, rest = append(dst, rest[:n]...), rest[n:]
		case rest[1] != 'u':
			dst, rest = append(dst, unescaped[rest[1]]), rest[2:]
		default:
			r := hex4(rest[2:6])
			if rest = rest[6:]; utf16.IsSurrogate(r) && bytes.HasPrefix(rest, []byte(`\u`)) {
				if pair := utf16.DecodeRune(r, hex4(rest[2:6])); pair != utf8.RuneError {
					r, rest = pair, rest[6:]
				}
			}
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// AppendQuoted appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendQuoted(dst []byte, text string) []byte {
	text = ValidUTF8(text)
	rest := Bytes(text)
	dst = append(slices.Grow(dst, len(rest)+2), '"')
	for {
		n := plainRun(rest)
		if dst = append(dst, rest[:n]...); n == len(rest) {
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

// ValidUTF8 replaces the bytes of text that are not UTF-8 with U+FFFD. It checks
// first, which is several times faster than the repair alone.
func ValidUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
