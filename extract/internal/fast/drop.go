package fast

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
)

// dropTeasers drops the summaries of other pages from a page that has a story
// of its own. The model keeps some, because they are the main text of an index.
func (j *Judge) dropTeasers(keep []bool) {
	const shortestStory, longestTeaser = 120, 400
	const sureScore = 3 * trees.Unit / 2
	lines := j.page.Lines
	isCard := func(c *candidate) bool {
		p, holder := &j.paths[c.path], &j.containers[c.container]
		if lines[c.line].Kind != outline.Paragraph || int(c.line) == j.title || c.score > sureScore {
			return false
		}
		if p.longest > longestTeaser || p.teasers < p.lines-p.lines/4 {
			return false
		}
		return p.lines > 2 || c.headline > 0 && holder.Count <= 4 && isLink(&lines[holder.First])
	}
	var story int64
	for k := range j.candidates {
		c := &j.candidates[k]
		if p := &j.paths[c.path]; keep[c.line] && 2*p.teasers < p.lines && 2*p.jumps < p.lines {
			story += int64(lines[c.line].Prose)
		}
	}
	if story < shortestStory {
		return
	}
	for k := range j.candidates {
		if c := &j.candidates[k]; keep[c.line] && isCard(c) {
			keep[c.line] = false
		}
	}
}

// dropControls drops the short lines that surround each post of a thread: the
// author's name, counters, and links to quote or report it.
func (j *Judge) dropControls(keep []bool) {
	const longest = 25
	for k := range j.candidates {
		c := &j.candidates[k]
		line, p := &j.page.Lines[c.line], &j.paths[c.path]
		isOnePerRecord := p.lines > 2 && p.jumps == p.lines-1
		isLabel := p.longest <= longest && p.sentences == 0
		isPlain := line.Kind == outline.Paragraph && line.Heading == 0 && !j.isListed(line)
		holder := &j.containers[c.container]
		isAmongLinks := isLink(line) || holder.Prose == 0 && holder.Links > 0
		if isOnePerRecord && isLabel && isPlain && isAmongLinks {
			keep[c.line] = false
		}
	}
}

// trimEnds drops the links before and after the text.
func (j *Judge) trimEnds(keep []bool) {
	lines := j.page.Lines
	isText := func(i int) bool { return keep[i] && (lines[i].Linked < lines[i].Size || isVerbatim(&lines[i])) }
	first, last := 0, len(keep)-1
	for first <= last && !isText(first) {
		first++
	}
	// A heading at the end is that of the links.
	for first < last && (!isText(last) || lines[last].Heading > 0) {
		last--
	}
	if first <= last { // or else links are all that the page has
		clear(keep[:first])
		clear(keep[last+1:])
	}
}

func (j *Judge) dropPitches(keep []bool) {
	for _, c := range j.candidates {
		keep[c.line] = keep[c.line] && !j.isPitch(int(c.line))
	}
}

// dropEmptyHeadings drops the headings at the end, which nothing follows.
func (j *Judge) dropEmptyHeadings(keep []bool) {
	first := slices.Index(keep, true)
	for i := len(keep) - 1; i > first; i-- {
		if keep[i] && j.page.Lines[i].Heading == 0 {
			return
		}
		keep[i] = false
	}
}

// dropCopies drops a passage that repeats the one just before it, as a page has
// for another size of screen. Shorter repeats and distant ones are the author's.
func (j *Judge) dropCopies(keep []bool) {
	const shortest, fewestLines, widestGap = 200, 3, 2
	if j.isThread {
		return // its posts quote each other
	}
	lines := j.page.Lines
	for first := 0; first < len(j.candidates); {
		source := int(j.candidates[first].original)
		end, size := first, int32(0)
		for ; source < first && end < len(j.candidates); end++ {
			c := &j.candidates[end]
			if int(c.original) != source+end-first || !keep[j.candidates[c.original].line] || isVerbatim(&lines[c.line]) {
				break
			}
			size += lines[c.line].Size
		}
		if count := end - first; size >= shortest && count >= fewestLines && first-(source+count) <= widestGap {
			for _, c := range j.candidates[first:end] {
				keep[c.line] = false
			}
		}
		first = max(end, first+1)
	}
}
