package fast

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
)

// repair overrules the model where the markup leaves no doubt. A short line
// weighs little in training, yet a table with a row missing, or a sentence
// without the formula that ends it, says something that the page does not.
func (j *Judge) repair(keep []bool) {
	if j.isAllText() {
		for _, c := range j.candidates {
			keep[c.line] = true
		}
	}
	j.keepSomething(keep)
	j.dropTeasers(keep)
	j.dropControls(keep)
	j.trimEnds(keep)
	j.completeStory(keep)
	j.fillContainers(keep)
	j.dropCopies(keep)
	j.fillGaps(keep)
	j.dropPitches(keep)
	j.completeBlocks(keep)
	j.completeSentences(keep)
	j.completeDefinitions(keep)
	j.completeItems(keep)
	j.dropEmptyHeadings(keep)
}

func isVerbatim(line *outline.Line) bool {
	return line.Kind == outline.Code || line.Kind == outline.Formula || line.HasFormula
}

// isListed reports whether a line is in an item of a list that has bullets or numbers.
func (j *Judge) isListed(line *outline.Line) bool { return j.page.Items[line.Item].Marker != 0 }

// isAllText reports whether the page shows no sign of having any boilerplate.
func (j *Judge) isAllText() bool {
	return j.page.Elements[0].Links == 0 && !slices.ContainsFunc(j.names, func(n names) bool { return n.suspect != 0 })
}

// keepSomething gives a page on which no line looks like main text its likeliest
// line, unless that is a link, or is both unlikely and named as boilerplate.
func (j *Judge) keepSomething(keep []bool) {
	if slices.Contains(keep, true) {
		return
	}
	var best *candidate
	for k := range j.candidates {
		c := &j.candidates[k]
		isPlausible := j.names[c.names].suspect == 0 || c.score > -trees.Unit/2
		if isPlausible && !isLink(&j.page.Lines[c.line]) && (best == nil || c.score > best.score) {
			best = c
		}
	}
	if best != nil {
		keep[best.line] = true
	}
}

// fillContainers keeps the code, formulas, tables, lists and plain lines of a
// container whose text is mostly kept.
func (j *Judge) fillContainers(keep []bool) {
	// From here on, a mass's main text is what is kept. Its size leaves out the
	// verbatim lines that are not, since they may well outweigh their prose.
	lines := j.page.Lines
	for i := range lines {
		sum, size := j.before[i], int64(lines[i].Size)
		if keep[i] {
			sum.main += size
		}
		if keep[i] || !isVerbatim(&lines[i]) {
			sum.size += size
		}
		j.before[i+1] = sum
	}
	for i := range j.containers {
		c := &j.containers[i]
		c.home = j.containers[c.outer].home
		if j.massOf(c.Element).main > 0 {
			c.home = int32(i)
		}
	}
	for k := range j.candidates {
		if c := &j.candidates[k]; !keep[c.line] {
			keep[c.line] = j.belongs(c)
		}
	}
}

// belongs reports whether a dropped line is part of the kept text around it.
func (j *Judge) belongs(c *candidate) bool {
	page, line := j.page, &j.page.Lines[c.line]
	holder := &j.containers[c.container]
	home := &j.containers[holder.home]
	text := j.massOf(home.Element)
	kept, lost := text.main, text.size-text.main
	if isVerbatim(line) {
		return kept > lost // whatever it is named, since code has wrappers such as "code-toolbar"
	}
	isNamedApart := page.Elements[j.names[c.names].suspect].Count < home.Count
	if isLink(line) || isNamedApart || kept < 4*lost {
		return false
	}
	keptBefore := j.before[c.line].main - j.before[home.First].main
	isAmid := 0 < keptBefore && keptBefore < kept
	block := &page.Elements[page.Elements[line.Owner].Block]
	switch {
	case line.Kind == outline.Row, j.isListed(line):
		return isAmid || holder.outer == holder.home && line.Linked == 0
	case holder != home, block.Count == 1 && page.Elements[block.Parent].Count == 1:
		return false // it has a wrapper of its own, as a caption or an advert does
	case block.Tag == lex.Div && block.Count == 1 && len(block.Class) > 0:
		return false
	case isAmid:
		return true
	}
	// At either end, it must be like the kept lines, or the page have little else.
	whole := j.massOf(&page.Elements[0])
	hasLittleElse := 4*whole.main > 3*whole.size
	isLastSentence := keptBefore > 0 && c.ending == endsWithStop && j.paths[c.path].main > 4*int64(line.Size)*certain
	return line.Linked == 0 && (hasLittleElse || isLastSentence)
}
