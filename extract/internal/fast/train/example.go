package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/fast"
	"github.com/refinedweb-go/refinedweb/extract/internal/labelled"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
)

// A variant is a way to alter a labelled page. The labelled pages are mostly
// long, recent and in English; the variants stand for the rest of the web.
type variant struct {
	name   string
	weight float32
	alter  func(*example, *rand.Rand)
}

var variants = []variant{
	{"as it is", 1, func(*example, *rand.Rand) {}},
	{"unnamed", 0.4, (*example).removeNames},
	{"short", 0.12, (*example).shorten},
	{"short and unnamed", 0.12, func(e *example, random *rand.Rand) {
		e.shorten(random)
		e.removeNames(random)
	}},
	{"sparse", 0.25, (*example).thinBoilerplate},
	{"bare", 0.05, (*example).removeBoilerplate},
}

// An example is a variant of a labelled page.
type example struct {
	set, variant int
	fold         int
	label        string
	page         outline.Page
	truths       map[*byte]truth // by the start of a line's text, which outlasts the removal of other lines
	judge        fast.Judge
	group        trees.Group // its candidate lines
}

// newExamples returns every variant of a page.
func newExamples(source labelled.Page, page *outline.Page, set int) []*example {
	truths := map[*byte]truth{}
	for i, t := range align(page, source.Label) {
		truths[&page.Text(i)[0]] = t
	}
	var examples []*example
	for v, variant := range variants {
		e := &example{
			set:     set,
			variant: v,
			fold:    int(source.Host() / 3 % folds),
			label:   source.Label,
			page:    *page,
			truths:  truths,
		}
		e.page.Elements = slices.Clone(page.Elements)
		e.page.Lines = slices.Clone(page.Lines)
		variant.alter(e, rand.New(rand.NewPCG(labelled.Shingle(labelled.Words(source.Label)), uint64(v))))
		blocks := e.judge.Measure(&e.page)
		loss := newPageLoss(e, sets[set].weight*variant.weight)
		e.group = trees.Group{Size: len(loss.lines), Blocks: blocks, Loss: loss.derive}
		examples = append(examples, e)
	}
	return examples
}

func (e *example) truth(line int) truth { return e.truths[&e.page.Text(line)[0]] }

func (t truth) isMain() bool { return t.main > 0.5 }

// removeNames makes the page like an old one, or one whose class names are in
// another language: it has no semantic tags, and few names that mean anything.
func (e *example) removeNames(random *rand.Rand) {
	kept := outline.Hint(random.Uint32()&random.Uint32()) | outline.Undisplayed
	noHeadline := random.IntN(3) == 0
	noParagraphs := random.IntN(3) == 0
	for i := range e.page.Elements {
		element := &e.page.Elements[i]
		element.Hints &= kept
		switch element.Tag {
		case lex.Nav, lex.Footer, lex.Header, lex.Aside, lex.Main, lex.Article, lex.Section, lex.Figure, lex.Figcaption:
			element.Tag = lex.Div
		case lex.H1:
			if noHeadline && element.Count > 0 {
				element.Tag = lex.Div
				e.page.Lines[element.First].Heading = 0
			}
		case lex.P:
			if noParagraphs && element.Count == 1 {
				element.Tag = lex.Span // as if <br>s stood between paragraphs
				element.Block = e.page.Elements[element.Parent].Block
			}
		}
	}
	if random.IntN(2) == 0 {
		e.page.Description = nil
	}
	e.page.SetLines(e.page.Lines)
}

// shorten cuts the middle out of the main text, and so leaves it outweighed by the rest of the page.
func (e *example) shorten(random *rand.Rand) {
	limit := float32(30 + random.IntN(170)) // words
	var words float32
	e.keepLines(func(t truth) bool {
		if !t.isMain() {
			return true
		}
		keep := words < limit
		words += t.words
		return keep
	})
}

// thinBoilerplate leaves a few stretches of boilerplate, as on a small site.
// Without it the model would learn that all text on a small page is main text.
func (e *example) thinBoilerplate(random *rand.Rand) {
	const stretch = 6 // lines
	if random.IntN(3) > 0 {
		e.shorten(random)
	}
	stretches := 1 + len(e.page.Lines)/stretch
	seen, keep := 0, false
	e.keepLines(func(t truth) bool {
		if seen%stretch == 0 {
			keep = random.IntN(stretches) < 3
		}
		seen++
		// Prose is the boilerplate that is hard to tell, so more of it stays.
		keep = keep || !t.isMain() && t.words > 15 && random.IntN(4) == 0
		return keep || t.isMain()
	})
}

// removeBoilerplate leaves only the main text, as on a plain page that was written by hand.
func (e *example) removeBoilerplate(random *rand.Rand) {
	if random.IntN(2) == 0 {
		e.shorten(random)
	}
	e.keepLines(truth.isMain)
	if random.IntN(2) == 0 {
		e.removeNames(random)
	}
}

// keepLines removes the other lines from the page and from its label.
func (e *example) keepLines(keep func(truth) bool) {
	var (
		lines []outline.Line
		label strings.Builder
	)
	for i, line := range e.page.Lines {
		t := e.truth(i)
		if !keep(t) {
			continue
		}
		lines = append(lines, line)
		if t.isMain() {
			label.Write(e.page.Text(i))
			label.WriteByte('\n')
		}
	}
	e.label = label.String()
	e.page.SetLines(lines)
}

// score compares the lines that a model keeps with the label.
func (e *example) score(model trees.Ensemble) labelled.Score {
	keep := e.judge.Decide(model, false, nil)
	var text strings.Builder
	for i := range keep {
		if keep[i] {
			text.Write(e.page.Text(i))
			text.WriteByte('\n')
		}
	}
	return labelled.Compare(text.String(), e.label)
}
