package labelled

import (
	"fmt"
	"strings"
	"unicode"
)

// A Run is four words in a row, the unit of scoring.
type Run [4]string

// Words splits text into runs of letters, digits and underscores.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' })
}

// Runs counts the runs in text. A shorter text is one run.
func Runs(text string) (runs map[Run]int, total int) {
	words := Words(text)
	if len(words) == 0 {
		return nil, 0
	}
	total = max(1, len(words)-len(Run{})+1)
	runs = make(map[Run]int, total)
	for i := range total {
		var run Run
		copy(run[:], words[i:])
		runs[run]++
	}
	return runs, total
}

// A Score averages precision and recall over pages, as Zyte's article
// extraction benchmark does.
type Score struct {
	precision, recall float64
	extracted, pages  int
}

// Compare scores the text extracted from one page against its label.
func Compare(text, label string) (s Score) {
	got, gotTotal := Runs(text)
	want, wantTotal := Runs(label)
	shared := 0
	for run, n := range got {
		shared += min(n, want[run])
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
