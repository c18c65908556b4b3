package sentence

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// maxWords is the length of the longest sentence that is one unit.
const maxWords = 100

// A paragraph is a line, or the lines that a sentence is wrapped over, without
// the white space and the list marker around it.
type paragraph struct {
	start, end int
	spans      []verbatim.Span
	block      bool // it is a block of code or a formula
	row        bool // it is a row of a table
	marker     verbatim.Marker
	indent     int // of an item, in bytes

	firstUnit, lastUnit int // in its document
}

func paragraphOf(line verbatim.Line) paragraph {
	p := paragraph{start: line.Start, end: line.End(), spans: line.Spans, row: line.Row && !hasStrayBars(line)}
	_, p.block = line.Block()
	if p.block {
		return p
	}
	p.marker = line.Marker()
	if p.marker.Item() {
		p.indent = len(line.Text) - len(strings.TrimLeft(line.Text, " \t"))
	}
	body := line.Text[p.marker.Size:]
	p.start = p.end - len(body)
	if trimmed := prose.Trim(body); len(trimmed) < len(body) {
		p.start = p.end - len(strings.TrimLeftFunc(body, prose.IsSpace))
		p.end = p.start + len(trimmed)
	}
	return p
}

// hasStrayBars reports whether a row is more likely prose with a stray bar or two.
func hasStrayBars(line verbatim.Line) bool {
	return strings.Count(line.Text, "|") <= 2 && isLong(line.Text)
}

// paragraphs returns those of text. Lines are joined only if a sentence runs
// over them to an end, so a list of lower-case phrases stays a list.
func paragraphs(text string) []paragraph {
	all := make([]paragraph, 0, min(strings.Count(text, "\n"), len(text)/32)+1)
	var previous verbatim.Line
	open := 0 // the first of all that the current line may join
	for line := range verbatim.Lines(text) {
		p := paragraphOf(line)
		isRule := line.Row && previous.Row && verbatim.IsRule(line.Text)
		if isRule {
			open = len(all) - 1 // it goes with the table's header
		} else if len(all) == 0 || !continues(text, all[len(all)-1], p) {
			open = len(all)
		}
		all = append(all, p)
		if open < len(all)-1 && (isRule || HasEnd(line.Text)) {
			for _, rest := range all[open+1:] {
				all[open].end = rest.end
				all[open].spans = append(all[open].spans, rest.spans...)
			}
			all = all[:open+1]
		}
		previous = line
	}
	return all
}

// continues reports whether next, a line, looks like the rest of a sentence
// that is unfinished in previous.
func continues(text string, previous, next paragraph) bool {
	if previous.block || previous.row || next.block || next.row {
		return false
	}
	gap := text[previous.end:next.start]
	if gap != "\n" && (strings.Count(gap, "\n") != 1 || prose.Trim(gap) != "") {
		return false
	}
	before, after := text[previous.start:previous.end], text[next.start:next.end]
	if Ends(before) {
		return StartsLower(after) && strings.HasSuffix(before, ".") && isAbbreviation(lastWord(before[:len(before)-1]))
	}
	return StartsLower(after) || strings.HasSuffix(before, ",") || wrapsBefore(before, after)
}

// wrapsBefore reports whether before ends in a full line of text that is
// wrapped at a fixed width, and after is no longer.
func wrapsBefore(before, after string) bool {
	const narrowest, widest = 60, 80
	before = before[strings.LastIndexByte(before, '\n')+1:]
	last, _ := utf8.DecodeLastRuneInString(before)
	return len(before) >= narrowest && max(len(before), len(after)) <= widest && (unicode.IsLower(last) || last == ';')
}

// units yields the start and end of each part of a paragraph that a cut takes
// whole or not at all.
func (p paragraph) units(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if p.block || p.row {
			yield(p.start, p.end)
			return
		}
		careful := splitter{text: text, spans: p.spans}
		eager := splitter{text: text, spans: p.spans, eager: true}
		divide(text, p.start, p.end, []func(start, limit int) int{careful.end, eager.end, eager.wordEnd}, yield)
	}
}

// divide yields the parts that the first of ends finds in text[start:limit],
// and leaves those that are too long to the others.
func divide(text string, start, limit int, ends []func(start, limit int) int, yield func(start, end int) bool) bool {
	for start < limit {
		end := ends[0](start, limit)
		if len(ends) > 1 && isLong(text[start:end]) {
			if !divide(text, start, end, ends[1:], yield) {
				return false
			}
		} else if !yield(start, end) {
			return false
		}
		start = limit - len(strings.TrimLeftFunc(text[end:limit], prose.IsSpace))
	}
	return true
}

func isLong(sentence string) bool {
	if len(sentence) <= 2*maxWords {
		return false
	}
	words, _ := prose.Count(sentence)
	return words > maxWords
}

// wordEnd returns the end of the word that starts at text[start]. A word runs
// to a space outside the spans. In Chinese and Japanese it is one character.
func (s splitter) wordEnd(start, limit int) int {
	spans := spansFrom(s.spans, start)
	afterIdeograph := false
	for i := start; i < limit; {
		if len(spans) > 0 && i >= spans[0].Start {
			i = max(i, spans[0].End)
			spans = spans[1:]
			continue
		}
		r, size := utf8.DecodeRuneInString(s.text[i:limit])
		isIdeograph := prose.Unspaced(r) && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		if i > start && (prose.IsSpace(r) || isIdeograph && afterIdeograph) {
			return i
		}
		afterIdeograph = afterIdeograph || isIdeograph
		i += size
	}
	return limit
}

// spansFrom returns the spans that end after offset.
func spansFrom(spans []verbatim.Span, offset int) []verbatim.Span {
	first, _ := slices.BinarySearchFunc(spans, offset+1, func(s verbatim.Span, end int) int { return s.End - end })
	return spans[first:]
}
