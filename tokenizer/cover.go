package tokenizer

import (
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

// A Span is the half-open range [Start, End).
type Span struct{ Start, End int }

// Cover turns ranges of a text's bytes into the ranges of its ids that stand for
// them, wholly or in part. The spans must be in order, must not overlap, and must
// not cut a character. A token of nothing but spaces is covered only between two
// covered ones.
func (t *Tokenizer) Cover(text string, ids []uint32, spans []Span) []Span {
	e := t.encoders.Get()
	defer t.encoders.Put(e)
	// Places are counted in normalised bytes other than spaces, on which the
	// text and its tokens agree whatever spaces the tokenizer adds or marks.
	done, place := 0, 0
	placeOf := func(offset int) int {
		stretch := strings.ToValidUTF8(text[done:offset], "\uFFFD")
		place += t.width(string(e.normalize(bpe.View(stretch))))
		done = offset
		return place
	}

	covered := make([]Span, len(spans))
	next, nextPlace := 0, 0 // a token, and where it starts
	for i, span := range spans {
		start := placeOf(span.Start)
		end := placeOf(span.End)
		for next < len(ids) && nextPlace+t.width(t.textOf(ids[next])) <= start {
			nextPlace += t.width(t.textOf(ids[next]))
			next++
		}
		last := next
		for at := nextPlace; last < len(ids) && at < end && start < end; last++ {
			at += t.width(t.textOf(ids[last]))
		}
		covered[i] = Span{next, last}
	}
	return covered
}

// width returns the number of bytes in text that are not spaces or their marks.
func (t *Tokenizer) width(text string) int {
	width := len(text) - strings.Count(text, " ")
	if t.model.Characters != nil {
		width -= len(spaceMark) * strings.Count(text, spaceMark)
	}
	return width
}
