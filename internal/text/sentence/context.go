package sentence

// Whole sentences can still mislead, if a cut moves them into another context:
// a command under the wrong "run:", the items of "Forbidden:" after those of
// "Allowed:". So a unit that introduces others follows them:
//
//   - A sentence that ends in a colon stays if any of what it introduces stays.
//     Otherwise it goes, if it would seem to introduce what comes next.
//   - So does the numbered caption above a block or a table.
//   - A table's first row stays if another row does, and an item if one under it does.
//   - An item's first sentence, if it starts with "name:", stays if another does.
//   - A heading stays if any of its section does, unless all before it goes.
//   - A function's signature stays if any of its description does, and otherwise goes.

import (
	"slices"
	"strings"
	"unicode"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// runsOn reports whether the sentence that paragraph i ends in goes on in the
// next, given whether one has run on into paragraph i.
func (d *document) runsOn(i int, joined bool) bool {
	if i+1 == len(d.paragraphs) {
		return false
	}
	p, next, text := &d.paragraphs[i], &d.paragraphs[i+1], d.textOf(i)
	switch {
	case p.block:
		return joined && d.resumes(i+1)
	case isBareMarker(text):
		return next.block
	case !next.block || p.row || p.marker.Kind == verbatim.Heading:
		return false
	}
	isCutShort := next.spans[0].Kind == verbatim.Formula && !endsInColon(text)
	return !Ends(text) && (isCutShort || d.resumes(i+2))
}

// resumes reports whether there is a paragraph i, which starts in mid-sentence.
func (d *document) resumes(i int) bool {
	return i < len(d.paragraphs) && d.paragraphs[i].isPlain() && StartsLower(d.textOf(i))
}

// isBareMarker reports whether s is only an item's bullet or number.
func isBareMarker(s string) bool {
	return s == "-" || len(s) <= len("999.") && strings.TrimLeft(s, digits) == "."
}

func endsInColon(s string) bool {
	s = strings.TrimRight(s, "*")
	return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：")
}

func (p *paragraph) isPlain() bool { return !p.block && !p.row && p.marker.Size == 0 }

// keepContext makes each unit that introduces others follow them. It goes
// backwards, as what it saves may need a context in turn.
func (d *document) keepContext() {
	firstKept := slices.IndexFunc(d.units, unit.stays)
	nextKept := len(d.paragraphs)  // the first paragraph after i with a unit that stays
	savedTerm := len(d.paragraphs) // it needs no term of its own
	for i := len(d.paragraphs) - 1; i >= 0; i-- {
		p := &d.paragraphs[i]
		units := d.units[p.firstUnit : p.lastUnit+1]
		first, last := &units[0], &units[len(units)-1]
		switch {
		case last.end > p.end && isBareMarker(d.textOf(i)): // a numbered signature
			if d.allAre(i+2, nextKept, d.isDescription) {
				last.follow(true)
			}
		case last.end > p.end: // it runs on, and has its fate
		case d.isLeadIn(i):
			if introduces := d.introduces(i, nextKept); introduces || d.wouldMislead(i, nextKept) {
				last.follow(introduces)
			}
		case d.isSignature(i):
			first.follow(d.allAre(i+1, nextKept, d.isDescription))
		case d.isCaption(i):
			first.follow(d.introduces(i, nextKept))
		case first.fate != goes || slices.ContainsFunc(units, unit.stays):
		case d.isFirstRow(i):
			first.follow(d.allAre(i+1, nextKept, d.isRow))
		case p.marker.Item():
			first.follow(d.introduces(i, nextKept))
		case nextKept == i+1 && nextKept < savedTerm && d.isLabel(i) && d.followsKeptLabel(i):
			first.follow(true) // or that label would take the next line for its own
			savedTerm = i
		case 0 <= firstKept && firstKept < p.firstUnit && d.isHeading(i):
			first.follow(d.allAre(i+1, nextKept, func(j int) bool { return !d.isLabel(j) }))
		}
		if slices.ContainsFunc(units, unit.stays) {
			nextKept = i
			if p.marker.Item() && !first.stays() && namesSubject(d.text[first.start:first.end]) {
				first.follow(true)
			}
		}
	}
}

// namesSubject reports whether s starts as "size: the number of bytes" does.
func namesSubject(s string) bool {
	const longestName = 60 // bytes
	s = s[:min(len(s), longestName)]
	return slices.ContainsFunc([]string{": ", "：", " - ", " – ", " — "}, func(mark string) bool { return strings.Contains(s, mark) })
}

func (u unit) stays() bool { return u.fate == stays }

func (u *unit) follow(othersStay bool) {
	switch {
	case u.fate == mustGo:
	case othersStay:
		u.fate = stays
	default:
		u.fate = goes
	}
}

// isLeadIn reports whether paragraph i ends in a colon, with something to introduce.
func (d *document) isLeadIn(i int) bool {
	p := &d.paragraphs[i]
	return !p.block && !p.row && endsInColon(d.textOf(i)) && d.introduces(i, i+1)
}

// isCaption reports whether paragraph i is like "Table 3.1. Sizes", above a
// table or a block.
func (d *document) isCaption(i int) bool {
	p := &d.paragraphs[i]
	if i+1 == len(d.paragraphs) || !p.isPlain() || p.firstUnit != p.lastUnit || !d.paragraphs[i+1].block && !d.isRow(i+1) {
		return false
	}
	text := d.textOf(i)
	afterName := strings.TrimLeftFunc(text, unicode.IsLetter)
	number := strings.TrimLeftFunc(afterName, prose.IsSpace)
	title := strings.TrimLeft(number, digits+".-")
	isNumbered := len(afterName) < len(text) && strings.HasSuffix(number[:len(number)-len(title)], ".")
	return isNumbered && strings.IndexAny(number, digits) == 0 && !Ends(text)
}

// isSignature reports whether paragraph i is like "os.stat(path)", above its description.
func (d *document) isSignature(i int) bool {
	p, text := &d.paragraphs[i], d.textOf(i)
	if !strings.HasSuffix(text, ")") || i+1 == len(d.paragraphs) || !p.isPlain() || p.firstUnit != p.lastUnit {
		return false
	}
	name, _, found := strings.Cut(text, "(")
	return found && name != "" && !strings.Contains(name, " ") && d.isLabel(i) && d.isDescription(i+1)
}

// isDescription reports whether paragraph i starts no other entry of a manual.
func (d *document) isDescription(i int) bool {
	text := d.textOf(i)
	return !isBareMarker(text) && (!d.isLabel(i) || strings.Contains(text, ": "))
}

// wouldMislead reports whether paragraph j, put straight after the lead-in i,
// could pass for what that introduced.
func (d *document) wouldMislead(i, j int) bool {
	if j == len(d.paragraphs) || d.paragraphs[j].marker.Kind == verbatim.Heading {
		return false
	}
	return d.paragraphs[i+1].isPlain() || !d.paragraphs[j].isPlain() || endsInColon(d.textOf(j))
}

// introduces reports whether paragraph j is in the list, the table or the one
// block or paragraph that follows paragraph i. An item introduces only a block or
// deeper items.
func (d *document) introduces(i, j int) bool {
	if j == len(d.paragraphs) {
		return false
	}
	p, next := &d.paragraphs[i], &d.paragraphs[i+1]
	switch {
	case p.marker.Item() && !next.block:
		return d.allAre(i+1, j, func(k int) bool { return d.isItem(k) && d.paragraphs[k].indent > p.indent })
	case next.marker.Item():
		return d.allAre(i+1, j, d.isItem)
	case next.row:
		return d.allAre(i+1, j, d.isRow)
	}
	return j == i+1
}

// allAre reports whether the paragraphs from first to last exist and are of a kind.
func (d *document) allAre(first, last int, kind func(int) bool) bool {
	if last == len(d.paragraphs) {
		return false
	}
	for i := first; i <= last; i++ {
		if !kind(i) {
			return false
		}
	}
	return true
}

func (d *document) isItem(i int) bool     { return d.paragraphs[i].marker.Item() }
func (d *document) isRow(i int) bool      { return d.paragraphs[i].row }
func (d *document) isFirstRow(i int) bool { return d.isRow(i) && (i == 0 || !d.isRow(i-1)) }

// isLabel reports whether paragraph i is a heading, or a short line that may be one.
func (d *document) isLabel(i int) bool {
	const mostWords, mostBytes = 10, 200
	p, text := &d.paragraphs[i], d.textOf(i)
	if !p.isPlain() {
		return p.marker.Kind == verbatim.Heading
	}
	if len(text) > mostBytes || Ends(text) || endsInColon(text) {
		return false
	}
	words, _ := prose.Count(text)
	return words <= mostWords || strings.HasSuffix(text, ")") // a function's signature
}

// followsKeptLabel reports whether the last paragraph that stays before i is a label.
func (d *document) followsKeptLabel(i int) bool {
	for i--; i >= 0; i-- {
		if p := &d.paragraphs[i]; slices.ContainsFunc(d.units[p.firstUnit:p.lastUnit+1], unit.stays) {
			return d.isLabel(i)
		}
	}
	return false
}

// isHeading tells a heading, which may stand under one other, from the last line of a menu.
func (d *document) isHeading(i int) bool {
	return d.isLabel(i) && (d.paragraphs[i].marker.Kind == verbatim.Heading || i == 0 || !d.isLabel(i-1) || i > 1 && !d.isLabel(i-2))
}
