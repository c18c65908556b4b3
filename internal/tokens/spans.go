package tokens

import (
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

// A Span is the half-open range [Start, End).
type Span struct{ Start, End int }

// Locate turns runs of text's tokens into ranges of its bytes, in place, at
// little more than the cost of Append. The runs must be in order, not empty
// and not overlapping. Each range shrinks inward to the characters that lie
// wholly in the run, and is empty if there are none.
func Locate(text string, runs []Span) {
	e := encoders.Get()
	defer e.release()
	l := locator{runs: runs, model: e.model}
	for base, stretch := range Stretches(text) {
		if len(l.runs) == 0 {
			return
		}
		e.spare = e.appendText(e.spare[:0], bpe.View(stretch))
		l.pass(base, bpe.View(stretch), e.spare)
	}
}

// A locator turns runs into bytes, as it passes one stretch after another.
type locator struct {
	model   *bpe.Model
	runs    []Span
	index   int  // of the next token
	open    bool // runs[0].Start is already in bytes
	lastEnd int  // of the last stretch's last character, if runs[0] may shrink back to it
}

// mayEndNear reports whether the open run ends before the given token, or
// within the character that starts there, and so shrinks back.
func (l *locator) mayEndNear(token int) bool {
	return l.open && l.runs[0].End <= token+len(char{}.normal)+1
}

// pass takes the stretch at the given offset of the text, with its tokens.
func (l *locator) pass(base int, stretch []byte, tokens []uint16) {
	after := l.index + len(tokens)
	startsHere := !l.open && l.runs[0].Start < after
	if !startsHere && !l.mayEndNear(after) {
		l.index = after
		return
	}
	c := cursor{text: stretch}
	offset := 0 // in the normalised stretch
	for _, token := range tokens {
		if len(l.runs) == 0 {
			return
		}
		run := &l.runs[0]
		if !l.open && run.Start == l.index {
			start := c.startFrom(offset)
			l.open = start < len(stretch) || run.End <= after
			run.Start = base + start
			if !l.open {
				run.Start = after // it shrinks on into the next stretch
			}
		}
		l.index++
		offset += len(l.model.Texts[token])
		if l.open && run.End == l.index {
			end := l.lastEnd
			if n := c.endBefore(offset); n > 0 {
				end = base + n
			}
			run.End = max(end, run.Start)
			l.runs = l.runs[1:]
			l.open = false
		}
	}
	if len(tokens) > 0 && l.mayEndNear(after) {
		l.lastEnd = base + c.endBefore(offset)
	}
}

// A cursor walks forward over the characters that outlast normalising.
type cursor struct {
	text        []byte
	source      Span // the character and its accents, in text
	normal      Span // the character in the normalised text
	previousEnd int  // source.End of the character before
}

// seek moves to the character that holds this byte of the normalised text, or
// that follows it if the byte is a space. Past the last one, the spans are empty.
func (c *cursor) seek(offset int) {
	ascii := firstPage()
	for c.normal.End <= offset {
		c.previousEnd = c.source.End
		if !c.next(ascii) {
			c.source = Span{len(c.text), len(c.text)}
			c.normal = Span{offset + 1, offset + 1}
		}
	}
}

// next moves on by one character, and reports whether there is one.
func (c *cursor) next(ascii *page) bool {
	gap := c.normal.End == 0
	for at := c.source.End; at < len(c.text); {
		ch, size := &ascii[c.text[at]], 1
		if c.text[at] >= utf8.RuneSelf {
			ch, size = firstChar(c.text[at:])
		}
		if ch.size == 0 {
			gap = gap || ch.blank
			at += size
			continue
		}
		if gap {
			c.normal.End++
		}
		c.normal = Span{c.normal.End, c.normal.End + int(ch.size)}
		c.source = Span{at, c.accentsEnd(at + size)}
		return true
	}
	return false
}

// accentsEnd returns the end of the accents that start at text[at].
func (c *cursor) accentsEnd(at int) int {
	for at < len(c.text) && c.text[at] >= firstAccentByte {
		ch, size := firstChar(c.text[at:])
		if !ch.accent {
			break
		}
		at += size
	}
	return at
}

// firstAccentByte starts U+0300, the lowest accent.
const firstAccentByte = 0xcc

// startFrom returns the start of the first character wholly at or after offset.
func (c *cursor) startFrom(offset int) int {
	c.seek(offset)
	if c.normal.Start >= offset {
		return c.source.Start
	}
	next := *c
	next.seek(c.normal.End)
	return next.source.Start
}

// endBefore returns the end of the last character wholly before offset, or 0.
func (c *cursor) endBefore(offset int) int {
	c.seek(offset)
	return c.previousEnd
}
