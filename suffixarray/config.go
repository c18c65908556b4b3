package suffixarray

import "fmt"

// A Strategy says what becomes of a document that has duplicated spans.
type Strategy string

// The strategies of the RefinedWeb paper.
const (
	// Cut removes the spans.
	Cut Strategy = "cut"
	// Mask keeps the text, and lists the spans in the fields exact_spans
	// (in code points) and exact_byte_spans, for loss masking.
	Mask Strategy = "mask"
	// DropPartial drops the document if too much of it is in spans.
	DropPartial Strategy = "drop-partial"
	// DropAny drops the document.
	DropAny Strategy = "drop-any"
)

// A Boundary says where [Cut] may cut.
type Boundary string

// The boundaries. The empty one means Token.
const (
	// Sentence removes each sentence, line, table row, block of code and formula
	// that has over half its characters in spans, and leaves the others whole.
	Sentence Boundary = "sentence"
	// Token removes exactly the spans, as the paper does.
	Token Boundary = "token"
)

// Config holds the settings of exact-substring deduplication. Tokens are GPT-2's,
// of the text without case, accents or punctuation. Characters are code points.
type Config struct {
	Strategy          Strategy `toml:"strategy" json:"strategy" comment:"What to do with duplicated spans: cut, mask, drop-partial or drop-any."`
	Boundary          Boundary `toml:"boundary" json:"boundary,omitempty" comment:"What cut removes: with sentence, whole sentences, lines and blocks of code; with token, exactly the spans, as in the paper."`
	MinTokens         int      `toml:"min_tokens" json:"min_tokens" comment:"A run of so many tokens that occurs twice is a duplicate."`
	MinSpanChars      int      `toml:"min_span_chars" json:"min_span_chars" comment:"Spans of fewer characters are left alone."`
	MinRemainingChars int      `toml:"min_remaining_chars" json:"min_remaining_chars" comment:"cut and mask drop a document with fewer characters outside its spans."`
	MaxDuplicateShare float64  `toml:"max_duplicate_share" json:"max_duplicate_share" comment:"drop-partial drops a document with a larger share of its characters in spans."`
	KeepFirst         bool     `toml:"keep_first" json:"keep_first" comment:"Spare the first copy of each run; the paper removes all copies."`
	HangulSyllables   bool     `toml:"hangul_syllables" json:"hangul_syllables,omitempty" comment:"Count a Korean syllable as one token, where GPT-2 has six to nine, so that common phrases do not add up to spans. It has no effect with a protected corpus, or if min_span_chars is under twice min_tokens."`
	StrictProtection  bool     `toml:"strict_protection" json:"strict_protection,omitempty" comment:"A run shared with the protected corpus counts however few characters it has, takes each sentence that it touches, and is named in the evidence. Otherwise it is an ordinary duplicate."`
	AgainstOnly       bool     `toml:"against_only" json:"against_only,omitempty" comment:"Compare only with the protected corpus, strictly, and leave the input's own repeats alone."`
	Annotate          bool     `toml:"annotate" json:"annotate" comment:"Cut and drop nothing: add the spans and the verdict to each document's fields."`
}

// Default returns the paper's settings, under which all copies of 50 tokens or
// more are cut, except that cuts take whole sentences and that a Hangul syllable
// is one token.
func Default() Config {
	return Config{
		Strategy: Cut, Boundary: Sentence,
		MinTokens: 50, MinSpanChars: 100, MinRemainingChars: 20, MaxDuplicateShare: 0.2,
		HangulSyllables: true, StrictProtection: true,
	}
}

const maxMinTokens = 1000

// Validate returns an error that names the first impossible setting, if any.
func (c Config) Validate() error {
	switch {
	case c.Strategy != Cut && c.Strategy != Mask && c.Strategy != DropPartial && c.Strategy != DropAny:
		return fmt.Errorf("strategy is %q, but must be cut, mask, drop-partial or drop-any", c.Strategy)
	case c.Boundary != Sentence && c.Boundary != Token && c.Boundary != "":
		return fmt.Errorf("boundary is %q, but must be sentence or token", c.Boundary)
	case c.MinTokens < 1 || c.MinTokens > maxMinTokens:
		return fmt.Errorf("min_tokens is %d, but must be from 1 to %d", c.MinTokens, maxMinTokens)
	case c.MinSpanChars < 0:
		return fmt.Errorf("min_span_chars is %d, but must be 0 or more", c.MinSpanChars)
	case c.MinRemainingChars < 0:
		return fmt.Errorf("min_remaining_chars is %d, but must be 0 or more", c.MinRemainingChars)
	case !(c.MaxDuplicateShare >= 0 && c.MaxDuplicateShare <= 1):
		return fmt.Errorf("max_duplicate_share is %v, but must be from 0 to 1", c.MaxDuplicateShare)
	}
	return nil
}
