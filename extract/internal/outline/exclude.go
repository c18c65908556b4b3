package outline

import "github.com/refinedweb-go/refinedweb/extract/internal/lex"

const (
	// minArticle is the prose that an article needs for what follows to be comments on it.
	minArticle = 100

	// An element that is not displayed but has this percentage of the prose
	// is the page itself, waiting for a script to show it.
	wholePage = 70
)

// Exclude removes the lines that cannot be main text: those that
// are not displayed, and readers' comments. Comments are known by the article
// before them, since a forum's posts go by the same names.
func (p *Page) Exclude() {
	var (
		kept       = p.Lines[:0]
		next       int32 // the first line not yet kept or removed
		articleEnd int32 // the line after the latest article
		article    int32 // the prose so far that is in articles
	)
	for i := range p.Elements {
		e := &p.Elements[i]
		if e.Count == 0 || e.First < next {
			continue
		}
		for ; next < e.First; next++ {
			if next < articleEnd {
				article += p.Lines[next].Prose
			}
			kept = append(kept, p.Lines[next])
		}
		if e.isComments() && article >= minArticle || p.isUndisplayed(e) {
			next += e.Count
		} else if a := p.articleAt(e); a != nil {
			articleEnd = max(articleEnd, a.First+a.Count)
		}
	}
	if len(kept) < int(next) {
		p.SetLines(append(kept, p.Lines[next:]...))
	}
}

func (e *Element) isComments() bool {
	return e.Hints&(Comments|Story|Main) == Comments && e.Tag.Is(lex.Block) && e.Tag != lex.P && e.Tag != lex.Pre
}

func (p *Page) isUndisplayed(e *Element) bool {
	return e.Hints&(Undisplayed|Answer) == Undisplayed && 100*int64(e.Size) < wholePage*int64(p.Elements[0].Size) &&
		100*int64(e.Prose) <= wholePage*int64(p.Elements[0].Prose)
}

// articleAt returns the article that e is, or is the title of, or nil.
func (p *Page) articleAt(e *Element) *Element {
	switch {
	case e.Tag == lex.H1:
		for e.Count == 1 && e != &p.Elements[0] {
			e = &p.Elements[e.Parent]
		}
	case e.Hints&(Story|Article) == 0:
		return nil
	}
	if e.Hints&(Comments|Post) != 0 {
		return nil
	}
	return e
}
