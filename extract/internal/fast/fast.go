// Package fast chooses the main text among the lines of a page.
//
// It is a supervised classifier of lines: gradient-boosted oblivious decision
// trees (see package trees) over shallow text and structure features, as in
// Boilerpipe and Dragnet, fitted to labelled pages by the program in train.
//
//  1. Lines in menus, in hidden elements and in readers' comments are set
//     aside. The others are the candidates.
//  2. Each candidate is measured: by itself, and by the containers around it
//     and the lines that share its tag path. See features.go.
//  3. A rule of thumb, that long lines with few links are main text, gives each
//     a prior probability. Sums of these over neighbours, containers and paths
//     are features too, so that a line is judged by where the page's text lies.
//  4. The trees score the candidates, and those above a bar stay. See score.go.
//  5. Rules repair what a line-by-line choice can break: tables, lists, code,
//     sentences that run over several lines, and gaps in manuals. See repair.go.
//
// No feature knows a site or a word of the text. All arithmetic is in integers,
// so all machines agree, and time is linear in the size of the page.
package fast

import (
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
	"github.com/refinedweb-go/refinedweb/internal/reuse"
)

// A Judge chooses lines. It keeps its buffers from one page to the next.
type Judge struct {
	page     *outline.Page
	isThread bool
	landmarks

	elements   []element
	names      []names
	containers []container // the first is the whole page
	paths      []path
	candidates []candidate
	before     []mass  // by line, the mass of the lines before it
	links      []int32 // by line, how many lines before it are mostly links
	isParent   []bool  // by list item, whether one under it is kept
	blocks     []trees.Block

	seenContainers, seenPaths, seenTexts firstSeen
}

// Choose returns, for each line of page, whether it is main text, in the memory
// of keep. It first removes from page the lines that cannot be. The URL may be empty.
func (j *Judge) Choose(page *outline.Page, url string, favorPrecision bool, keep []bool) []bool {
	j.Measure(page, url)
	return j.Decide(embeddedModel(), favorPrecision, keep)
}

// Measure is the first half of Choose. It returns the features of the candidates.
func (j *Judge) Measure(page *outline.Page, url string) []trees.Block {
	j.page = page
	j.isThread = isThread(page, url)
	page.Exclude(j.isThread)
	j.surveyElements()
	j.findTitleAndLead()
	j.findCandidates()
	totals := j.sumPriors()
	j.describeContainers()
	j.placeContainers(&totals)
	j.describePaths(&totals)

	j.blocks = reuse.Resized(j.blocks, (len(j.candidates)+trees.Lanes-1)/trees.Lanes)
	j.describePage(&totals)
	j.describeLines(&totals)
	j.describeGaps()
	return j.blocks
}

// Candidates returns the line that each sample from Measure describes.
func (j *Judge) Candidates() []int {
	lines := make([]int, len(j.candidates))
	for k := range lines {
		lines[k] = int(j.candidates[k].line)
	}
	return lines
}

// Decide is the second half of Choose, with any model.
func (j *Judge) Decide(model trees.Ensemble, favorPrecision bool, keep []bool) []bool {
	j.score(model)
	bar := int16(precisionBar)
	if !favorPrecision {
		bar = j.bar()
	}
	keep = reuse.Zeroed(keep, len(j.page.Lines))
	for k := range j.candidates {
		c := &j.candidates[k]
		keep[c.line] = c.score > bar
	}
	j.repair(keep)
	return keep
}
