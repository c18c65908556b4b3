package labelled

import (
	"fmt"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// ShingleSize is how many words in a row make a shingle, the unit of scoring.
const ShingleSize = 4

// Words returns a hash of each word of text. A word is a run of letters, digits
// and underscores, or one Han or kana character.
func Words(text string) []uint64 {
	var words []uint64
	start := 0
	endWord := func(end int) {
		if end > start {
			words = append(words, xxh3.HashString(text[start:end]))
		}
		start = end
	}
	for i, r := range text {
		switch {
		case r >= 0x3040 && r <= 0x30ff, r >= 0x4e00 && r <= 0x9fff:
			endWord(i)
			endWord(i + utf8.RuneLen(r))
		case !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_':
			endWord(i)
			_, width := utf8.DecodeRuneInString(text[i:])
			start += width
		}
	}
	endWord(len(text))
	return words
}

// Shingle returns a hash of the first [ShingleSize] words, or of all if there are fewer.
func Shingle(words []uint64) (hash uint64) {
	for _, word := range words[:min(len(words), ShingleSize)] {
		hash = bits.RotateLeft64(hash, 13) + word
	}
	return hash
}

// Shingles counts the shingles of a text. A shorter text is one shingle.
func Shingles(words []uint64) (counts map[uint64]int, total int) {
	counts = make(map[uint64]int, len(words))
	if len(words) == 0 {
		return counts, 0
	}
	total = max(1, len(words)-ShingleSize+1)
	for i := range total {
		counts[Shingle(words[i:])]++
	}
	return counts, total
}

// A Score averages precision and recall over pages, as Zyte's article
// extraction benchmark does.
type Score struct {
	precision, recall float64
	extracted, pages  int
}

// Compare scores the text extracted from one page against its label.
func Compare(text, label string) (s Score) {
	got, gotTotal := Shingles(Words(text))
	want, wantTotal := Shingles(Words(label))
	shared := 0
	for shingle, n := range got {
		shared += min(n, want[shingle])
	}
	if gotTotal > 0 {
		s.precision += float64(shared) / float64(gotTotal)
		s.extracted++
	}
	if wantTotal > 0 {
		s.recall += float64(shared) / float64(wantTotal)
		s.pages++
	}
	return s
}

// Add includes the pages of other in s.
func (s *Score) Add(other Score) {
	s.precision += other.precision
	s.recall += other.recall
	s.extracted += other.extracted
	s.pages += other.pages
}

// Precision is the mean over the pages that gave any text.
func (s Score) Precision() float64 { return s.precision / float64(max(1, s.extracted)) }

// Recall is the mean over the pages whose label has any text.
func (s Score) Recall() float64 { return s.recall / float64(max(1, s.pages)) }

// F1 is the harmonic mean of Precision and Recall.
func (s Score) F1() float64 {
	p, r := s.Precision(), s.Recall()
	if p+r == 0 {
		return 0
	}
	return 2 * p * r / (p + r)
}

func (s Score) String() string {
	return fmt.Sprintf("pages %d precision %.3f recall %.3f f1 %.4f", s.pages, s.Precision(), s.Recall(), s.F1())
}
