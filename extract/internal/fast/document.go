package fast

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// fillGaps keeps the code, formulas, tables, quotations and stray sentences between
// the first kept line and the last. In a manual, a paper or a book it keeps all
// but links. The model has learnt from news and shops, where a short line in a box
// of its own is an advert or a caption. In a document it is a signature, a warning
// or a version's number.
func (j *Judge) fillGaps(keep []bool) {
	first, end := slices.Index(keep, true), len(keep)
	if first < 0 {
		return
	}
	for !keep[end-1] {
		end--
	}
	isDocument := j.isDocument(j.page.Lines[first:end], keep[first:end])
	if isDocument {
		end = j.endOfText(first, end)
	}
	for k, c := range j.candidates {
		i := int(c.line)
		if i < first || i >= end || keep[i] {
			continue
		}
		line := &j.page.Lines[i]
		isStructure := line.Kind == outline.Row || j.elements[line.Owner].within&withinQuote != 0
		// A document's headings may link to its table of contents.
		headsText := isDocument && line.Heading > 0 && i+1 < end && !isLink(&j.page.Lines[i+1])
		keep[i] = isVerbatim(line) || headsText || !isLink(line) && (isStructure || j.isStraySentence(k, keep) || isDocument && !j.isSocial(i))
	}
}

// isStraySentence reports whether candidate k is a sentence without links, next
// to a kept line of the same container and path.
func (j *Judge) isStraySentence(k int, keep []bool) bool {
	c := &j.candidates[k]
	if c.ending < endsWithQuestion || j.page.Lines[c.line].Linked > 0 || int(c.original) != k {
		return false
	}
	neighbours := j.candidates[max(k-1, 0):min(k+2, len(j.candidates))]
	return slices.ContainsFunc(neighbours, func(n candidate) bool {
		return keep[n.line] && n.container == c.container && n.path == c.path
	})
}

// endOfText returns the end of the smallest container of some lines, or where
// it goes on with links or a footer. A document may well end in a box.
func (j *Judge) endOfText(first, end int) int {
	const hints = outline.Footer | outline.Legal | outline.Byline | outline.Control | outline.Widget
	lines := j.page.Lines
	holder := &j.containers[j.elements[lines[end-1].Owner].container]
	for !holder.Holds(first) {
		holder = &j.containers[holder.outer]
	}
	for holder.Holds(end) && !isLink(&lines[end]) && !j.isSocial(end) && j.suspect(end).Hints&hints == 0 {
		end++
	}
	return end
}

// isDocument reports whether a stretch of lines is mostly kept, and either is
// technical or is nearly all that a plain page has.
func (j *Judge) isDocument(lines []outline.Line, keep []bool) bool {
	const linesPerStrayName = 20
	var kept, lost int64
	var keptLines int32
	hasVerbatim := false
	for i := range lines {
		switch line := &lines[i]; {
		case isVerbatim(line):
			hasVerbatim = true
		case keep[i]:
			kept += int64(line.Prose)
			keptLines++
		case !isLink(line):
			lost += int64(line.Prose)
		}
	}
	if j.isThread || kept < lost {
		return false
	}
	strays := keptLines / linesPerStrayName
	if hasVerbatim {
		return j.forumParts <= strays
	}
	return j.socialParts <= strays && 10*(kept+lost) >= 8*int64(j.page.Elements[0].Prose)
}

// isSocial reports whether a line is named as an advert, a button or the like.
func (j *Judge) isSocial(line int) bool {
	const hints = social | outline.Navigation | outline.Overlay | outline.Spoken | outline.Related
	suspect := j.suspect(line)
	return suspect.Hints&hints != 0 && suspect.Prose < j.page.Elements[0].Prose/2
}
