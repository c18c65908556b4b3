package outline

import (
	"bytes"
	"sync"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

const (
	// minArticle is the prose that an article needs for what follows to be comments on it.
	minArticle = 100

	// An element that is not displayed but has this percentage of the prose
	// is the page itself, waiting for a script to show it.
	wholePage = 70
)

// Exclude removes the lines that cannot be main text: those that
// are not displayed, and readers' comments. Comments are known by the article
// before them, and by the lack of a forum around them, since a forum's posts
// go by the same names.
func (p *Page) Exclude() {
	var (
		kept       = p.Lines[:0]
		next       int32 // the first line not yet kept or removed
		articleEnd int32 // the line after the latest article
		article    int32 // the prose so far that is in articles
	)
	isThread := sync.OnceValue(p.isThread)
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
		isComments := e.isComments() && article >= minArticle && !p.inForum(e) && !isThread()
		if isComments || p.isUndisplayed(e) {
			next += e.Count
		} else if a := p.articleAt(e); a != nil {
			articleEnd = max(articleEnd, a.First+a.Count)
		}
	}
	if len(kept) < int(next) {
		p.SetLines(append(kept, p.Lines[next:]...))
	}
}

// HasArticle reports whether e is or holds an <h1>, or something that is named as an article or the main part.
func (e *Element) HasArticle() bool { return e.inner&(Main|Story|Article) != 0 }

func (e *Element) isComments() bool {
	return e.Hints&(Comments|Story|Main) == Comments && e.Tag.Is(lex.Block) && e.Tag != lex.P && e.Tag != lex.Pre
}

// isThread reports whether the page says that it is a discussion.
func (p *Page) isThread() bool {
	for _, data := range p.LinkedData {
		if bytes.Contains(data, []byte(`"DiscussionForumPosting"`)) || bytes.Contains(data, []byte(`"QAPage"`)) {
			return true
		}
	}
	return false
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
	if e.Hints&(Undisplayed|Answer) != Undisplayed || e.inner&Story != 0 && e.Hints&Overlay == 0 {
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
