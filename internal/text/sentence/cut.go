package sentence

import (
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// A Range is text[Start:End].
type Range struct{ Start, End int }

// Cut returns text without the units that lie mostly in the ranges mostly, or
// that touch one of the ranges always. Each list is in order, without overlaps.
//
// A unit is a sentence, a line without a sentence's end, a table's row, a block
// of code or a formula on a line of its own. A sentence that runs through a
// block is one unit with it. In a sentence of over 100 words a unit is a word. A unit
// that introduces others follows them, as context.go describes.
//
// The white space beside a cut goes too, but for the widest break.
func Cut(text string, mostly, always []Range) string {
	d := document{text: text, paragraphs: paragraphs(text)}
	d.divide(mostly, always)
	d.judge(mostly, always)
	d.keepContext()

	c := cutter{text: text}
	c.out.Grow(d.keptBytes())
	for _, u := range d.units {
		if u.fate == stays {
			c.keep(u.start, u.end)
		} else {
			c.remove(u.start, u.end)
		}
	}
	return c.finish()
}

// A document is a text that is being cut.
type document struct {
	text       string
	paragraphs []paragraph
	units      []unit
}

// A unit is what a cut takes whole or not at all.
type unit struct {
	start, end int
	fate       fate
}

type fate uint8

const (
	stays fate = iota
	goes
	mustGo // whatever its context
)

// divide finds the units. To save time, a paragraph whose sentences are sure to
// share one fate is one unit.
func (d *document) divide(mostly, always []Range) {
	d.units = make([]unit, 0, len(d.paragraphs)+8)
	joined := false // the last unit runs on into this paragraph
	for i := range d.paragraphs {
		p := &d.paragraphs[i]
		mostly, always = after(mostly, p.start), after(always, p.start)
		runsOn := d.runsOn(i, joined)
		uniform := !touches(always, p.end) && (!touches(mostly, p.end) || covers(mostly, p.start, p.end))

		first := len(d.units)
		if uniform && !joined && !runsOn && !endsInColon(d.textOf(i)) {
			d.units = append(d.units, unit{start: p.start, end: p.end})
		} else {
			for start, end := range p.units(d.text) {
				d.units = append(d.units, unit{start: start, end: end})
			}
		}
		if joined {
			d.units[first-1].end = d.units[first].end
			d.units = slices.Delete(d.units, first, first+1)
			first--
		}
		p.firstUnit, p.lastUnit = first, len(d.units)-1
		joined = runsOn
	}
}

// judge gives each unit the fate that it has on its own.
func (d *document) judge(mostly, always []Range) {
	for i, u := range d.units {
		mostly, always = after(mostly, u.start), after(always, u.start)
		switch {
		case touches(always, u.end):
			d.units[i].fate = mustGo
		case !touches(mostly, u.end):
		case covers(mostly, u.start, u.end), 2*charsIn(d.text, mostly, u.start, u.end) > prose.Chars(d.text[u.start:u.end]):
			d.units[i].fate = goes
		}
	}
}

// keptBytes returns the size of the text without the units that go.
func (d *document) keptBytes() int {
	size := len(d.text)
	for _, u := range d.units {
		if !u.stays() {
			size -= u.end - u.start
		}
	}
	return size
}

func (d *document) textOf(i int) string { return d.text[d.paragraphs[i].start:d.paragraphs[i].end] }

// after returns the ranges that end after offset.
func after(ranges []Range, offset int) []Range {
	for len(ranges) > 0 && ranges[0].End <= offset {
		ranges = ranges[1:]
	}
	return ranges
}

// touches reports whether the first of ranges starts before end.
func touches(ranges []Range, end int) bool { return len(ranges) > 0 && ranges[0].Start < end }

// covers reports whether the first of ranges holds all from start to end.
func covers(ranges []Range, start, end int) bool {
	return len(ranges) > 0 && ranges[0].Start <= start && end <= ranges[0].End
}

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
