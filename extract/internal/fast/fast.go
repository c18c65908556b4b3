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
//  4. The trees score the candidates, and those with better than even odds stay.
//  5. Rules repair what a line-by-line choice can break: tables, lists, code,
//     and sentences that run over several lines. See repair.go.
//
// No feature knows a site or a word of the text. All arithmetic is in integers,
// so all machines agree, and time is linear in the size of the page.
package fast

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
)

// precisionBar is the score to beat when precision is favoured: odds of e to 1.
const precisionBar = trees.Unit

// A Judge chooses lines. It keeps its buffers from one page to the next.
type Judge struct {
	page *outline.Page
	landmarks

	elements   []element
	names      []names
	containers []container // the first is the whole page
	paths      []path
	candidates []candidate
	before     []mass  // by line, the mass of the lines before it
	links      []int32 // by line, how many lines before it are mostly links
	blocks     []trees.Block

	seenContainers, seenPaths, seenTexts firstSeen
}

// Choose returns, for each line of page, whether it is main text, in the memory
// of keep. It first removes from page the lines that cannot be.
func (j *Judge) Choose(page *outline.Page, favorPrecision bool, keep []bool) []bool {
	j.Measure(page)
	return j.Decide(embeddedModel(), favorPrecision, keep)
}

// Measure is the first half of Choose. It returns the features of the candidates.
func (j *Judge) Measure(page *outline.Page) []trees.Block {
	page.Exclude()
	j.page = page
	j.surveyElements()
	j.findTitleAndLead()
	j.findCandidates()
	totals := j.sumPriors()
	j.describeContainers()
	j.placeContainers(&totals)
	j.describePaths(&totals)

	j.blocks = resized(j.blocks, (len(j.candidates)+trees.Lanes-1)/trees.Lanes)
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
	var bar int16
	if favorPrecision {
		bar = precisionBar
	}
	keep = zeroed(keep, len(j.page.Lines))
	var scores trees.Scores
	for k := range j.candidates {
		if k%trees.Lanes == 0 {
			model.Score(&j.blocks[k/trees.Lanes], &scores)
		}
		c := &j.candidates[k]
		c.score = scores[k%trees.Lanes]
		keep[c.line] = c.score > bar
	}
	j.repair(keep)
	return keep
}

// resized returns n elements of no particular value, in the memory of s if it has room.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func zeroed[T any](s []T, n int) []T {
	s = resized(s, n)
	clear(s)
	return s
}
