package suffixarray

import (
	"errors"
	"math"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/sentence"
	"github.com/refinedweb-go/refinedweb/internal/tokens"
	"github.com/refinedweb-go/refinedweb/phase"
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
	reasonProtected = "protected_span"
)

var errNoProtected = errors.New("against_only is set, but there is no protected corpus")

// Dedup deduplicates texts in memory, with one suffix array over them all, and
// returns a result for each. It finds the spans that [Config.Stage] does, but
// takes some 24 bytes a token, and returns [ErrTooLong] from 2^31 tokens.
// It ignores Annotate, and has no protected corpus.
func (c Config) Dedup(texts ...string) ([]Result, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if c.AgainstOnly {
		return nil, errNoProtected
	}
	tokeniser := c.tokeniser(false)
	var all index
	var buf []uint16
	counts := make([][]byte, len(texts))
	starts := make([]int, len(texts)+1)
	for i, text := range texts {
		buf, counts[i] = tokeniser.encode(buf[:0], nil, text)
		all.add(buf, c.MinTokens, 1)
		if len(all.tokens) >= math.MaxInt32 {
			return nil, ErrTooLong
		}
		starts[i+1] = len(all.tokens)
	}
	policy := c.policy(phase.Layout{})
	verdicts := all.judge(c.MinTokens, func(_ int, copies uint64) (verdict, verdict) { return policy.verdicts(0, copies) })

	results := make([]Result, len(texts))
	for i, text := range texts {
		var runs []tokens.Span
		for window, v := range verdicts[starts[i]:starts[i+1]] {
			if v.duplicate() {
				runs = addRun(runs, window, window+c.MinTokens)
			}
		}
		tokeniser.locate(text, counts[i], runs)
		results[i], _ = c.resolve(text, runs, nil)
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

// resolve applies the strategy to a text, given its duplicated bytes and those
// of them that are protected. If there are spans, it also returns the reading
// that decides the text's fate.
func (c Config) resolve(text string, duplicated, protected []tokens.Span) (Result, refinedweb.Measure) {
	result := Result{Text: text, Spans: c.spans(text, duplicated, protected)}
	if len(result.Spans) == 0 {
		return result, refinedweb.Measure{}
	}
	inSpans := 0
	for _, span := range result.Spans {
		inSpans += span.CharEnd - span.CharStart
	}

	var measure refinedweb.Measure
	switch c.Strategy {
	case Cut:
		result.Text = c.cut(text, result.Spans, protected)
		measure = c.remaining(prose.Chars(result.Text))
		if len(result.Text) == len(text) {
			return result, measure // no sentence was mostly duplicated
		}
	case Mask:
		measure = c.remaining(prose.Chars(text) - inSpans)
	case DropPartial:
		measure = refinedweb.Measure{Rule: reasonShare, Value: float64(inSpans) / float64(prose.Chars(text)), Limit: c.MaxDuplicateShare}
	case DropAny:
		measure = refinedweb.Measure{Rule: reasonAny, Value: float64(len(result.Spans))}
	}
	if !measure.Passes() {
		result.Text = ""
		result.Reason = measure.Rule
		if len(protected) > 0 {
			result.Reason = reasonProtected
		}
	}
	return result, measure
}

// spans returns the duplicated ranges that are long enough or hold a protected one.
func (c Config) spans(text string, duplicated, protected []tokens.Span) []Span {
	var spans []Span
	var previous Span
	for _, r := range duplicated {
		span := Span{Start: r.Start, End: r.End}
		span.CharStart = previous.CharEnd + prose.Chars(text[previous.End:r.Start])
		span.CharEnd = span.CharStart + prose.Chars(text[r.Start:r.End])
		previous = span

		least := max(c.MinSpanChars, 1)
		for len(protected) > 0 && protected[0].End <= r.End {
			least = 1
			protected = protected[1:]
		}
		if span.CharEnd-span.CharStart >= least {
			spans = append(spans, span)
		}
	}
	return spans
}

func (c Config) remaining(chars int) refinedweb.Measure {
	return refinedweb.Measure{Rule: reasonRemaining, Value: float64(chars), Limit: float64(c.MinRemainingChars), Min: true}
}

func (c Config) cut(text string, spans []Span, protected []tokens.Span) string {
	if c.Boundary != Sentence {
		return without(text, spans)
	}
	mostly := make([]sentence.Range, len(spans))
	for i, span := range spans {
		mostly[i] = sentence.Range{Start: span.Start, End: span.End}
	}
	always := make([]sentence.Range, len(protected))
	for i, run := range protected {
		always[i] = sentence.Range(run)
	}
	return sentence.Cut(text, mostly, always)
}

func without(text string, spans []Span) string {
	var kept strings.Builder
	kept.Grow(len(text))
	from := 0
	for _, span := range spans {
		kept.WriteString(text[from:span.Start])
		from = span.End
	}
	kept.WriteString(text[from:])
	return kept.String()
}
