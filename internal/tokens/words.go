package tokens

import (
	"slices"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

// An encoder is one goroutine's cache and scratch space.
type encoder struct {
	model  *bpe.Model
	cache  *bpe.Cache[uint16]
	merger *bpe.Merger[uint16]
	batch  bpe.Batch
	normal []byte
	spare  []uint16
}

var encoders = bpe.Pool[encoder]{New: newEncoder}

func newEncoder() *encoder {
	model := bpe.GPT2()
	return &encoder{model: model, cache: bpe.NewCache[uint16](model), merger: bpe.NewMerger[uint16](model)}
}

// release returns the encoder to its pool, without scratch that a huge word left.
func (e *encoder) release() {
	const keptScratch = 64 << 10
	if cap(e.normal) > keptScratch || cap(e.spare) > keptScratch {
		e.normal, e.spare = nil, nil
	}
	encoders.Put(e)
}

// appendText splits text at ASCII white space, and encodes it a batch of words at a time.
func (e *encoder) appendText(dst []uint16, text []byte) []uint16 {
	for len(text) > 0 {
		n := min(len(text), bpe.BatchBytes-1)
		for n < len(text) && n > 0 && text[n] > ' ' {
			n--
		}
		if n == 0 {
			n = wordEnd(text, 1)
		}
		if n >= bpe.BatchBytes || isEastAsian(text[:n]) {
			dst = e.encodeChars(dst, text[:n])
		} else {
			dst = e.cache.Append(dst, &e.batch, load(&e.batch, text[:n]), e.encodeWord)
		}
		text = text[n:]
	}
	return dst
}

// isEastAsian guesses, from three places, whether text is Chinese, Japanese or
// Korean. Their words seldom recur or have too many tokens for the cache, while
// the tokens of most characters do not depend on their neighbours.
func isEastAsian(text []byte) bool {
	const firstLead = 0xe3 // of U+3000
	votes := 0
	for quarter := 1; quarter <= 3; quarter++ {
		at := len(text) * quarter / 4
		for range utf8.UTFMax - 1 {
			if at > 0 && !utf8.RuneStart(text[at]) {
				at--
			}
		}
		if text[at] >= firstLead {
			votes++
		}
	}
	return votes >= 2
}

// wordEnd returns the offset of the first ASCII white space at or after from.
func wordEnd(text []byte, from int) int {
	from = min(from, len(text))
	if n := slices.IndexFunc(text[from:], func(c byte) bool { return c <= ' ' }); n >= 0 {
		return from + n
	}
	return len(text)
}

// encodeWord is a [bpe.EncodeFunc]. Most words are ASCII letters, already in
// lower case, and perhaps punctuation: a single piece.
func (e *encoder) encodeWord(dst []uint16, text []byte) []uint16 {
	piece := append(e.normal[:0], ' ')
	for _, c := range text {
		if 'a' <= c && c <= 'z' {
			piece = append(piece, c)
		} else if asciiPunctuation[c] == 0 {
			return e.encodeChars(dst, text)
		}
	}
	e.normal = piece
	if len(piece) == 1 {
		return dst
	}
	return e.merger.AppendPiece(dst, piece)
}

// encodeChars is a [bpe.EncodeFunc] for any text. It gathers normalised characters
// into runs, up to each place that no token could span. Outside the Latin script
// most runs are one character, whose tokens are known. So those are written at
// once, and taken back if the run goes on.
func (e *encoder) encodeChars(dst []uint16, text []byte) []uint16 {
	var (
		ascii    = firstPage()
		gap      = true
		previous *char          // the last character that was not deleted
		spaced   bool           // whether the run follows a gap
		start    int            // of the run, in dst
		run      = e.normal[:0] // empty while it is one character
	)
	for i := 0; i < len(text); {
		c, n := &ascii[text[i]], 1
		if text[i] >= utf8.RuneSelf {
			c, n = firstChar(text[i:])
		}
		i += n
		switch {
		case c.size == 0:
			gap = gap || c.blank
			continue
		case gap || !e.model.Joinable(previous.last, c.normal[0]):
			if len(run) > 0 {
				dst = e.encodeRun(dst[:start], run)
				run = run[:0]
			}
			start, spaced = len(dst), gap
			dst = c.tokens(gap).appendTo(dst)
		case len(run) > 0:
			run = c.appendTo(run)
		default:
			if spaced {
				run = append(run, ' ')
			}
			run = c.appendTo(previous.appendTo(run))
		}
		previous, gap = c, false
	}
	e.normal = run
	if len(run) > 0 {
		return e.encodeRun(dst[:start], run)
	}
	return dst
}

// encodeRun splits normalised text as GPT-2's pattern does. Of that pattern, only
//
//	?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+
//
// can match here, and a space can only come first.
func (e *encoder) encodeRun(dst []uint16, run []byte) []uint16 {
	ascii := firstPage()
	start, current := 0, space
	for i := 0; i < len(run); {
		c, n := &ascii[run[i]], 1
		if run[i] >= utf8.RuneSelf {
			c, n = firstChar(run[i:])
		}
		if c.class != current && current != space {
			dst = e.merger.AppendPiece(dst, run[start:i])
			start = i
		}
		current = c.class
		i += n
	}
	return e.merger.AppendPiece(dst, run[start:])
}
