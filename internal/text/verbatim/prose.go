package verbatim

import (
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// Prose is what the rules for documents judge.
type Prose struct {
	// Text is the document without its code and formulas, and without the marks
	// of headings, numbered lists, strong emphasis, escapes and tables. Bullets stay.
	Text string
	// Suspect is empty for most documents. Where ordinary words pose as code or
	// formulas at length, or there is next to no prose, it is Text with those
	// parts left in. A document must then pass on both.
	Suspect string
}

// ProseOf returns the prose of text. It copies nothing if all of text is prose.
func ProseOf(text string) Prose { return readProse(text, false) }

// ProseWithStandIns is [ProseOf] for finding repeats. One character stands in
// for each formula in a line, and for a block after a short line, so that
// "where $x$ is real" does not repeat "where $y$ is real", nor one "Example:"
// another.
func ProseWithStandIns(text string) Prose { return readProse(text, true) }

const (
	// Wordy spans are suspect once they have half as many bytes as the prose,
	// and all spans once they have twenty times as many.
	proseToWordy = 2
	spansToProse = 20

	// leadInBytes is the length of the longest line that only introduces a block.
	leadInBytes = 40
)

func readProse(text string, standIns bool) Prose {
	if isPlain(text) {
		return Prose{Text: text}
	}
	w := proseWriter{text: text, standIns: standIns, omit: func(string) bool { return true }}
	p := Prose{Text: w.write()}
	if w.omitted*proseToWordy < len(p.Text) || w.omitted == 0 {
		return p
	}
	if w.omitted > spansToProse*len(p.Text) {
		p.Suspect = text
		return p
	}
	w = proseWriter{text: text, standIns: standIns, omit: func(span string) bool { return !Wordy(span) }}
	if padded := w.write(); (len(padded)-len(p.Text))*proseToWordy >= len(p.Text) {
		p.Suspect = padded
	}
	return p
}

// isPlain is a quick test that passes most texts that are all prose.
func isPlain(text string) bool {
	for _, mark := range []byte("`\\|") {
		if strings.IndexByte(text, mark) >= 0 {
			return false
		}
	}
	if strings.Count(text, "$") > 1 || strings.Contains(text, "**") || strings.Contains(text, "~~~") {
		return false
	}
	for start := 0; start < len(text); {
		end := indexFrom(text, start, '\n')
		if marker := markerOf(text[start:end]); marker.Size > 0 && marker.Kind != Bullet {
			return false
		}
		start = end + 1
	}
	return true
}

// A proseWriter copies a text without its marks and some of its spans.
type proseWriter struct {
	text     string
	standIns bool
	omit     func(span string) bool
	hasMarks bool // there may be escapes or strong emphasis

	out     strings.Builder
	copied  int // the text before this offset is dealt with
	omitted int // bytes of spans
}

func (w *proseWriter) write() string {
	var previous prose.Line
	w.hasMarks = strings.Contains(w.text, "**") || strings.Contains(w.text, `\`)
	for line := range Lines(w.text) {
		if block, alone := line.Block(); alone && w.omit(w.text[block.Start:block.End]) {
			w.omitted += block.End - block.Start
			w.removeLine(previous, line.Line)
			previous = prose.Line{Start: line.End()}
			continue
		}
		if line.Row && IsRule(line.Text) {
			w.replace(previous.End(), line.End(), "")
		} else {
			w.writeLine(line)
		}
		previous = line.Line
	}
	if w.copied == 0 {
		return w.text
	}
	w.out.WriteString(w.text[w.copied:])
	return w.out.String()
}

// replace copies the text up to start, and writes with in place of text[start:end].
func (w *proseWriter) replace(start, end int, with string) {
	if w.copied == 0 {
		w.out.Grow(len(w.text))
	}
	w.out.WriteString(w.text[w.copied:start])
	w.out.WriteString(with)
	w.copied = end
}

// removeLine removes a line that is one block, and the line ending before it.
func (w *proseWriter) removeLine(previous, line prose.Line) {
	standIn := ""
	if previous.Text != "" && len(previous.Text) <= leadInBytes {
		standIn = w.standIn(line.Text)
	}
	w.replace(previous.End(), line.End(), standIn)
}

// standIn returns a character of the private use area, which is no word. Equal
// spans get the same one.
func (w *proseWriter) standIn(span string) string {
	const first, count = 0xe000, 0x1900
	if !w.standIns {
		return ""
	}
	if strings.Contains(span, "\n") {
		span = strings.Join(strings.Fields(span), " ") // whatever its lines end in
	}
	return string(rune(first + prose.Key(span)%count))
}

func (w *proseWriter) writeLine(line Line) {
	at := line.Start
	if marker := line.Marker(); marker.Size > 0 && marker.Kind != Bullet {
		at += marker.Size
		w.replace(line.Start, at, "")
	}
	for _, span := range line.Spans {
		w.removeMarks(at, span.Start, line.Row)
		at = span.End
		switch source := w.text[span.Start:span.End]; {
		case span.Kind == InlineCode:
			w.replace(span.Start, span.End, strings.Trim(source, "`"))
		case w.omit(source):
			w.omitted += len(source)
			w.replace(span.Start, span.End, w.standIn(source))
		default:
			w.replace(span.Start, span.End, strings.Trim(source, "`~$"))
		}
	}
	w.removeMarks(at, line.End(), line.Row)
}

// removeMarks removes from text[start:end] the backslashes of escapes, the stars
// of strong emphasis and, if it is in a row, the bars.
func (w *proseWriter) removeMarks(start, end int, row bool) {
	if !row && !w.hasMarks {
		return
	}
	text := w.text[:end]
	for i := start; i < end; i++ {
		switch b := text[i]; {
		case b == '\\' && strings.IndexByte(escapable, byteAt(text, i+1)) >= 0:
			w.replace(i, i+1, "")
			i++
		case b == '*' && byteAt(text, i+1) == '*':
			w.replace(i, i+2, "")
			i++
		case b == '|' && row:
			from := max(start, w.copied)
			from += len(strings.TrimRight(text[from:i], " "))
			w.replace(from, skipBlanks(text, i+1), " ")
			i = w.copied - 1
		}
	}
}

// escapable holds the marks that Markdown and our own text escape.
const escapable = "\\`*_[]<>#|$~&!.-+()"
