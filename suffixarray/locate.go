package suffixarray

import (
	"encoding/binary"
	"sort"

	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// A tokeniser turns text into the tokens that are compared, and runs of those
// tokens back into ranges of its bytes.
type tokeniser struct {
	syllables bool // a Hangul syllable is one token
}

// tokeniser counts syllables only where the runs that it then misses are too
// short to be removed on their own.
func (c Config) tokeniser(hasProtected bool) tokeniser {
	return tokeniser{syllables: c.HangulSyllables && !hasProtected && c.MinSpanChars >= 2*c.MinTokens}
}

// encode appends the tokens of text to dst and, as uvarints, the number of them
// in each of its [tokens.Stretches] to counts.
func (t tokeniser) encode(dst []uint16, counts []byte, text string) ([]uint16, []byte) {
	if !t.syllables || !mayHaveHangul(text) {
		return tokens.AppendCounting(dst, counts, text)
	}
	for _, stretch := range tokens.Stretches(text) {
		before := len(dst)
		dst = appendWithSyllables(dst, stretch)
		counts = binary.AppendUvarint(counts, uint64(len(dst)-before))
	}
	return dst, counts
}

// locate does what [tokens.Locate] does, given the counts that encode gave. It
// tokenises only the stretches in which a run starts or ends.
func (t tokeniser) locate(text string, counts []byte, runs []tokens.Span) {
	if len(runs) == 0 {
		return
	}
	a := abridge(text, counts, runs)
	if short := string(a.text); t.syllables && mayHaveHangul(short) {
		locateWithSyllables(short, runs)
	} else {
		tokens.Locate(short, runs)
	}
	for i, run := range runs {
		start := a.original(run.Start)
		end := start
		if run.End > run.Start {
			end = a.original(run.End-1) + 1
		}
		runs[i] = tokens.Span{Start: start, End: end}
	}
}

// An abridgement is some of a text's stretches, end to end.
type abridgement struct {
	text     []byte
	excerpts []excerpt
}

// An excerpt is a stretch's offset in the abridgement and in the original.
type excerpt struct{ abridged, original int }

// edgeTokens is how far a run's end can shrink inward: past a character that
// normalises to 12 bytes, each a token, and a space.
const edgeTokens = 14

// abridge keeps the stretches that lie near the runs' ends, and renumbers the
// runs' tokens to match.
func abridge(text string, counts []byte, runs []tokens.Span) abridgement {
	var a abridgement
	first, skipped := 0, 0 // the tokens before this stretch, and those of them left out
	inRun := false         // runs[0].Start is renumbered
	for offset, stretch := range tokens.Stretches(text) {
		if len(runs) == 0 {
			break
		}
		count, size := binary.Uvarint(counts)
		counts = counts[size:]
		end := first + int(count)
		beforeRun := !inRun && runs[0].Start >= end
		deepInRun := inRun && first-skipped >= runs[0].Start+edgeTokens && end <= runs[0].End-edgeTokens
		first = end
		if beforeRun || deepInRun {
			skipped += int(count)
			continue
		}
		a.excerpts = append(a.excerpts, excerpt{len(a.text), offset})
		a.text = append(a.text, stretch...)
		for len(runs) > 0 && (inRun || runs[0].Start < end) {
			if !inRun {
				runs[0].Start -= skipped
				inRun = true
			}
			if runs[0].End > end {
				break
			}
			runs[0].End -= skipped
			inRun = false
			runs = runs[1:]
		}
	}
	return a
}

// original returns the offset in the original of a byte of the abridgement.
func (a abridgement) original(offset int) int {
	after := sort.Search(len(a.excerpts), func(i int) bool { return a.excerpts[i].abridged > offset })
	e := a.excerpts[after-1]
	return offset - e.abridged + e.original
}
