package outline

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

const (
	// minArticle is the prose that an article needs for what follows to be comments on it.
	minArticle = 100

	// An element that is not displayed but has this percentage of the prose
	// is the page itself, waiting for a script to show it.
	wholePage = 70
)

// Exclude removes the lines that cannot be main text: those that are not
// displayed, and readers' comments on an article before them. A forum's posts go
// by the same names, so in a forum, or on a page that is known to be a thread,
// comments get the hint of posts instead.
func (p *Page) Exclude(isThread bool) {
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
		p.correctHints(e)
		if e.isComments() && (isThread || p.inForum(e)) {
			e.Hints = e.Hints&^Comments | Post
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

// correctHints drops the hints that mislead in some well-known markup.
func (p *Page) correctHints(e *Element) {
	switch {
	case e.Hints == 0:
	case e.Tag == lex.Dt:
		e.Hints &= Undisplayed // a term is named after itself
	case e.Tag == lex.Section && len(e.Class) == 0 && p.Elements[e.Parent].Tag == lex.Section:
		e.Hints &= Undisplayed | Hidden // a chapter's id is its title, such as "comments"
	case bytes.HasPrefix(e.ID, []byte("S:")):
		e.Hints &^= Hidden // React streams parts of a page so, and then shows them
	}
}

// HasArticle reports whether e is or holds an <h1>, or something that is named as an article or the main part.
func (e *Element) HasArticle() bool { return e.inner&(Main|Story|Article) != 0 }

func (e *Element) isComments() bool {
	return e.Hints&(Comments|Story|Main) == Comments && e.Tag.Is(lex.Block) && e.Tag != lex.P && e.Tag != lex.Pre
}

// inForum reports whether e, or one of the few elements next around it, is named as a forum or a topic.
func (p *Page) inForum(e *Element) bool {
	const reach = 12
	for range reach {
		if e.Hints&Forum != 0 {
			return true
		}
		e = &p.Elements[e.Parent]
	}
	return false
}

// isUndisplayed reports whether e is hidden for good. A folded answer and the
// body of an article are only waiting for a click or a script.
func (p *Page) isUndisplayed(e *Element) bool {
	if e.Hints&(Undisplayed|Answer) != Undisplayed || e.inner&(Story|Answer) != 0 && e.Hints&Overlay == 0 {
		return false
	}
	root := &p.Elements[0]
	return 100*int64(e.Size) < wholePage*int64(root.Size) && 100*int64(e.Prose) <= wholePage*int64(root.Prose)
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
	if e.Hints&(Comments|Post|Forum) != 0 {
		return nil
	}
	return e
}
