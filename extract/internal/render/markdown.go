package render

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

const emphases = outline.Strong | outline.Emphasis

// tidyCode makes each run of inline code one piece: it has no white space at
// its ends, and the same emphasis throughout.
func tidyCode(line styled) {
	const mostBackticks = 3 // package verbatim knows no longer delimiter than four
	for i := 0; i < len(line.text); {
		end := line.runEnd(i, outline.Monospace)
		if line.styles[i]&outline.Monospace != 0 {
			start, stop := line.ink(i, end)
			line.slice(i, start).remove(outline.Monospace)
			line.slice(stop, end).remove(outline.Monospace)
			if longestRun(line.text[start:stop], '`') > mostBackticks {
				line.slice(start, stop).remove(outline.Monospace)
			}
			if start < stop && line.slice(0, stop).runEnd(start, emphases) < stop {
				line.slice(start, stop).remove(emphases)
			}
		}
		i = end
	}
}

func (r *Renderer) writeInlineCode(code []byte, inCell bool) {
	r.wroteMarks = true
	if inCell {
		code = bytes.ReplaceAll(code, []byte("|"), []byte(`\|`))
	}
	length := longestRun(code, '`') + 1
	padding := spaceUnless(code[0] != '`' && code[len(code)-1] != '`')
	r.repeat('`', length)
	r.out = append(r.out, padding...)
	r.out = append(r.out, code...)
	r.out = append(r.out, padding...)
	r.repeat('`', length)
}

func longestRun(text []byte, c byte) int {
	longest := 0
	for {
		start := bytes.IndexByte(text, c)
		if start < 0 {
			return longest
		}
		end := start
		for end < len(text) && text[end] == c {
			end++
		}
		longest = max(longest, end-start)
		text = text[end:]
	}
}

// writeEmphasis writes line[from:to] with stars around the kinds of emphasis in
// open. CommonMark takes stars for emphasis only in certain surroundings, so
// punctuation at an edge may be moved out, and emphasis that still would not be
// read is left out. The words never change.
func (r *Renderer) writeEmphasis(line *lineContext, from, to int, open outline.Style) {
	part := line.slice(0, to)
	closed := -1 // where the latest stars were written
	for i := from; i < to; {
		kind := part.styles[i] & open
		if kind == 0 {
			end := part.runEnd(i, open)
			r.writeRuns(line, i, end)
			i = end
			continue
		}
		if kind == emphases {
			kind = outline.Strong
			if part.runEnd(i, outline.Emphasis) > part.runEnd(i, outline.Strong) {
				kind = outline.Emphasis
			}
		}
		end := part.runEnd(i, kind)
		start, stop := line.emphasisEdges(i, end)
		// Stars within a word could pair with those of the emphasis around them.
		isApart := line.classBefore(start) != wordClass && line.classAfter(stop) != wordClass &&
			(line.classBefore(start) == spaceClass || line.classAfter(start) == wordClass) &&
			(line.classAfter(stop) == spaceClass || line.classBefore(stop) == wordClass)
		if start >= stop || start == closed || open != emphases && !isApart {
			r.writeRuns(line, i, end)
			i = end
			continue
		}
		stars := 1
		if kind == outline.Strong {
			stars = 2
		}
		inner := open &^ kind
		if !isApart {
			inner = 0
		}
		r.writeRuns(line, i, start)
		r.repeat('*', stars)
		r.writeEmphasis(line, start, stop, inner)
		r.repeat('*', stars)
		r.writeRuns(line, stop, end)
		closed = stop
		i = end
	}
}

// emphasisEdges returns the part of line[from:to] that stars can enclose.
func (line *lineContext) emphasisEdges(from, to int) (start, end int) {
	start, end = line.ink(from, to)
	for start < end && (line.classAfter(start) == spaceClass || line.classAfter(start) == markClass && line.classBefore(start) == wordClass) {
		if line.isAtom(start) {
			return end, end
		}
		_, width := utf8.DecodeRune(line.text[start:])
		start += width
	}
	for start < end && (line.classBefore(end) == spaceClass || line.classBefore(end) == markClass && line.classAfter(end) == wordClass) {
		if line.isAtom(end - 1) {
			return end, end
		}
		_, width := utf8.DecodeLastRune(line.text[:end])
		end -= width
	}
	return start, end
}

// isAtom reports whether line[i] is part of code or a formula, which begin and end in marks.
func (line *lineContext) isAtom(i int) bool {
	return i >= 0 && i < len(line.text) && line.styles[i]&(outline.Monospace|outline.TeX) != 0
}

// A class is what CommonMark sees beside a star.
type class uint8

const (
	spaceClass class = iota
	markClass
	wordClass
)

func (line *lineContext) classBefore(i int) class { return classOf(line.before(i), line.isAtom(i-1)) }

func (line *lineContext) classAfter(i int) class { return classOf(line.after(i), line.isAtom(i)) }

func classOf(r rune, isAtom bool) class {
	switch {
	case isAtom, unicode.IsPunct(r), unicode.IsSymbol(r):
		return markClass
	case unicode.IsSpace(r):
		return spaceClass
	}
	return wordClass
}
