package fast

import (
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
	"github.com/refinedweb-go/refinedweb/internal/reuse"
)

// certain is the prior of a line that is surely main text.
const certain = trees.MaxValue

// A mass measures some lines. Both parts are scaled by certain.
type mass struct {
	size int64
	main int64 // the size of each line, weighted by its prior
}

func (m mass) minus(other mass) mass { return mass{m.size - other.size, m.main - other.main} }

// purity is the share of m that is main text, and 0 only if m is empty.
func (m mass) purity() uint8 { return max(share(m.main, m.size), flag(m.size > 0)) }

// span returns the mass of the lines from first up to end, as far as the page has them.
func (j *Judge) span(first, end int) mass {
	return j.before[min(end, len(j.before)-1)].minus(j.before[max(first, 0)])
}

func (j *Judge) massOf(e *outline.Element) mass {
	return j.before[e.First+e.Count].minus(j.before[e.First])
}

// totals are what the priors say about the whole page.
type totals struct {
	main         int64
	bestPathMain int64
	best         *container // that with the most main text of its own
	body         *container // that which holds most of the main text, and little else
}

// sumPriors adds up the priors by line, container and path.
func (j *Judge) sumPriors() totals {
	lines := j.page.Lines
	t := totals{best: &j.containers[0]}
	j.before = reuse.Zeroed(j.before, len(lines)+1)
	for k := range j.candidates {
		c := &j.candidates[k]
		main := int64(lines[c.line].Size) * int64(c.prior)
		j.before[c.line+1].main = main
		path, holder := &j.paths[c.path], &j.containers[c.container]
		path.main += main
		holder.ownMain += main
		j.containers[holder.original].copiesMain += main
		t.bestPathMain = max(t.bestPathMain, path.main)
		if holder.ownMain > t.best.ownMain {
			t.best = holder
		}
	}
	for i := range lines {
		j.before[i+1].main += j.before[i].main
		j.before[i+1].size = j.before[i].size + int64(lines[i].Size)*certain
	}
	t.main = j.before[len(lines)].main
	return t
}

// mainFromTitle measures the main text between the title and a line.
func (j *Judge) mainFromTitle(line int) uint8 {
	const step = 32 // characters
	return signedScale((j.before[line].main - j.before[j.title].main) / (certain * step))
}
