package fast

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
	"github.com/refinedweb-go/refinedweb/extract/internal/trees"
	"github.com/refinedweb-go/refinedweb/internal/reuse"
)

// An element holds what the lines in an [outline.Element] inherit from it and its ancestors.
type element struct {
	tags      uint64 // a hash of the tags from the root down
	class     uint64 // a hash of the first class name of the innermost block that has one
	container int32  // the innermost container that holds it
	names     int32  // its place in Judge.names
	list      int32  // the outermost list that holds it, or 0
	within    enclosure
}

// An enclosure is a set of the kinds of element that something is inside.
type enclosure uint8

const (
	withinList enclosure = 1 << iota
	withinQuote
	withinFigure
	withinChrome // a <nav>, <footer> or cookie notice that does not wrap the whole page
)

// names is what the names of an element and its ancestors suggest.
type names struct {
	// Each value is 0 without such a name, and otherwise the higher, the less
	// of the page the named element holds: a wrapper of the whole page is often
	// named after a sidebar or menu in it.
	features [firstContainer - firstNamed]uint8
	suspect  int32 // the innermost element that is named as boilerplate, or 0
}

// hintFeatures gives the feature that each hint sets.
var hintFeatures = func() (byBit [outline.NumHints]feature) {
	for f, hints := range map[feature]outline.Hint{
		namedNavigation: outline.Navigation,
		namedFooter:     outline.Footer | outline.Legal,
		namedHeader:     outline.Header,
		namedAside:      outline.Aside | outline.Widget,
		namedRelated:    outline.Related,
		namedComments:   outline.Comments,
		namedPromotion:  outline.Sharing | outline.Advert | outline.Signup,
		namedOverlay:    outline.Overlay | outline.Consent,
		namedByline:     outline.Byline,
		namedCaption:    outline.Caption,
		namedControl:    outline.Control,
		namedHidden:     outline.Hidden | outline.Undisplayed | outline.Spoken,
		namedTeaser:     outline.Teaser,
		namedReview:     outline.Review,
		namedPost:       outline.Post | outline.Forum,
		namedAnswer:     outline.Answer,
		namedContent:    outline.Content,
		namedMain:       outline.Main,
		namedArticle:    outline.Article,
		namedProduct:    outline.Product,
		namedSubject:    outline.Subject,
		namedSubstance:  outline.Substance,
		namedStory:      outline.Story,
	} {
		for ; hints != 0; hints &= hints - 1 {
			byBit[bits.TrailingZeros32(uint32(hints))] = f
		}
	}
	return byBit
}()

// surveyElements passes what each element says down to its children, and finds the containers.
func (j *Judge) surveyElements() {
	page := j.page
	j.elements = reuse.Resized(j.elements, len(page.Elements))
	j.elements[0] = element{}
	j.names = append(j.names[:0], names{})
	j.containers = append(j.containers[:0], container{Element: &page.Elements[0]})
	j.seenContainers.reset(len(page.Elements))
	j.landmarks = landmarks{}
	for i := 1; i < len(page.Elements); i++ {
		source, e := &page.Elements[i], &j.elements[i]
		*e = j.elements[source.Parent]
		if source.Count == 0 {
			continue
		}
		e.tags = mix(e.tags, uint64(source.Tag))
		if e.list == 0 && (source.Tag == lex.Ul || source.Tag == lex.Ol) {
			e.list = int32(i)
		}
		if len(source.Class) > 0 && source.Tag.Is(lex.Block) {
			e.class = firstName(source.Class)
		}
		e.within |= j.enclosureOf(source)
		if source.Hints != 0 {
			e.names = j.addNames(e.names, int32(i))
			j.consider(source, page.Elements[0].Prose)
		}
		if source.Count > 1 && source.Count < page.Elements[source.Parent].Count {
			e.container = j.addContainer(source, e)
		}
	}
}

func (j *Judge) enclosureOf(e *outline.Element) enclosure {
	switch e.Tag {
	case lex.Li, lex.Dd, lex.Dt:
		return withinList
	case lex.Blockquote:
		return withinQuote
	case lex.Figure:
		return withinFigure
	case lex.Nav, lex.Footer:
		if !j.page.Wraps(e) {
			return withinChrome
		}
	}
	// A page about cookies, of either kind, has its headline inside such an element.
	if e.Hints&outline.Consent != 0 && e.Tag.Is(lex.Block) && e.Tag != lex.Section && !e.HasArticle() && e.Size < j.page.Elements[0].Size/10*9 {
		return withinChrome
	}
	return 0
}

// addNames adds the hints of element i to those that it inherits, and returns the place of the result.
func (j *Judge) addNames(inherited, i int32) int32 {
	e, root := &j.page.Elements[i], &j.page.Elements[0]
	j.names = append(j.names, j.names[inherited])
	n := &j.names[len(j.names)-1]
	value := max(1, trees.MaxValue-share(e.Prose, root.Prose))
	for hints := e.Hints; hints != 0; hints &= hints - 1 {
		n.features[hintFeatures[bits.TrailingZeros32(uint32(hints))]-firstNamed] = value
	}
	if e.Hints&outline.Boilerplate != 0 {
		n.features[namedBoilerplate-firstNamed] = value
		n.suspect = i
	}
	return int32(len(j.names) - 1)
}

// firstName hashes the first name in a class attribute, up to any digit, since
// the posts of a thread are told apart by numbers and by further names.
func firstName(class []byte) uint64 {
	end := 0
	for end < len(class) && class[end] > ' ' && (class[end] < '0' || class[end] > '9') {
		end++
	}
	return xxh3.Hash(class[:end])
}
