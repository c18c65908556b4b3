package fast

import (
	"bytes"
	"math/bits"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// An element is what the Judge knows of an [outline.Element].
type element struct {
	// The hints of it and its ancestors. One that holds much of the page's
	// prose is large, and may be a wrapper named after something beside it.
	small, large outline.Hint

	path   uint64  // a hash of the tags from the root down
	outer  int32   // the nearest ancestor with more lines
	within lex.Tag // the nearest list item, cell, quotation or figure

	host   int32 // the nearest container: itself or an ancestor
	plain  bool  // nothing between it and its host hints at anything
	chrome bool  // it is in a <nav> or <footer>

	kept, lost int32 // the size of the lines that it hosts, by verdict

	direct int64 // the good text of the lines whose group it is
	branch int32 // the outermost of it and its ancestors that is off the trunk
	depth  int   // how many groups lie between it and the trunk
}

// The kinds of line, which some rules treat apart.
const (
	headingLine = iota
	shortLine
	longLine
	numKinds
)

// landmarks are the parts of a page by which lines are placed.
type landmarks struct {
	story, article, main *outline.Element // those with the most prose
	title                int              // the line of the main <h1>, or -1
	titled               *outline.Element // the innermost element with the title and some prose
	commentProse         int32
}

// judgeAlone applies the rules that need no earlier round.
func (j *Judge) judgeAlone() {
	page := j.page
	marks := j.survey()
	j.findKin()
	j.forget()
	for i := range page.Lines {
		source, l := &page.Lines[i], &j.lines[i]
		owner, known := &page.Elements[source.Owner], &j.elements[source.Owner]
		tag, text := page.Elements[owner.Block].Tag, page.Text(i)
		switch {
		case tag.Is(lex.Heading):
			l.kind = headingLine
		case source.Size < 70:
			l.kind = shortLine
		default:
			l.kind = longLine
		}
		l.group = source.Owner
		if owner.Count == 1 {
			l.group = known.outer
		}
		group := &page.Elements[l.group]

		s := scorer{line: i, trace: j.trace}
		s.add(lineSize, level(source.Size, 5, 10, 20, 35, 70, 120, 200, 400))
		s.add(lineLinks, l.kind+numKinds*level(percent(source.Linked, source.Size), 1, 25, 50, 90))
		s.add(lineTag, tagLevel(tag, known.within))
		s.add(lineEnding, bit(l.kind == longLine)+2*ending(text))
		s.add(lineStyle, style(owner.Tag))
		s.add(lineRepeated, l.kind+numKinds*bit(j.firstWith(xxh3.Hash(text), i) != int32(i)))
		s.add(afterImage, l.kind+numKinds*bit(source.AfterImage))
		s.addHints(smallHint, known.small)
		s.addHints(largeHint, known.large&^known.small)
		s.add(inStory, j.placeIn(marks.story, i))
		s.add(inArticle, j.placeIn(marks.article, i))
		s.add(inMain, j.placeIn(marks.main, i))
		if marks.title >= 0 {
			s.add(underTitle, j.placeIn(marks.titled, i))
			s.add(fromTitle, level(i-marks.title, 0, 1, 3, 8, 30, 100))
		}
		s.add(groupLinks, level(percent(group.Linked, group.Size), 1, 10, 25, 50, 80))
		s.add(groupProse, level(group.Prose-source.Prose, 1, 100, 300, 1000, 3000))
		s.add(kinCount, l.kind+numKinds*level(j.kin[l.kin].lines, 2, 3, 6, 15))
		if (known.small|known.large)&outline.Comments != 0 {
			// With little else on the page, the comments are a forum's posts.
			s.add(inComments, level(page.Elements[0].Prose-marks.commentProse, 300, 800, 2000))
		}
		l.own, l.score = s.tally, s.tally[0]
	}
}

// survey passes what is known of each element down to its children, and finds the landmarks.
func (j *Judge) survey() landmarks {
	page := j.page
	marks := landmarks{title: -1}
	j.elements[0].plain = true
	prefer := func(best **outline.Element, e *outline.Element, hint outline.Hint) {
		// Of two nested ones with nearly the same prose, the inner is the more telling.
		if b := *best; e.Hints&hint != 0 && e.Prose > 0 && (b == nil || e.Prose > b.Prose || b.Holds(int(e.First)) && percent(e.Prose, b.Prose) >= 75) {
			*best = e
		}
	}
	for i := 1; i < len(page.Elements); i++ {
		e := &page.Elements[i]
		if e.Count == 0 {
			continue
		}
		known := &j.elements[i]
		*known = j.elements[e.Parent]
		if e.Hints&outline.Comments != 0 && (known.small|known.large)&outline.Comments == 0 {
			marks.commentProse += e.Prose
		}
		if !page.Wraps(e) {
			known.small |= e.Hints
		} else {
			known.large |= e.Hints
		}
		if page.Elements[e.Parent].Count > e.Count {
			known.outer = e.Parent
		}
		known.path = mix(known.path, uint64(e.Tag))
		known.plain = known.plain && e.Hints == 0
		switch e.Tag {
		case lex.Nav, lex.Footer:
			known.chrome = known.chrome || !page.Wraps(e)
		case lex.Div, lex.Section, lex.Article, lex.Main, lex.Figure:
			known.host, known.plain = int32(i), true
		}
		switch e.Tag {
		case lex.Li, lex.Dd, lex.Td, lex.Blockquote, lex.Figure:
			known.within = e.Tag
		case lex.H1:
			if marks.title < 0 && e.Linked == 0 && known.small&(outline.Navigation|outline.Overlay|outline.Hidden) == 0 {
				marks.title = int(e.First)
				for marks.titled = e; marks.titled.Prose < 200 && marks.titled != &page.Elements[0]; {
					marks.titled = &page.Elements[marks.titled.Parent]
				}
			}
		}
		prefer(&marks.story, e, outline.Story)
		prefer(&marks.article, e, outline.Article)
		prefer(&marks.main, e, outline.Main)
	}
	return marks
}

// findKin relates the lines that have the same tags above them and the same class.
func (j *Judge) findKin() {
	j.forget()
	j.kin = zeroed(j.kin, len(j.lines))
	for i := range j.lines {
		block := j.page.Elements[j.page.Lines[i].Owner].Block
		kin := j.firstWith(mix(j.elements[block].path, xxh3.Hash(j.page.Elements[block].Class)), i)
		j.lines[i].kin = kin
		j.kin[kin].lines++
	}
}

// placeIn tells whether line i is before, inside or after a landmark, and how much that landmark counts.
func (j *Judge) placeIn(e *outline.Element, i int) int {
	if e == nil {
		return 0
	}
	return 1 + place(e, i) + 3*level(percent(e.Prose, j.page.Elements[0].Prose), 15, 45)
}

func place(e *outline.Element, i int) int { return level(int32(i), e.First, e.First+e.Count) }

func (s *scorer) addHints(r rule, hints outline.Hint) {
	for ; hints != 0; hints &= hints - 1 {
		s.add(r, bits.TrailingZeros32(uint32(hints)))
	}
}

func tagLevel(tag, within lex.Tag) int {
	switch {
	case tag == lex.H1:
		return 0
	case tag == lex.H2:
		return 1
	case tag.Is(lex.Heading):
		return 2
	case tag == lex.Pre:
		return 3
	case tag.Is(lex.Tabular):
		return 4
	case within == lex.Blockquote:
		return 5
	case within == lex.Figure:
		return 6
	case tag == lex.Li:
		return 7
	case tag == lex.Dd || tag == lex.Dt:
		return 8
	case within == lex.Li:
		return 9
	case tag == lex.P:
		return 10
	}
	return 11
}

// ending tells sentences from teasers, labels and figures.
func ending(text []byte) int {
	last, _ := utf8.DecodeLastRune(text)
	switch tail := bytes.TrimRight(text, " ])"); {
	case bytes.Contains(text, []byte("©")):
		return 0
	case bytes.HasSuffix(tail, []byte("...")), bytes.HasSuffix(tail, []byte("…")):
		return 1
	case last >= '0' && last <= '9':
		return 2
	}
	switch last {
	case '.', '。', '।', '۔', '"', '”':
		return 3
	case '!', '?', '！', '？', '؟':
		return 4
	case ':', '：':
		return 5
	}
	return 6
}

// style tells what a whole line is wrapped in.
func style(owner lex.Tag) int {
	switch owner {
	case lex.B, lex.Strong:
		return 1
	case lex.I, lex.Em:
		return 2
	case lex.Small:
		return 3
	case lex.Span:
		return 4
	}
	return 0
}

func (j *Judge) forget() {
	if j.first == nil {
		j.first = map[uint64]int32{}
	}
	clear(j.first)
}

// firstWith returns the first line since forget that had key, which may be line i.
func (j *Judge) firstWith(key uint64, i int) int32 {
	first, ok := j.first[key]
	if !ok {
		first = int32(i)
		j.first[key] = first
	}
	return first
}

func mix(hash, n uint64) uint64 { return bits.RotateLeft64((hash^n)*0x9e3779b97f4a7c15, 29) + 1 }
