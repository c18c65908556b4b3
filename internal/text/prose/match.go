package prose

import (
	"encoding/binary"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CutPrefix returns s without the phrase that it starts with. The phrase may
// be in any letter case, and a space in it stands for any white space.
func CutPrefix(s, phrase string) (rest string, found bool) {
	for _, want := range phrase {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case want == ' ' && IsSpace(r):
			s = strings.TrimLeftFunc(s, IsSpace)
		case size > 0 && sameLetter(r, want):
			s = s[size:]
		default:
			return "", false
		}
	}
	return s, true
}

// CutSuffix is CutPrefix for the end of s.
func CutSuffix(s, phrase string) (rest string, found bool) {
	for phrase != "" {
		want, size := utf8.DecodeLastRuneInString(phrase)
		phrase = phrase[:len(phrase)-size]
		r, size := utf8.DecodeLastRuneInString(s)
		switch {
		case want == ' ' && IsSpace(r):
			s = strings.TrimRightFunc(s, IsSpace)
		case size > 0 && sameLetter(r, want):
			s = s[:len(s)-size]
		default:
			return "", false
		}
	}
	return s, true
}

func sameLetter(a, b rune) bool {
	if a|b < utf8.RuneSelf {
		return a == b || (a^b == 0x20 && uint32(a|0x20-'a') < 26)
	}
	return a == b || (classes().of(a)|classes().of(b))&upper != 0 && fold(a) == fold(b)
}

// fold goes by way of upper case so that ς meets σ, and Turkish ı and İ meet i.
func fold(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// AppendLower appends s in lower case.
func AppendLower(dst []byte, s string) []byte {
	t := classes()
	for i := 0; i < len(s); {
		if i+8 <= len(s) {
			if w := load(s, i); w&highBits == 0 {
				dst = binary.LittleEndian.AppendUint64(dst, w|between(w, 'A', 'Z')>>2)
				i += 8
				continue
			}
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if t.of(r)&upper != 0 {
			r = unicode.ToLower(r)
		}
		dst = utf8.AppendRune(dst, r)
		i += size
	}
	return dst
}

// WordStarts yields the offset of each run of letters and digits in s.
func WordStarts(s string) iter.Seq[int] {
	return func(yield func(int) bool) {
		t := classes()
		within := false
		for i, r := range s {
			was := within
			within = t.of(r)&inWord != 0
			if within && !was && !yield(i) {
				return
			}
		}
	}
}
