package tokenizer

import (
	"strings"

	"github.com/segmentio/asm/utf8"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
	"github.com/refinedweb-go/refinedweb/tokenizer/internal/pattern"
)

// An encoder is one goroutine's cache and scratch space.
//
// A text is normalised and cut at its added tokens into fragments. Running the
// pre-tokenizer's patterns over these would cost more than all the rest. So a
// fragment is first cut into words, at each pair of bytes where a cut can never
// change the outcome, which takes one table lookup a byte. Most words are in the
// cache, and only the others go through the patterns and the merges.
type encoder struct {
	*Tokenizer
	cache  *bpe.Cache[uint32]
	merger *bpe.Merger[uint32]
	batch  bpe.Batch

	ids     []uint32
	buffers [][]byte // one for the output of each edit
}

// keptScratch is the most elements of a buffer that an idle encoder holds on to.
const keptScratch = 256 << 10

func (t *Tokenizer) newEncoder() *encoder {
	return &encoder{
		Tokenizer: t,
		cache:     bpe.NewCache[uint32](t.model),
		merger:    bpe.NewMerger[uint32](t.model),
		buffers:   make([][]byte, len(t.normalizers)+len(t.preTokenizer.steps)),
	}
}

// encodeText returns ids that last until the encoder's next call.
func (e *encoder) encodeText(text string) []uint32 {
	ids := e.appendText(e.ids[:0], text)
	if cap(ids) <= keptScratch {
		e.ids = ids
	}
	return ids
}

func (e *encoder) appendText(dst []uint32, text string) []uint32 {
	if !utf8.Valid(bpe.View(text)) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	first := true
	for raw, id := range e.rawTokens.split(bpe.View(text)) {
		for fragment, id := range e.normalTokens.split(e.normalize(raw)) {
			dst = e.appendFragment(dst, fragment, first)
			dst = appendAdded(dst, id)
			first = false
		}
		dst = appendAdded(dst, id)
	}
	for i, buffer := range e.buffers {
		if cap(buffer) > keptScratch {
			e.buffers[i] = nil
		}
	}
	return dst
}

func appendAdded(dst []uint32, id uint32) []uint32 {
	if id == bpe.None {
		return dst
	}
	return append(dst, id)
}

func (e *encoder) normalize(text []byte) []byte {
	for i, edit := range e.normalizers {
		text = edit(&e.buffers[i], text)
	}
	return text
}

// appendFragment encodes normalised text without added tokens. first says
// whether it starts the document.
func (e *encoder) appendFragment(dst []uint32, text []byte, first bool) []uint32 {
	for i, step := range e.preTokenizer.steps[:e.preTokenizer.leadingEdits] {
		if first || !step.firstOnly {
			text = step.edit(&e.buffers[len(e.normalizers)+i], text)
		}
	}
	for len(text) > 0 {
		size := 0
		if words := e.cuts.Fill(&e.batch, text); words > 0 {
			size = int(e.batch.Words[words-1].End)
			dst = e.cache.Append(dst, &e.batch, words, e.encodeWord)
		} else {
			size = e.cuts.FirstWord(text)
			dst = e.encodeWord(dst, text[:size])
		}
		text = text[size:]
	}
	return dst
}

func (e *encoder) encodeWord(dst []uint32, word []byte) []uint32 {
	return e.appendSplit(dst, word, e.preTokenizer.leadingEdits)
}

// commonWordBytes is the length from which a piece is too seldom known to look it up.
const commonWordBytes = 16

// appendSplit encodes a part of a word by the pre-tokenizer's steps from the
// given one on.
func (e *encoder) appendSplit(dst []uint32, text []byte, from int) []uint32 {
	if from == len(e.preTokenizer.steps) {
		return e.encodePiece(dst, text)
	}
	step := &e.preTokenizer.steps[from]
	if step.edit != nil {
		return e.appendSplit(dst, step.edit(&e.buffers[len(e.normalizers)+from], text), from+1)
	}
	for rest := text; len(rest) > 0; {
		size, keep := step.firstPiece(rest)
		switch piece := rest[:size]; {
		case !keep:
		case from == e.preTokenizer.leadingEdits && size < min(len(text), commonWordBytes) && step.leavesWhole(piece):
			dst = e.cache.AppendWord(dst, piece, e.encodeWord) // a new word is often made of known ones
		default:
			dst = e.appendSplit(dst, piece, from+1)
		}
		rest = rest[size:]
	}
	return dst
}

func (e *encoder) encodePiece(dst []uint32, piece []byte) []uint32 {
	if id, ok := e.wholePieces[string(piece)]; ok {
		return append(dst, id)
	}
	return e.merger.AppendPiece(dst, piece)
}

// findCuts derives from the pre-tokenizer and the merges where a fragment can
// be cut into halves that have the ids of the whole.
func (t *Tokenizer) findCuts() *bpe.CutTable {
	cuts := new(bpe.CutTable)
	splitAt := t.preTokenizer.cuts()
	for pair := range cuts {
		first, second := byte(pair), byte(pair>>8)
		switch splitAt[first][second] {
		case pattern.Boundary:
			cuts[pair] = 1
		case pattern.Clear:
			if t.wholePieces == nil && !t.model.Joinable(first, second) {
				cuts[pair] = 1
			}
		}
	}
	return cuts
}
