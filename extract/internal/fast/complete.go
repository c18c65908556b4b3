package fast

import (
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/internal/reuse"
)

// longestLabel is the size up to which a line is taken for a label, and not for part of a sentence.
const longestLabel = 40

// completeBlocks makes each table and list go the way of most of its text.
func (j *Judge) completeBlocks(keep []bool) {
	lines := j.page.Lines
	for first := 0; first < len(lines); {
		end := j.blockEnd(first)
		var kept, lost int64
		for i := first; i < end; i++ {
			if keep[i] {
				kept += int64(lines[i].Size)
			} else {
				lost += int64(lines[i].Size)
			}
		}
		// A few short items are one sentence, of which some is kept.
		isShort := end-first <= 10 && lost < 200
		isTable := lines[first].Kind == outline.Row
		for i := first; i < end && kept > 0 && lost > 0; i++ {
			if isTable {
				keep[i] = 3*kept > lost
			} else if kept > lost || isShort {
				keep[i] = keep[i] || j.goesWith(i, first) && j.goesWith(i, end-1)
			}
		}
		first = end
	}
}

// blockEnd returns the end of the rows or list items that start at a line. Any other line is a block of its own.
func (j *Judge) blockEnd(first int) int {
	lines := j.page.Lines
	block := func(i int) int32 {
		line := &lines[i]
		switch e := &j.elements[line.Owner]; {
		case line.Kind == outline.Row:
			return j.page.Elements[j.page.Elements[line.Owner].Block].Parent
		case j.isListed(line):
			return e.list
		}
		return -1
	}
	end := first + 1
	for id := block(first); id >= 0 && end < len(lines) && block(end) == id; {
		end++
	}
	return end
}

// completeStory keeps the paragraphs with which a text goes on in another
// container, after an advert or a few links.
func (j *Judge) completeStory(keep []bool) {
	const widestGap, shortest = 8, 100
	lines := j.page.Lines
	last := -1 // the latest kept line of prose, if no heading has come since
	for k := range j.candidates {
		c := &j.candidates[k]
		i, line, p := int(c.line), &lines[c.line], &j.paths[c.path]
		isProse := line.Size >= shortest && c.ending == endsWithStop && j.page.Elements[j.page.Elements[line.Owner].Block].Tag == lex.P
		if isProse && !keep[i] && last >= 0 && i-last <= widestGap {
			isPassage := p.lines > 1 && p.jumps == 0 && p.sentences == p.lines && j.containers[c.container].Links == 0
			keep[i] = isPassage && int(c.original) == k && j.goesWith(i, last)
		}
		if keep[i] && isProse {
			last = i
		} else if !keep[i] && line.Heading > 0 {
			last = -1
		}
	}
}

// completeDefinitions keeps the terms of each kept definition, such as the
// signature of a function, and the first sentence under each kept term. It goes
// backwards, as a definition may have several.
func (j *Judge) completeDefinitions(keep []bool) {
	const longest = 4 // lines
	elements := j.page.Elements
	for i := len(elements) - 1; i > 0; i-- {
		term := &elements[i]
		if term.Tag != lex.Dt || term.Count == 0 || term.Count > longest {
			continue
		}
		first, next := int(term.First), int(term.First+term.Count)
		if !elements[term.Parent].Holds(next) || j.isChrome(first) {
			continue
		}
		if keep[next] || keep[first] && ending(j.page.Text(next)) == endsWithStop && !isLink(&j.page.Lines[next]) {
			for line := first; line <= next; line++ {
				keep[line] = true
			}
		}
	}
}

// completeItems keeps the first line of each list item that has kept items under
// it, or they would read as those of the item before.
func (j *Judge) completeItems(keep []bool) {
	lines, items := j.page.Lines, j.page.Items
	j.isParent = reuse.Zeroed(j.isParent, len(items))
	for i := len(lines) - 1; i >= 0; i-- {
		line := &lines[i]
		if !j.isListed(line) {
			continue
		}
		opensItem := i == 0 || lines[i-1].Item < line.Item // items are numbered as they start
		if opensItem && j.isParent[line.Item] {
			keep[i] = true
		}
		if keep[i] {
			j.isParent[items[line.Item].Parent] = true
		}
	}
}

