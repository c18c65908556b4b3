package tokens

import (
	"encoding/binary"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

// AppendCounting is [Append], and also appends to counts, as uvarints, the
// number of tokens in each of the text's [Stretches].
func AppendCounting(dst []uint16, counts []byte, text string) ([]uint16, []byte) {
	e := encoders.Get()
	defer e.release()
	ends := make([]int, 0, bpe.BatchBytes/stretchBytes+1)
	for rest := bpe.View(text); len(rest) > 0; rest = rest[ends[len(ends)-1]:] {
		ends = appendStretchEnds(ends[:0], rest)
		dst, counts = e.appendStretches(dst, counts, rest[:ends[len(ends)-1]], ends)
	}
	return dst, counts
}

// appendStretchEnds appends the ends of as many of the first stretches of text
// as fit in a batch, and at least of one.
func appendStretchEnds(ends []int, text []byte) []int {
	for start := 0; start < len(text); {
		end := wordEnd(text, start+stretchBytes)
		if start > 0 && end >= bpe.BatchBytes {
			break
		}
		ends = append(ends, end)
		start = end
	}
	return ends
}

func (e *encoder) appendStretches(dst []uint16, counts, text []byte, ends []int) ([]uint16, []byte) {
	batched := len(text) < bpe.BatchBytes && !isEastAsian(text)
	words := 0
	if batched {
		words = load(&e.batch, text)
		e.cache.Prepare(&e.batch, words)
	}
	start, word := 0, 0
	for _, end := range ends {
		before := len(dst)
		if batched {
			first := word
			for word < words && int(e.batch.Words[word].Start) < end {
				word++
			}
			dst = e.cache.AppendRange(dst, &e.batch, first, word, e.encodeWord)
		} else {
			dst = e.appendText(dst, text[start:end])
		}
		counts = binary.AppendUvarint(counts, uint64(len(dst)-before))
		start = end
	}
	return dst, counts
}
