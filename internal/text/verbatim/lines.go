package verbatim

import (
	"iter"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// A Line is a line that is not blank. A block of code, or a formula that runs
// over several lines, is never divided: its lines are one Line.
type Line struct {
	prose.Line
	// Spans are the code and formulas in it. Their offsets are in the whole text.
	Spans []Span
	// Row says that it is a row of a table: outside its spans it has a bar
	// between spaces, or a bar at each end, or it is Markdown's "---|---".
	Row bool
}

// Verbatim reports whether the line holds a block of code or a formula.
func (l Line) Verbatim() bool {
	for _, span := range l.Spans {
		if span.Kind != InlineCode {
			return true
		}
	}
	return false
}

// Block returns the block of code or the formula that is all of the line, but
// for white space and a final stop or comma.
func (l Line) Block() (span Span, ok bool) {
	if len(l.Spans) != 1 || l.Spans[0].Kind == InlineCode {
		return Span{}, false
	}
	span = l.Spans[0]
	before, after := l.Text[:span.Start-l.Start], l.Text[span.End-l.Start:]
	return span, prose.Trim(before) == "" && strings.Trim(after, " \t.,;") == ""
}

// Lines yields the lines of text.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		spans := Find(text)
		nextBar := indexFrom(text, 0, '|')
		for start, number := 0, 1; start < len(text); number++ {
			end, held := lineEnd(text, start, spans)
			line := Line{
				Text: strings.TrimSuffix(text[start:end], "\r"), Start: start, Number: number,
				Spans: spans[:held:held],
			}
			if nextBar < end {
				line.Row = line.isRow()
				nextBar = indexFrom(text, end, '|')
			}
			if prose.Trim(line.Text) != "" && !yield(line) {
				return
			}
			if held > 0 {
				number += strings.Count(line.Text, "\n")
			}
			spans = spans[held:]
			start = end + 1
		}
	}
}

// lineEnd returns the offset of the first newline after start that is in none
// of spans, and the number of spans before it.
func lineEnd(text string, start int, spans []Span) (end, held int) {
	end = indexFrom(text, start, '\n')
	for held < len(spans) && spans[held].Start < end {
		if spans[held].End > end {
			end = indexFrom(text, spans[held].End, '\n')
		}
		held++
	}
	return end, held
}

func (l Line) isRow() bool {
	trimmed := prose.Trim(l.Text)
	if len(trimmed) < len("a |") {
		return false
	}
	if trimmed[0] == '|' && trimmed[len(trimmed)-1] == '|' && trimmed[len(trimmed)-2] != '\\' || IsRule(trimmed) {
		return true
	}
	for range l.Bars() {
		return true
	}
	return false
}

// IsRule reports whether line is the one under a Markdown table's header.
func IsRule(line string) bool {
	return strings.Trim(line, "|-: \t") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
}

// Bars yields the offsets in l.Text of the bars that stand between spaces, or
// between a space and an end of the line, outside its spans.
func (l Line) Bars() iter.Seq[int] {
	return func(yield func(int) bool) {
		spans := l.Spans
		for at := indexFrom(l.Text, 0, '|'); at < len(l.Text); at = indexFrom(l.Text, at+1, '|') {
			for len(spans) > 0 && spans[0].End <= l.Start+at {
				spans = spans[1:]
			}
			if len(spans) > 0 && spans[0].Start <= l.Start+at {
				continue
			}
			spaceBefore := at == 0 || isSpace(l.Text[at-1])
			spaceAfter := at == len(l.Text)-1 || isSpace(l.Text[at+1])
			if spaceBefore && spaceAfter && !yield(at) {
				return
			}
		}
	}
}
