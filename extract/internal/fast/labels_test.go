package fast

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// An example is a labelled page.
type example struct {
	page    *outline.Page
	weight  float64
	label   float64   // words in the label
	words   []float64 // in each line
	matched []float64 // of those, in the label
	signals [][]uint16
}

// newExample finds how much of each line of a page is in its label.
func newExample(t *testing.T, source labelled.Page, weight float64) *example {
	page, err := new(outline.Parser).Parse(source.Body, outline.Limits{Nodes: 1e6, Depth: 1e6})
	if err != nil {
		t.Fatal(err)
	}
	page.Exclude()
	n := len(page.Lines)
	e := &example{page: page, weight: weight, words: make([]float64, n), matched: make([]float64, n)}
	e.label = float64(len(labelled.Words(source.Label)))
	runs, _ := labelled.Runs(source.Label)
	for line := range strings.Lines(source.Label) {
		if words := labelled.Words(line); len(words) < len(labelled.Run{}) {
			runs[padded(words)]++
		}
	}
	var all []string
	starts := make([]int, n+1)
	for i := range n {
		all = append(all, labelled.Words(string(page.Text(i)))...)
		starts[i+1] = len(all)
		e.words[i] = float64(starts[i+1] - starts[i])
	}
	match := func(i, use int) float64 {
		from, to := starts[i], starts[i+1]
		if to-from < 4 { // too short for a run: look for it as a line, or with its neighbours
			for _, run := range []labelled.Run{padded(all[from:to]), padded(all[from:]), padded(all[max(0, to-4):])} {
				if runs[run] > 0 {
					runs[run] -= use
					return e.words[i]
				}
			}
			return 0
		}
		found := 0.0
		for at := from; at+4 <= to; at++ {
			if run := padded(all[at:]); runs[run] > 0 {
				runs[run] -= use
				found++
			}
		}
		return e.words[i] * found / float64(to-from-3)
	}
	// Of two copies of a text, the label means the one amid more of the label.
	order, around := make([]int, n), make([]float64, n)
	for i := range n {
		order[i] = i
		m := match(i, 0)
		for k := max(0, i-4); k < min(n, i+5); k++ {
			around[k] += m
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(around[b], around[a]) })
	for _, i := range order {
		e.matched[i] = match(i, 1)
	}
	// A wrong line also spoils the runs that cross its ends.
	for i, words := range e.words {
		if words > 0 {
			e.words[i] += edge
			e.matched[i] *= e.words[i] / words
			e.label += edge * e.matched[i] / e.words[i]
		}
	}
	return e
}

// withVariants returns e and two pages made from it, of kinds that the labelled
// sets have few of: one with a short main text, and one with nothing else.
func (e *example) withVariants() []*example {
	const shortText = 120 // words
	isMain := func(i int) bool { return 2*e.matched[i] > e.words[i] }
	main := 0.0
	short := e.variant(shortWeight, func(i int) bool {
		keep := main < shortText || !isMain(i)
		main += e.matched[i]
		return keep
	})
	all := []*example{e, short, e.variant(bareWeight, isMain)}
	return slices.DeleteFunc(all, func(e *example) bool { return e.label == 0 })
}

func (e *example) variant(weight float64, keep func(line int) bool) *example {
	page := *e.page
	page.Elements = slices.Clone(page.Elements)
	v := &example{page: &page, weight: weight * e.weight}
	var lines []outline.Line
	for i, line := range page.Lines {
		if keep(i) {
			lines = append(lines, line)
			v.words, v.matched = append(v.words, e.words[i]), append(v.matched, e.matched[i])
			v.label += e.matched[i]
		}
	}
	page.SetLines(lines)
	return v
}

func padded(words []string) (run labelled.Run) {
	copy(run[:], words)
	return run
}
