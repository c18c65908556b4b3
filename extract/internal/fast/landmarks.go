package fast

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// landmarks are the parts of a page by which lines are placed.
type landmarks struct {
	title      int   // the line of the headline, or -1
	titleScore uint8 // how sure that is
	lead       int   // the line that the page's description quotes, or -1

	story, article, main region

	// How many elements are named as parts of a forum, of a shop, and as social.
	forumParts, shopParts, socialParts int32
}

// social is the hints of a page that sells, or asks its readers to take part.
const social = outline.Sharing | outline.Advert | outline.Signup | outline.Comments | outline.Teaser | outline.Product | outline.Post | outline.Forum

// consider takes note of an element that has hints, on a page with so much prose.
func (l *landmarks) consider(e *outline.Element, pageProse int32) {
	l.forumParts += int32(flag(e.Hints&(outline.Forum|outline.Post) != 0))
	l.shopParts += int32(flag(e.Hints&outline.Product != 0))
	l.socialParts += int32(flag(e.Hints&social != 0))
	if e.Hints&outline.Story != 0 {
		l.story.consider(e, pageProse)
	}
	if e.Hints&outline.Article != 0 {
		l.article.consider(e, pageProse)
	}
	if e.Hints&outline.Main != 0 {
		l.main.consider(e, pageProse)
	}
}

// A region is the element with the most prose among those of one name, if there is any.
type region struct {
	*outline.Element
	weight uint8 // from 1, by its share of the page's prose
}

func (r *region) consider(e *outline.Element, pageProse int32) {
	if e.Prose == 0 {
		return
	}
	// Of two nested ones with nearly the same prose, the inner one tells more.
	if r.Element == nil || e.Prose > r.Prose || r.Holds(int(e.First)) && e.Prose >= r.Prose/4*3 {
		*r = region{e, 1 + share(e.Prose, pageProse)/3}
	}
}

// place is above the middle value for a line in the region, and below it for one outside, by the region's weight.
func (r *region) place(line int) uint8 {
	if r.Element != nil && r.Holds(line) {
		return middle + r.weight
	}
	return middle - r.weight
}

// probe is how many bytes two texts must share to be taken for the same.
const probe = 24

// findTitleAndLead finds the headline, which the page's <title> usually
// repeats, and the lead, which its description usually starts with.
func (j *Judge) findTitleAndLead() {
	const forH1, forHeading, forBreadcrumb = 14, 7, 6 // points; a match with the title gives 11 to 23
	page := j.page
	j.title, j.lead = -1, -1
	for i := range page.Lines {
		line, text := &page.Lines[i], page.Text(i)
		within := j.elements[line.Owner].within
		if within&withinChrome != 0 {
			continue
		}
		score := titleMatch(page.Title, text)
		switch {
		case line.Heading == 1:
			score += forH1
		case line.Heading > 1 && score > 0:
			score += forHeading
		}
		if line.Linked > 0 || within&withinList != 0 {
			score -= min(score, forBreadcrumb)
		}
		if score > j.titleScore {
			j.title, j.titleScore = i, score
		}
		if j.lead < 0 && score == 0 && line.Linked < line.Size && quotes(page.Description, text) {
			j.lead = i
		}
	}
}

// titleMatch is 0 if text is not in the page's title, and otherwise the higher, the more of it text is.
func titleMatch(title, text []byte) uint8 {
	if len(text) > len(title)+probe || 4*len(text) < len(title) {
		return 0
	}
	head, tail := text[:min(len(text), probe)], text[max(len(text)-probe, 0):]
	if !bytes.Contains(title, head) && !bytes.Contains(title, tail) {
		return 0
	}
	return 8 + share(int64(len(text)), int64(len(title)))/4
}

// quotes reports whether a description starts much as text does. Either may have a dateline first.
func quotes(description, text []byte) bool {
	if len(description) < 2*probe || len(text) < 2*probe {
		return false
	}
	return bytes.Contains(text[:min(len(text), 6*probe)], description[probe/2:][:probe])
}
