// Package fast chooses the main text among the lines of a page.
//
// Each rule looks at one thing about a line, such as its length, its share of
// links or the class names around it, and gives or takes points. The first
// round judges every line by itself. Later rounds add rules about the company
// that a line keeps, according to the round before: a short line amid good
// text is a subheading, and a long one far from it is a teaser. The lines that
// end with more than zero points are the main text.
//
// No rule knows a site, or a word of the text. The points are whole numbers,
// so that all machines agree; tune_test.go fits them to labelled pages.
package fast

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

const (
	rounds = 3

	// unit is how many points multiply the odds that a line is good by e.
	unit = 100

	// precisionBar is the score to beat when precision is favoured.
	precisionBar = 2 * unit
)

// A Judge chooses lines. It keeps its buffers from one page to the next.
type Judge struct {
	page     *outline.Page
	lines    []line
	elements []element
	kin      []mass           // by line.kin
	before   []mass           // before[i] totals lines[:i]
	first    map[uint64]int32 // see firstWith

	// trace, if set, is told of every rule that scores.
	trace func(line int, r rule, level int)
}

// A line is what the Judge knows of an [outline.Line].
type line struct {
	own   tally // from the rules that need no earlier round
	score int32 // in the latest round
	kind  int
	group int32 // the innermost element that holds it and another line
	kin   int32 // the first line with the same markup around it
}

// A tally holds a line's points for each round.
type tally [rounds]int32

// Choose returns, for each line of page, whether it is main text, in the memory
// of keep. It first removes from page the lines that cannot be.
func (j *Judge) Choose(page *outline.Page, favorPrecision bool, keep []bool) []bool {
	page.Exclude()
	keep = zeroed(keep, len(page.Lines))
	j.begin(page)
	for round := 1; round < rounds; round++ {
		j.judgeByCompany(round)
	}
	bar := int32(0)
	if favorPrecision {
		bar = precisionBar
	}
	for i := range j.lines {
		keep[i] = j.lines[i].score > bar
	}
	j.tidy(keep)
	return keep
}

// begin plays the first round.
func (j *Judge) begin(page *outline.Page) {
	j.page = page
	j.lines = zeroed(j.lines, len(page.Lines))
	j.elements = zeroed(j.elements, len(page.Elements))
	j.judgeAlone()
}

// A scorer adds up one line's points.
type scorer struct {
	tally
	line  int
	trace func(line int, r rule, level int)
}

func (s *scorer) add(r rule, level int) {
	p := &points[r][level]
	for round := range rounds {
		s.tally[round] += int32(p[round])
	}
	if s.trace != nil {
		s.trace(s.line, r, level)
	}
}

// level returns how many of the rising steps n has reached.
func level[T int | int32 | int64](n T, steps ...T) int {
	for i, step := range steps {
		if n < step {
			return i
		}
	}
	return len(steps)
}

func percent[T int32 | int64](part, whole T) int {
	return int(100 * int64(part) / int64(max(1, whole)))
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
