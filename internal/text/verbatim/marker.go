package verbatim

import "strings"

// MarkerKind says what a line's first marks make of it.
type MarkerKind uint8

// The kinds of marker. A quotation's ">" alone is a Quote.
const (
	Bullet   MarkerKind = iota + 1 // "- "
	Numbered                       // "12. "
	Heading                        // "## "
	Quote
)

// A Marker is the start of a list item, or of a Markdown heading or quotation.
type Marker struct {
	Size int        // in bytes, with the indent before it and the spaces after
	Kind MarkerKind // of the innermost, if there are several
}

// Item reports whether the marker starts an item of a list.
func (m Marker) Item() bool { return m.Kind == Bullet || m.Kind == Numbered }

// Marker returns the line's marker, or the zero Marker. A block of code has none.
func (l Line) Marker() Marker {
	if len(l.Spans) > 0 && l.Spans[0].Kind == Code {
		return Marker{}
	}
	return markerOf(l.Text)
}

func markerOf(line string) Marker {
	var m Marker
	if isLetter(byteAt(line, 0)) {
		return m
	}
	for at := skipBlanks(line, 0); m.Kind != Heading; at = m.Size {
		end, kind := markerAt(line, at)
		next := skipBlanks(line, end)
		if kind == 0 || next == end || next == len(line) {
			break
		}
		m = Marker{next, kind}
	}
	return m
}

// markerAt returns the end and kind of the marks at line[at], if they can be a marker.
func markerAt(line string, at int) (end int, kind MarkerKind) {
	const deepestHeading, mostDigits = 6, 3
	switch b := byteAt(line, at); {
	case b == '-' || b == '*':
		return at + 1, Bullet
	case strings.HasPrefix(line[at:], "•"):
		return at + len("•"), Bullet
	case b == '>':
		return at + 1, Quote
	case b == '#' && runEnd(line, at)-at <= deepestHeading && byteAt(line, runEnd(line, at)+1) != '#':
		return runEnd(line, at), Heading
	case isDigit(b):
		end = at + 1
		for end < at+mostDigits && isDigit(byteAt(line, end)) {
			end++
		}
		if byteAt(line, end) == '.' || byteAt(line, end) == ')' {
			return end + 1, Numbered
		}
	}
	return at, 0
}

func skipBlanks(line string, at int) int {
	for at < len(line) && (line[at] == ' ' || line[at] == '\t') {
		at++
	}
	return at
}
