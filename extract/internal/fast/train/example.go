package main

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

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

// A source is a labelled page, parsed and aligned with its label.
type source struct {
	set, fold  int
	url, label string
	page       *outline.Page
	truths     map[*byte]truth // by the start of a line's text, which outlasts the removal of other lines
}

func newSource(p labelled.Page, page *outline.Page, set int) *source {
	s := &source{set, int(p.Host() / 3 % folds), p.URL, p.Label, page, map[*byte]truth{}}
	for i, t := range align(page, p.Label) {
		s.truths[&page.Text(i)[0]] = t
	}
	return s
}

// An example is a variant of a source, which the judge has measured.
type example struct {
	source
	variant int
	judge   fast.Judge
	blocks  []trees.Block
}

// examples yields every variant of some sources. Each is valid until the next,
// since all of them together would take gigabytes.
func examples(sources []*source) iter.Seq[*example] {
	return func(yield func(*example) bool) {
		var (
			e    example
			page outline.Page
		)
		for _, s := range sources {
			for v, variant := range variants {
				elements, lines := page.Elements[:0], page.Lines[:0]
				page = *s.page
				page.Elements = append(elements, page.Elements...)
				page.Lines = append(lines, page.Lines...)
				e.source, e.page, e.variant = *s, &page, v
				variant.alter(&e, rand.New(rand.NewPCG(xxh3.HashString(s.url), uint64(v))))
				e.blocks = e.judge.Measure(&page, e.url)
				if !yield(&e) {
					return
				}
			}
		}
	}
}

// group returns the example's candidate lines, to fit trees to.
func (e *example) group() trees.Group {
	loss := newPageLoss(e, sets[e.set].weight*variants[e.variant].weight)
	return trees.Group{Size: len(loss.lines), Blocks: slices.Clone(e.blocks), Loss: loss.derive}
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
		e.url = ""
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
