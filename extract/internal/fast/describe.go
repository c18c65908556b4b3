package fast

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
)

func (j *Judge) sample(candidate int) sample {
	return sample{&j.blocks[candidate/trees.Lanes], uint(candidate)}
}

// describePage sets the features that all candidates share.
func (j *Judge) describePage(t *totals) {
	if len(j.blocks) == 0 {
		return
	}
	root := &j.page.Elements[0]
	headings := 0
	for k := range j.candidates {
		line := &j.page.Lines[j.candidates[k].line]
		headings += int(flag(line.Heading > 0 && line.Linked == 0))
	}
	set := func(f feature, value uint8) {
		for lane := range trees.Lanes {
			j.blocks[0][f][lane] = value
		}
	}
	set(pageProse, logScale(root.Prose/4))
	set(pageLinked, share(root.Linked, root.Size))
	set(pageMain, logScale(t.main/certain/4))
	set(pageHeadings, logScale(headings))
	set(pageIsThread, flag(j.isThread))
	set(pageForumParts, logScale(j.forumParts))
	set(pageShopParts, logScale(j.shopParts))
	set(titleScore, j.titleScore)
	set(bestContainerMain, share(t.best.ownMain, t.main))
	set(bestPathMain, share(t.bestPathMain, t.main))
	set(bestRecordCopies, t.best.get(recordCopies))
	set(bestTitleDistance, t.best.get(titleDistance))
	for b := 1; b < len(j.blocks); b++ {
		copy(j.blocks[b][firstPage:NumFeatures], j.blocks[0][firstPage:])
	}
}

// describeLines sets the features that differ from candidate to candidate, but for those of describeGaps.
func (j *Judge) describeLines(t *totals) {
	heading := int32(-1000) // far away
	for k := range j.candidates {
		c, s := &j.candidates[k], j.sample(k)
		if j.page.Lines[c.line].Heading > 0 {
			heading = c.line
		}
		s.set(linesFromHeading, logScale(c.line-heading))
		s.set(lineRepeats, logScale(2*j.candidates[c.original].repeats+int32(flag(int(c.original) != k))))
		describeText(s, j.page.Text(int(c.line)))
		j.describeMarkup(s, c)
		j.describeNeighbours(s, c)
		j.describePlace(s, c, t)
		s.setRun(firstNamed, j.names[c.names].features[:])
		s.setRun(firstContainer, j.containers[c.container].features[:])
		s.setRun(firstPath, j.paths[c.path].features[:])
	}
}

func (j *Judge) describeMarkup(s sample, c *candidate) {
	line := &j.page.Lines[c.line]
	owner, within := &j.page.Elements[line.Owner], j.elements[line.Owner].within
	block := &j.page.Elements[owner.Block]
	s.set(lineSize, logScale(line.Size))
	s.set(lineLinked, share(line.Linked, line.Size))
	s.set(lineLinks, logScale(line.Links))
	s.set(lineEnding, c.ending)
	s.set(linePrior, c.prior)
	s.set(headingLevel, (7-line.Heading)%7) // 6 for <h1>, and 0 for none
	s.set(isTitle, flag(int(c.line) == j.title))
	s.set(isParagraph, flag(block.Tag == lex.P))
	s.set(isLoose, flag(block.Count > 1))
	s.set(isVerbatimBlock, flag(line.Kind == outline.Code || line.Kind == outline.Formula))
	s.set(isRow, flag(line.Kind == outline.Row))
	s.set(inList, flag(within&withinList != 0))
	s.set(inQuote, flag(within&withinQuote != 0))
	s.set(inFigure, flag(within&withinFigure != 0))
	s.set(isBold, flag(owner.Tag == lex.B || owner.Tag == lex.Strong))
	s.set(isItalic, flag(owner.Tag == lex.I || owner.Tag == lex.Em || owner.Tag == lex.Small))
}

func (j *Judge) describeNeighbours(s sample, c *candidate) {
	const window = 4 // lines on either side
	lines, i := j.page.Lines, int(c.line)
	previous, next := &lines[max(i-1, 0)], &lines[min(i+1, len(lines)-1)]
	s.set(afterImage, flag(lines[i].AfterImage))
	s.set(afterHeadline, logScale(c.headline))
	s.set(previousSize, logScale(previous.Size))
	s.set(previousLinked, share(previous.Linked, previous.Size))
	s.set(nextSize, logScale(next.Size))
	s.set(nextLinked, share(next.Linked, next.Size))
	s.set(purityBefore, j.span(i-window, i).purity())
	s.set(purityAfter, j.span(i+1, i+1+window).purity())
}

func (j *Judge) describePlace(s sample, c *candidate, t *totals) {
	const parts = 1024 // of the main text, on a log scale so that its ends are told finely
	i := int(c.line)
	var lines, links, main uint8 // 0 without a title
	if j.title >= 0 {
		lines = signedScale(i - j.title)
		links = signedScale(j.links[i] - j.links[j.title])
		main = j.mainFromTitle(i)
	}
	s.set(linesFromTitle, lines)
	s.set(linksFromTitle, links)
	s.set(mainFromTitle, main)
	s.set(linesFromLead, flag(j.lead >= 0)*signedScale(i-j.lead))
	s.set(mainBefore, logScale(parts*j.before[i].main/(1+t.main)))
	s.set(mainAfter, logScale(parts*(t.main-j.before[i+1].main)/(1+t.main)))
	s.set(placeInStory, j.story.place(i))
	s.set(placeInArticle, j.article.place(i))
	s.set(placeInMain, j.main.place(i))
	s.set(placeInBody, signedScale(t.body.distanceTo(c.line)))
	s.set(placeInBest, signedScale(t.best.distanceTo(c.line)))
	s.set(suspectMain, share(j.massOf(&j.page.Elements[j.names[c.names].suspect]).main, t.main))
}

// describeGaps measures what lies between each candidate and the nearest good line on either side.
func (j *Judge) describeGaps() {
	good := int32(-1)
	for k := range j.candidates {
		good = j.describeGap(k, good, linesFromGood, linksFromGood)
	}
	good = -1
	for k := range slices.Backward(j.candidates) {
		good = j.describeGap(k, good, linesToGood, linksToGood)
	}
}

// describeGap measures the gap from candidate k to a good line, which may be -1,
// and returns the nearest good line for the candidate beyond k.
func (j *Judge) describeGap(k int, good int32, lines, links feature) int32 {
	c, s := &j.candidates[k], j.sample(k)
	if good < 0 {
		s.set(lines, trees.MaxValue)
		s.set(links, trees.MaxValue)
	} else {
		first, end := min(good, c.line)+1, max(good, c.line)
		s.set(lines, logScale(end-first))
		s.set(links, logScale(j.links[end]-j.links[first]))
	}
	if c.prior > certain*2/3 {
		return c.line
	}
	return good
}
