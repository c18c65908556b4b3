package sentence

import (
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// A Range is text[Start:End].
type Range struct{ Start, End int }

// Cut returns text without the units that lie mostly in the ranges mostly, or
// that touch one of the ranges always. Each list is in order, without overlaps.
//
// A unit is a sentence, a line without a sentence's end, a table's row, a block
// of code or a formula on a line of its own. In a sentence of over 100 words it
// is a word. The white space beside a cut goes too, but for the widest break.
func Cut(text string, mostly, always []Range) string {
	c := cutter{text: text}
	for _, p := range paragraphs(text) {
		mostly, always = after(mostly, p.start), after(always, p.start)
		switch {
		case !touches(mostly, p.end) && !touches(always, p.end):
			c.keep(p.start, p.end)
		case len(mostly) > 0 && mostly[0].Start <= p.start && p.end <= mostly[0].End:
			c.remove(p.start, p.end)
		default:
			for start, end := range p.units(text) {
				mostly, always = after(mostly, start), after(always, start)
				if touches(always, end) || 2*charsIn(text, mostly, start, end) > prose.Chars(text[start:end]) {
					c.remove(start, end)
				} else {
					c.keep(start, end)
				}
			}
		}
	}
	return c.finish()
}

// after returns the ranges that end after offset.
func after(ranges []Range, offset int) []Range {
	for len(ranges) > 0 && ranges[0].End <= offset {
		ranges = ranges[1:]
	}
	return ranges
}

// touches reports whether the first of ranges starts before end.
func touches(ranges []Range, end int) bool { return len(ranges) > 0 && ranges[0].Start < end }

// charsIn counts the characters of text[start:end] that are in ranges, none of
// which ends before start.
func charsIn(text string, ranges []Range, start, end int) int {
	chars := 0
	for ; touches(ranges, end); ranges = ranges[1:] {
		chars += prose.Chars(text[max(start, ranges[0].Start):min(end, ranges[0].End)])
	}
	return chars
}

// A cutter is given each unit of a text in turn, and joins those that it keeps.
//
// What lies between two units is a gap. In place of the gaps around removed
// units it writes the widest of their line breaks, and then the indent and list
// marker of the line that goes on.
type cutter struct {
	text string
	out  strings.Builder

	end     int  // of the last unit
	copied  int  // the units before this offset are in out, or removed
	cutting bool // the last unit was removed

	lineBreak, margin string // what stays of the gaps since the last kept unit
}

func (c *cutter) remove(start, end int) {
	if !c.cutting {
		c.out.WriteString(c.text[c.copied:c.end])
		c.cutting = true
		c.lineBreak, c.margin = "", ""
	}
	c.mergeGap(start)
	c.end, c.copied = end, end
}

func (c *cutter) keep(start, end int) {
	if c.cutting {
		c.mergeGap(start)
		if c.out.Len() > 0 {
			c.out.WriteString(c.lineBreak)
		}
		c.out.WriteString(c.margin)
		c.cutting = false
		c.copied = start
	}
	c.end = end
}

// mergeGap takes in the gap between the last unit and the one at start.
func (c *cutter) mergeGap(start int) {
	gap := c.text[c.end:start]
	lineStart := strings.LastIndexByte(gap, '\n') + 1
	switch {
	case lineStart > 0 || c.end == 0:
		c.margin = gap[lineStart:]
		if strings.Count(gap, "\n") > strings.Count(c.lineBreak, "\n") {
			c.lineBreak = gap[:lineStart]
		}
	case c.out.Len() > 0 && c.lineBreak == "" && c.margin == "":
		c.margin = gap // within a line
	}
}

func (c *cutter) finish() string {
	if c.copied == 0 {
		return c.text
	}
	if c.cutting && c.out.Len() == 0 {
		return ""
	}
	c.out.WriteString(c.text[c.copied:])
	return c.out.String()
}
