package tokens

import "github.com/refinedweb-go/refinedweb/internal/bpe"

// A Span is the half-open range [Start, End).
type Span struct{ Start, End int }

// Locate turns runs of text's tokens into ranges of its bytes, in place, at
// little more than the cost of Append. The runs must be in order, not empty
// and not overlapping. Each range shrinks inward to the characters that lie
// wholly in the run, and is empty if there are none.
func Locate(text string, runs []Span) {
	e := encoders.Get()
	defer e.release()
	var (
		index   int  // of the next token
		open    bool // whether runs[0].Start is already in bytes
		lastEnd int  // of the last stretch's last character
	)
	for base, stretch := range Stretches(text) {
		if len(runs) == 0 {
			return
		}
		e.spare = e.appendText(e.spare[:0], bpe.View(stretch))
		after := index + len(e.spare)
		// A run that ends within the next character shrinks back into this stretch.
		if open && runs[0].End > after+len(char{}.normal) || !open && runs[0].Start >= after {
			index = after
			continue
		}
		c, offset := cursor{text: bpe.View(stretch)}, 0
		for _, token := range e.spare {
			if !open && len(runs) > 0 && runs[0].Start == index {
				if start := c.startFrom(offset); start < len(stretch) || runs[0].End <= after {
					runs[0].Start, open = base+start, true
				} else {
					runs[0].Start = after // it shrinks on into the next stretch
				}
			}
			index++
			offset += len(e.model.Texts[token])
			if open && runs[0].End == index {
				end := lastEnd
				if n := c.endBefore(offset); n > 0 {
					end = base + n
				}
				runs[0].End = max(end, runs[0].Start)
				runs, open = runs[1:], false
			}
		}
		if len(e.spare) > 0 && open {
			lastEnd = base + c.endBefore(offset)
		}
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
	for c.normal.End <= offset {
		c.previousEnd = c.source.End
		at, gap := c.source.End, c.normal.End == 0
		for ; ; at = c.source.End {
			if at == len(c.text) {
				c.source, c.normal = Span{at, at}, Span{offset + 1, offset + 1}
				return
			}
			ch, n := firstChar(c.text[at:])
			c.source, gap = Span{at, at + n}, gap || ch.blank
			if ch.size > 0 {
				if gap {
					c.normal.End++
				}
				c.normal = Span{c.normal.End, c.normal.End + int(ch.size)}
				break
			}
		}
		for c.source.End < len(c.text) && c.text[c.source.End] >= firstAccentByte {
			ch, n := firstChar(c.text[c.source.End:])
			if !ch.accent {
				break
			}
			c.source.End += n
		}
	}
}

// firstAccentByte starts U+0300, the lowest accent.
const firstAccentByte = 0xcc

// startFrom returns the start of the first character wholly at or after offset.
func (c *cursor) startFrom(offset int) int {
	if c.seek(offset); c.normal.Start >= offset {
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
