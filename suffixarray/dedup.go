package suffixarray

import (
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/sentence"
	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// A Span is a duplicated part of a text. Both its ranges are half-open.
type Span struct {
	Start, End         int // in bytes, as Go slices a string
	CharStart, CharEnd int // in code points, as Python does
}

// A Result is what deduplication makes of one text.
type Result struct {
	Text   string // what [Cut] leaves, else unchanged; empty if dropped
	Spans  []Span // in the original text, in order
	Reason string // why the text is dropped; empty if it is kept
}

// The reasons for dropping a document.
const (
	reasonRemaining = "remaining_chars"
	reasonShare     = "duplicate_share"
	reasonAny       = "duplicate_span"
)

// Dedup deduplicates texts in memory, with one suffix array over them all, and
// returns a result for each. It finds the spans that [Config.Stage] does, but
// takes some 20 bytes a token, and returns [ErrTooLong] from 2^31 tokens.
// It ignores Annotate.
func (c Config) Dedup(texts ...string) ([]Result, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	var all index
	var buf []uint16
	starts := make([]int, len(texts)+1)
	for i, text := range texts {
		buf = tokens.Append(buf[:0], text)
		all.add(buf, c.MinTokens, 1)
		if starts[i+1] = len(all.tokens); int(int32(len(all.tokens))) != len(all.tokens) {
			return nil, ErrTooLong
		}
	}
	verdicts := all.judge(c.MinTokens, c.KeepFirst)

	results := make([]Result, len(texts))
	for i, text := range texts {
		var runs []tokens.Span
		for window, v := range verdicts[starts[i]:starts[i+1]] {
			if v.duplicate() {
				runs = addRun(runs, window, window+c.MinTokens)
			}
		}
		tokens.Locate(text, runs)
		results[i], _ = c.resolve(text, runs)
	}
	return results, nil
}

// addRun adds a run that starts no earlier than the last, and merges the two if
// they overlap or touch.
func addRun(runs []tokens.Span, start, end int) []tokens.Span {
	if last := len(runs) - 1; last >= 0 && start <= runs[last].End {
		runs[last].End = max(runs[last].End, end)
		return runs
	}
	return append(runs, tokens.Span{Start: start, End: end})
}

// resolve applies the strategy to a text with the given duplicated bytes. If
// there are spans, it also returns the reading that decides the text's fate.
func (c Config) resolve(text string, ranges []tokens.Span) (Result, refinedweb.Measure) {
	result := Result{Text: text}
	var at, chars, duplicated int
	for _, r := range ranges {
		start := chars + prose.Chars(text[at:r.Start])
		at, chars = r.End, start+prose.Chars(text[r.Start:r.End])
		if chars-start >= max(c.MinSpanChars, 1) {
			result.Spans = append(result.Spans, Span{r.Start, r.End, start, chars})
			duplicated += chars - start
		}
	}
	if len(result.Spans) == 0 {
		return result, refinedweb.Measure{}
	}
	chars += prose.Chars(text[at:])

	var measure refinedweb.Measure
	switch c.Strategy {
	case Cut:
		result.Text = c.cut(text, result.Spans)
		measure = c.remaining(prose.Chars(result.Text))
		if len(result.Text) == len(text) {
			return result, measure // no sentence was mostly duplicated
		}
	case Mask:
		measure = c.remaining(chars - duplicated)
	case DropPartial:
		measure = refinedweb.Measure{Rule: reasonShare, Value: float64(duplicated) / float64(chars), Limit: c.MaxDuplicateShare}
	case DropAny:
		measure = refinedweb.Measure{Rule: reasonAny, Value: float64(len(result.Spans))}
	}
	if !measure.Passes() {
		result.Text, result.Reason = "", measure.Rule
	}
	return result, measure
}

func (c Config) remaining(chars int) refinedweb.Measure {
	return refinedweb.Measure{Rule: reasonRemaining, Value: float64(chars), Limit: float64(c.MinRemainingChars), Min: true}
}

func (c Config) cut(text string, spans []Span) string {
	if c.Boundary != Sentence {
		return without(text, spans)
	}
	ranges := make([]sentence.Range, len(spans))
	for i, span := range spans {
		ranges[i] = sentence.Range{Start: span.Start, End: span.End}
	}
	return sentence.Cut(text, ranges, nil)
}

func without(text string, spans []Span) string {
	kept, at := make([]string, 0, len(spans)+1), 0
	for _, span := range spans {
		kept, at = append(kept, text[at:span.Start]), span.End
	}
	return strings.Join(append(kept, text[at:]), "")
}
