package fast

import (
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
)

// A container is an element with several lines, and fewer than its parent has.
// Containers with the same tags above them and the same class are copies.
type container struct {
	*outline.Element
	outer    int32 // the container around it
	original int32 // the first of its copies
	index    int32 // how many copies come before it
	ownMain  int64 // of its lines that are in no smaller container

	// In an original, over all its copies:
	copies     int32
	copiesMain int64

	// Each of these is the container itself, or one around it.
	record int32 // the innermost that has copies, as a post or a teaser does, or 0
	branch int32 // the outermost that is off the trunk; see placeContainers
	home   int32 // the innermost that has kept text; see fillContainers

	features [firstPath - firstContainer]uint8
}

func (c *container) set(f feature, value uint8) { c.features[f-firstContainer] = value }
func (c *container) get(f feature) uint8        { return c.features[f-firstContainer] }

// distanceTo returns how many lines before (negative) or after the container a line is.
func (c *container) distanceTo(line int32) int32 {
	return min(line-c.First, 0) + max(line-(c.First+c.Count-1), 0)
}

func (j *Judge) addContainer(source *outline.Element, e *element) int32 {
	id := int32(len(j.containers))
	original := j.seenContainers.first(mix(e.tags, e.class), id)
	j.containers = append(j.containers, container{Element: source, outer: e.container, original: original})
	j.containers[id].index = j.containers[original].copies
	j.containers[original].copies++
	return id
}

// describeContainers sets the features of containers that come from the markup alone.
func (j *Judge) describeContainers() {
	page := j.page
	for i := range j.containers {
		c := &j.containers[i]
		outer := &j.containers[c.outer]
		c.set(containerLines, logScale(c.Count))
		c.set(containerProse, logScale(c.Prose))
		c.set(containerLinked, share(c.Linked, c.Size))
		c.set(containerHasLead, flag(c.Holds(j.lead)))
		c.set(outerLinked, share(outer.Linked-c.Linked, outer.Size-c.Size))
		if i == 0 || c.Holds(j.title) {
			c.set(titleScope, share(c.Size, page.Elements[0].Size))
		} else {
			c.set(titleScope, outer.get(titleScope))
			c.set(titleDistance, min(outer.get(titleDistance)+1, trees.MaxValue))
		}

		c.record = outer.record
		if j.containers[c.original].copies > 1 && c.Tag != lex.Ul && c.Tag != lex.Ol {
			c.record = int32(i)
		}
		if c.record != 0 {
			record := &j.containers[c.record]
			c.set(recordCopies, logScale(j.containers[record.original].copies))
			c.set(recordIndex, logScale(record.index+1))
			c.set(recordLines, logScale(record.Count))
			c.set(recordLinked, record.get(containerLinked))
			c.set(recordOpeningLink, logScale(page.Lines[record.First].Linked))
		}
	}
}

// placeContainers sets the features of containers that come from the priors,
// and finds the body. The trunk is the chain of containers that hold over half
// of the main text, and every other container is on a branch of it.
func (j *Judge) placeContainers(t *totals) {
	bestMatch := int64(-1)
	for i := range j.containers {
		c := &j.containers[i]
		outer := &j.containers[c.outer]
		inside := j.massOf(c.Element)
		// The match is an F-measure that favours recall.
		if match := 1000 * inside.main / (1 + inside.size + 2*t.main); match >= bestMatch {
			t.body, bestMatch = c, match
		}
		c.set(containerPurity, inside.purity())
		c.set(containerMain, share(inside.main, t.main))
		c.set(containerOwnMain, share(c.ownMain, t.best.ownMain))
		c.set(outerPurity, j.massOf(outer.Element).minus(inside).purity())
		c.set(outerMain, outer.get(containerMain))
		c.set(outerOwnMain, outer.get(containerOwnMain))
		c.set(copiesMain, share(j.containers[c.original].copiesMain, t.main))
		c.set(recordMain, j.containers[c.record].get(containerMain))

		c.branch = int32(i)
		if i > 0 && 2*inside.main <= t.main {
			c.set(branchDepth, min(outer.get(branchDepth)+1, trees.MaxValue))
		}
		if c.get(branchDepth) > 1 {
			c.branch = outer.branch
		}
		branch := &j.containers[c.branch]
		c.set(branchPurity, branch.get(containerPurity))
		c.set(branchMain, branch.get(containerMain))
		c.set(branchLinked, branch.get(containerLinked))
	}
}
