package paragraphs

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// A unit is a line or paragraph of a text, without its last line end.
type unit struct {
	start, end  int
	isSpared    bool // it stays even if it is a repeat
	isRepeat    bool
	isProtected bool // the protected corpus has it, so it is never spared
}

func (u unit) goes() bool { return u.isProtected || u.isRepeat && !u.isSpared }

func allRepeats(units []unit) bool {
	return len(units) > 0 && !slices.ContainsFunc(units, func(u unit) bool { return !u.isRepeat })
}

// split appends the units of text to dst, which must be empty.
func (c Config) split(dst []unit, text string) []unit {
	for line := range verbatim.Lines(text) {
		_, isBlock := line.Block()
		u := unit{start: line.Start, end: line.End(), isSpared: c.KeepMeaning && (isBlock || line.Row)}
		last := len(dst) - 1
		if c.Unit == Paragraph && last >= 0 && strings.Count(text[dst[last].end:u.start], "\n") < 2 {
			dst[last].end = u.end
			dst[last].isSpared = dst[last].isSpared || u.isSpared
		} else {
			dst = append(dst, u)
		}
	}
	for i, u := range dst {
		if c.MinChars > 0 && utf8.RuneCountInString(strings.TrimSpace(text[u.start:u.end])) < c.MinChars {
			dst[i].isSpared = true
		}
	}
	return dst
}

// cut returns text without the units that go. Where some went, the widest of
// the gaps around them stays, so that no two paragraphs become one.
func cut(text string, units []unit) string {
	if !slices.ContainsFunc(units, unit.goes) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	gap := text[:units[0].start]
	hasKept := false
	for i, u := range units {
		if hasKept {
			if before := text[units[i-1].end:u.start]; strings.Count(before, "\n") > strings.Count(gap, "\n") {
				gap = before
			}
		}
		if u.goes() {
			continue
		}
		out.WriteString(gap)
		out.WriteString(text[u.start:u.end])
		gap = ""
		hasKept = true
	}
	out.WriteString(text[units[len(units)-1].end:])
	return out.String()
}

// An identity is a unit's hash: a key, and tagBits more.
type identity struct {
	key uint64
	tag uint32
}

const tagBits = 20

// A hasher is the scratch space for identifying units.
type hasher struct{ buffer []byte }

func (h *hasher) identify(match Match, text string, seed uint64) identity {
	h.buffer = h.buffer[:0]
	if match == Normalized {
		h.buffer = appendNormalized(h.buffer, text)
	}
	if len(h.buffer) == 0 { // lines of punctuation alone are not all the same
		h.buffer = appendTrimmed(h.buffer, text, match != Exact)
	}
	hash := xxh3.Hash128Seed(h.buffer, seed)
	return identity{hash.Lo, uint32(hash.Hi >> (64 - tagBits))}
}

// appendTrimmed appends the lines of text without the white space around them.
// The indentation of code counts, as it may be all that tells two programs apart.
func appendTrimmed(dst []byte, text string, lower bool) []byte {
	if lower {
		text = strings.ToLower(text)
	}
	trim := strings.TrimSpace
	if strings.Contains(text, "```") {
		trim = func(line string) string { return strings.TrimRightFunc(line, unicode.IsSpace) }
	}
	for line := range strings.Lines(text) {
		dst = append(append(dst, trim(line)...), '\n')
	}
	return dst
}

func appendNormalized(dst []byte, text string) []byte {
	inGap := false
	for _, r := range norm.NFD.String(text) {
		switch {
		case unicode.IsSpace(r):
			inGap = len(dst) > 0
			continue
		case unicode.IsPunct(r), r >= utf8.RuneSelf && unicode.Is(unicode.Inherited, r): // accents, but no vowel signs
			continue
		case unicode.IsDigit(r):
			r = '0'
		}
		if inGap {
			dst = append(dst, ' ')
			inGap = false
		}
		dst = utf8.AppendRune(dst, unicode.ToLower(r))
	}
	return dst
}