// completeSentences keeps what a kept line leads into, and what leads into it.
func (j *Judge) completeSentences(keep []bool) {
	lines := j.page.Lines
	for i := 1; i < len(lines); i++ {
		if !keep[i-1] || keep[i] {
			continue
		}
		switch {
		case j.continues(i) && j.goesWith(i, i-1), isVerbatim(&lines[i]) && !j.isChrome(i):
			keep[i] = true
		case lines[i-1].Kind == outline.Paragraph && ending(j.page.Text(i-1)) == endsWithColon:
			j.completeColon(keep, i)
		}
	}
	for i := len(lines) - 1; i > 0; i-- {
		if keep[i] && !keep[i-1] && j.goesWith(i-1, i) && (j.continues(i) || j.introduces(i-1)) {
			keep[i-1] = true
		}
	}
}

// completeColon keeps the block at a line, which the line before announces. A
// short label before links, such as "Read more:", goes with the links instead.
func (j *Judge) completeColon(keep []bool, first int) {
	lines := j.page.Lines
	isLabel := lines[first-1].Size <= longestLabel
	switch {
	case j.goesWith(first, first-1) && (!isLabel || !isLink(&lines[first])) && j.areNear(first-1, first):
		if lines[first].Heading == 0 && !j.isPitch(first) {
			end := j.blockEnd(first)
			for i := first; i < end; i++ {
				keep[i] = true
			}
		}
	case isLabel && (first+1 == len(lines) || !keep[first+1]):
		keep[first-1] = false
	}
}

// areNear reports whether the container of a line also holds a later one.
func (j *Judge) areNear(line, later int) bool {
	return j.containers[j.elements[j.page.Lines[line].Owner].container].Holds(later)
}

// continues reports whether a line goes on with the sentence of the line before it.
func (j *Judge) continues(i int) bool {
	before, line := &j.page.Lines[i-1], &j.page.Lines[i]
	if isLink(before) || isLink(line) || before.Heading > 0 || line.Heading > 0 {
		return false
	}
	if line.Kind == outline.Formula {
		return true
	}
	first, _ := utf8.DecodeRune(j.page.Text(i))
	if before.Kind == outline.Formula || before.Kind == outline.Code {
		return j.areNear(i, i-1) && !unicode.IsUpper(first)
	}
	if line.Kind != outline.Paragraph || before.Kind != outline.Paragraph {
		return false
	}
	isUnfinished := before.Size > longestLabel && ending(j.page.Text(i-1)) < endsWithQuestion
	return isUnfinished && unicode.IsLower(first) && j.areNear(i, i-1) && j.areNear(i-1, i)
}

// introduces reports whether a line is the heading or the lead-in of the next.
func (j *Judge) introduces(i int) bool {
	line, next := &j.page.Lines[i], &j.page.Lines[i+1]
	if line.Linked == line.Size || !j.areNear(i, i+1) {
		return false
	}
	if line.Heading > 0 {
		return i != j.title || j.areNear(i+1, i)
	}
	return isVerbatim(line) || ending(j.page.Text(i)) == endsWithColon && (next.Kind != outline.Paragraph || next.Item != line.Item)
}

func (j *Judge) isChrome(line int) bool {
	return j.elements[j.page.Lines[line].Owner].within&withinChrome != 0
}

// goesWith reports whether a line could be part of the same text as another:
// no element that is named as boilerplate holds it without the other.
func (j *Judge) goesWith(line, other int) bool {
	return !j.isChrome(line) && j.suspect(line).Holds(other)
}

// suspect returns the innermost element around a line that is named as boilerplate, or else the root.
func (j *Judge) suspect(line int) *outline.Element {
	return &j.page.Elements[j.names[j.elements[j.page.Lines[line].Owner].names].suspect]
}
