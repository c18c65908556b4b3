package suffixarray

import (
	"encoding/binary"
	"sort"

	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// edgeTokens is how far a run's end can shrink inward: past a character that
// normalises to 12 bytes, each a token, and a space.
const edgeTokens = 14

// locate does what [tokens.Locate] does, given the number of tokens in each
// stretch as uvarints. It tokenises only the stretches in which a run starts or
// ends, joined into an abridged text.
func locate(text string, counts []byte, runs []tokens.Span) {
	type excerpt struct{ abridged, original int } // offsets of a stretch
	var (
		abridged       []byte
		excerpts       []excerpt
		token, skipped int // tokens before this stretch, and those of them left out
		edge           int // the first start or end that is not yet renumbered
	)
	for offset, stretch := range tokens.Stretches(text) {
		if edge == 2*len(runs) {
			break
		}
		count, size := binary.Uvarint(counts)
		counts = counts[size:]
		end, run := token+int(count), &runs[edge/2]
		if edge%2 == 0 && run.Start >= end || edge%2 == 1 && token-skipped >= run.Start+edgeTokens && end <= run.End-edgeTokens {
			token, skipped = end, skipped+int(count)
			continue
		}
		excerpts = append(excerpts, excerpt{len(abridged), offset})
		abridged = append(abridged, stretch...)
		for ; edge < 2*len(runs); edge++ {
			if run := &runs[edge/2]; edge%2 == 0 && run.Start < end {
				run.Start -= skipped
			} else if edge%2 == 1 && run.End <= end {
				run.End -= skipped
			} else {
				break
			}
		}
		token = end
	}

	tokens.Locate(string(abridged), runs)
	original := func(offset int) int {
		e := excerpts[sort.Search(len(excerpts), func(i int) bool { return excerpts[i].abridged > offset })-1]
		return offset - e.abridged + e.original
	}
	for i, run := range runs {
		start := original(run.Start)
		if runs[i] = (tokens.Span{Start: start, End: start}); run.End > run.Start {
			runs[i].End = original(run.End-1) + 1
		}
	}
}
