package refinedweb

import (
	"math"
	"strings"
	"unicode/utf8"
)

// A TokenSample is what a stage's count of tokens is estimated from.
//
// Tokenising all text after every stage would take longer than the stages do.
// Instead a short window of each stretch of text is tokenised, and the windows'
// tokens per byte are applied to all of the text (a ratio estimator over a
// systematic sample). The stretches grow from 1 KiB at the start of a file to
// 64 KiB, so that small inputs have enough windows and large ones cost next to
// nothing. The windows depend only on the document, so the estimate is the same
// for any number of workers, and stages that only drop documents share windows.
type TokenSample struct {
	// Bytes and Tokens are those of the windows, each weighted by its stretch.
	Bytes  int64 `json:"bytes"`
	Tokens int64 `json:"tokens"`
	// PageBytes is the part of the stage's output that is HTML and not text.
	PageBytes int64 `json:"page_bytes,omitempty"`
}

func (s *TokenSample) add(other TokenSample) {
	s.Bytes += other.Bytes
	s.Tokens += other.Tokens
	s.PageBytes += other.PageBytes
}

// estimate returns the tokens in the output that s was drawn from, or 0 if s is empty.
func (s TokenSample) estimate(bytesOut int64) int64 {
	if s.Bytes == 0 {
		return 0
	}
	return int64(math.Round(float64(bytesOut-s.PageBytes) * (float64(s.Tokens) / float64(s.Bytes))))
}

const (
	windowBytes = 128
	// The length of a stretch, in windows.
	shortestStretch = 8
	longestStretch  = 512
)

// sampleTokens returns a document's part of a stage's sample.
func sampleTokens(doc *Document, countTokens func(string) int) TokenSample {
	sample := TokenSample{PageBytes: int64(doc.Size() - len(doc.Text))}
	if doc.Text == "" {
		return sample
	}
	weight := min(max(doc.Origin.Position, 1)*shortestStretch, longestStretch)
	stretch := int(weight) * windowBytes

	// The first window may start before the text, or its first bytes would be drawn too seldom.
	seed := uint64(doc.Origin.Position) + uint64(len(doc.URL))<<32
	offset := int(seed * 0x9e3779b97f4a7c15 >> 32 * uint64(stretch) >> 32)
	for start := offset - windowBytes + 1; start < len(doc.Text); start += stretch {
		window := doc.Text[wordStart(doc.Text, start):wordStart(doc.Text, start+windowBytes)]
		if window != "" {
			sample.Bytes += weight * int64(len(window))
			sample.Tokens += weight * int64(countTokens(window))
		}
	}
	return sample
}

// wordStart returns the first place from i on where a cut splits no token:
// before a space or, if none is near, between characters.
func wordStart(text string, i int) int {
	const reach = 32
	if i <= 0 || i >= len(text) {
		return min(max(i, 0), len(text))
	}
	near := text[i:min(i+reach, len(text))]
	if space := strings.IndexByte(near, ' '); space >= 0 {
		return i + space
	}
	for at := range len(near) {
		if utf8.RuneStart(near[at]) {
			return i + at
		}
	}
	return i + len(near)
}
