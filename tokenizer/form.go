package tokenizer

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// The Unicode normal forms, by the algorithm of Unicode's annex 15 on the data
// of package norm. That package's own output differs from Hugging Face's in two
// ways: it puts a joiner into any run of over 30 marks, and it knows the
// characters that came after Unicode 9, which Hugging Face leaves alone.

var unicode9 = rangetable.Assigned("9.0.0")

// unicodeForm returns the edit that brings a text into a normal form.
func unicodeForm(form norm.Form) edit {
	return func(buffer *[]byte, text []byte) []byte {
		start := normalPrefix(form, text)
		if start == len(text) {
			return text
		}
		out := (*buffer)[:0]
		var room [32]character
		for start < len(text) {
			segment, size := decomposeSegment(room[:0], form, text[start:])
			if form == norm.NFC || form == norm.NFKC {
				segment = compose(segment)
			}
			out = append(out, text[:start]...)
			for _, c := range segment {
				out = utf8.AppendRune(out, c.code)
			}
			text = text[start+size:]
			start = normalPrefix(form, text)
		}
		*buffer = append(out, text...)
		return *buffer
	}
}

// normalPrefix returns a length of text that is in the form, whatever follows it.
func normalPrefix(form norm.Form, text []byte) int {
	const stretch = 64
	for done := 0; ; {
		ascii := done
		for ascii+8 <= len(text) && binary.LittleEndian.Uint64(text[ascii:])&0x8080808080808080 == 0 {
			ascii += 8
		}
		done = max(done, ascii-1) // the last letter may take an accent
		// A stretch ends at ASCII, which joins nothing before it.
		end := min(done+stretch, len(text))
		for end < len(text) && text[end] >= utf8.RuneSelf && end < done+4*stretch {
			end++
		}
		atEnd := end == len(text) || text[end] < utf8.RuneSelf
		n, _ := form.Span(text[done:end], atEnd) // it fails where the form ends
		done += n
		if n == 0 || done == len(text) {
			return done
		}
	}
}

// A character is a code point and its canonical combining class, which is 0 for a starter.
type character struct {
	code  rune
	class uint8
}

// decomposeSegment decomposes text's first character and all that may interact
// with it, in canonical order. It returns the bytes read.
func decomposeSegment(segment []character, form norm.Form, text []byte) ([]character, int) {
	size := 0
	for size < len(text) {
		r, n := utf8.DecodeRune(text[size:])
		properties := form.Properties(text[size:])
		parts := properties.Decomposition()
		if size > 0 && parts == nil && properties.BoundaryBefore() {
			break
		}
		switch {
		case !unicode.Is(unicode9, r):
			segment = append(segment, character{r, 0})
		case parts == nil && (r < firstSyllable || r > lastSyllable):
			segment = append(segment, character{r, properties.CCC()})
		case parts == nil: // Korean syllables have no entry
			segment = appendCharacters(segment, norm.NFD.Bytes(text[size:size+n]))
		default:
			segment = appendCharacters(segment, parts)
		}
		size += n
	}
	for marks := segment; len(marks) > 0; {
		n := slices.IndexFunc(marks, func(c character) bool { return c.class == 0 })
		if n < 0 {
			n = len(marks)
		}
		slices.SortStableFunc(marks[:n], func(a, b character) int { return cmp.Compare(a.class, b.class) })
		marks = marks[min(n+1, len(marks)):]
	}
	return segment, size
}

func appendCharacters(segment []character, text []byte) []character {
	for len(text) > 0 {
		r, n := utf8.DecodeRune(text)
		segment = append(segment, character{r, norm.NFD.Properties(text).CCC()})
		text = text[n:]
	}
	return segment
}

// compose joins each character to the last starter, if they have a composite and
// no character between them has a class as high.
func compose(segment []character) []character {
	out, starter := segment[:0], -1
	for _, c := range segment {
		if starter >= 0 && (starter == len(out)-1 || out[len(out)-1].class < c.class) {
			if composite, ok := compositeOf(out[starter].code, c.code); ok {
				out[starter].code = composite
				continue
			}
		}
		if c.class == 0 {
			starter = len(out)
		}
		out = append(out, c)
	}
	return out
}

// Korean syllables are numbered by their leading consonant, vowel and trailing consonant.
const (
	firstSyllable, lastSyllable = 0xac00, 0xd7a3
	firstLead, leads            = 0x1100, 19
	firstVowel, vowels          = 0x1161, 21
	noTrail, trails             = 0x11a7, 28
)

func compositeOf(first, second rune) (rune, bool) {
	lead, vowel, trail := first-firstLead, second-firstVowel, second-noTrail
	if 0 <= lead && lead < leads && 0 <= vowel && vowel < vowels {
		return firstSyllable + (lead*vowels+vowel)*trails, true
	}
	if firstSyllable <= first && first <= lastSyllable && (first-firstSyllable)%trails == 0 && 0 < trail && trail < trails {
		return first + trail, true
	}
	composite, ok := composites()[[2]rune{first, second}]
	return composite, ok
}

// composites gives the character that each pair composes into.
var composites = sync.OnceValue(func() map[[2]rune]rune {
	table := map[[2]rune]rune{}
	var encoded []byte
	for r := range rune(0x12000) { // none comes later
		encoded = utf8.AppendRune(encoded[:0], r)
		parts := norm.NFD.Properties(encoded).Decomposition()
		if parts == nil || !norm.NFC.IsNormal(encoded) || !unicode.Is(unicode9, r) {
			continue
		}
		second, size := utf8.DecodeLastRune(parts)
		first, _ := utf8.DecodeRune(norm.NFC.Bytes(parts[:len(parts)-size]))
		table[[2]rune{first, second}] = r
	}
	return table
})
