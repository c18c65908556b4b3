package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/langid"
	"github.com/refinedweb-go/refinedweb/langid/train"
)

// Shares of the samples. The rest are in one language other than English.
const (
	englishShare = 0.35
	mixedShare   = 0.10
)

// kindWeights favour the kinds that are most like web pages.
var kindWeights = [kinds]float64{prose: 2, messages: 2, web: 7, manuals: 2}

// noLabel is the label of a sample whose language, English aside, is unknown.
const noLabel = -1

// sample is a text and its target: the probability english for "en", and the
// rest for label.
type sample struct {
	text    string
	english float32
	label   int
}

func (s sample) example() train.Example {
	target := []train.Share{{Label: 0, Probability: s.english}}
	if s.label != noLabel {
		target = append(target, train.Share{Label: s.label, Probability: 1 - s.english})
	}
	return train.Example{Text: s.text, Target: target}
}

// sampler makes web-like text from the languages' lines.
type sampler struct {
	languages []*language // English first, as in the reference
	weights   []float64
	reference *langid.Model
	random    *rand.Rand
}

func newSampler(languages []*language, reference *langid.Model, random *rand.Rand) *sampler {
	s := &sampler{languages, make([]float64, len(languages)), reference, random}
	for i := 1; i < len(languages); i++ {
		s.weights[i] = languages[i].weight
	}
	return s
}

func (s *sampler) next() sample {
	label := s.pick(s.weights)
	other := s.languages[label]
	if other.label == unlisted {
		label = noLabel
	}
	switch lot := s.random.Float64(); {
	case lot < englishShare:
		// Most English is plain. Doubtful text teaches more about the threshold.
		for {
			text := s.page(s.languages[0], s.between(15, 1500))
			if score := englishScore(s.reference, text); score < 0.85 || s.random.IntN(2) == 0 {
				return sample{text, score, noLabel}
			}
		}
	case lot < englishShare+mixedShare:
		size, share := s.between(100, 1000), s.random.Float64()
		text := s.page(s.languages[0], size*share) + " " + s.page(other, size*(1-share))
		return sample{text, englishScore(s.reference, text), label}
	default:
		return sample{s.page(other, s.between(20, 700)), 0, label}
	}
}

// page returns about size bytes in one language. Some come out like the
// headings, menus and tables of the web rather than like sentences.
func (s *sampler) page(l *language, size float64) string {
	words := s.passage(l, size)
	if list := l.lines[wordList]; len(list) > 0 {
		s.vary(words, 0.6, func(string) string { return list[s.random.IntN(len(list))] })
	}
	odds := 0.05
	if l.label == english {
		odds = 0.25
	}
	s.vary(words, odds, func(word string) string {
		if len(word) <= 4 {
			return ""
		}
		return word
	})
	s.vary(words, 1.5*odds, capitalise)
	s.vary(words, 0.4*odds, strings.ToUpper)
	s.vary(words, odds, func(word string) string { return word + " " + s.figure() })
	return strings.Join(words, " ")
}

// passage returns the words of consecutive lines.
func (s *sampler) passage(l *language, size float64) []string {
	var weights [kinds]float64
	for k, n := range l.bytes {
		weights[k] = kindWeights[k] * min(math.Sqrt(float64(n)/200_000), 1)
	}
	lines := l.lines[s.pick(weights[:])]
	var words []string
	for i, left := s.random.IntN(len(lines)), int(size); left > 0; i++ {
		line := lines[i%len(lines)]
		if excess := len(line) - 2*left; excess > 0 && strings.Contains(line[excess:], " ") {
			_, line, _ = strings.Cut(line[s.random.IntN(excess):], " ")
		}
		for word := range strings.SplitSeq(line, " ") {
			if left > 0 {
				words = append(words, word)
				left -= len(word) + 1
			}
		}
	}
	return words
}

// vary, with the given odds, edits a random share of the words.
func (s *sampler) vary(words []string, odds float64, edit func(string) string) {
	if s.random.Float64() >= odds {
		return
	}
	share := s.random.Float64()
	for i, word := range words {
		if s.random.Float64() < share {
			words[i] = edit(word)
		}
	}
}

// figure returns a number, price, date or separator.
func (s *sampler) figure() string {
	layouts := []string{"%[1]d", "%[1]d", "%[1]d", "$%d.%02d", "%d,%02d €", "(%[1]d)", "%[1]d%%", "20%02[2]d", "%d:%02d", "%d/%d", "%d.%d"}
	marks := []string{"-", "|", "–", "•", "»", "/", "&", "...", "*", "©"}
	if s.random.IntN(4) == 0 {
		return marks[s.random.IntN(len(marks))]
	}
	return fmt.Sprintf(layouts[s.random.IntN(len(layouts))], int(s.between(1, 5000)), s.random.IntN(60))
}

func capitalise(word string) string {
	first, n := utf8.DecodeRuneInString(word)
	if n == 0 {
		return word
	}
	return string(unicode.ToTitle(first)) + word[n:]
}

// between returns a number whose logarithm is uniform.
func (s *sampler) between(low, high float64) float64 {
	return low * math.Pow(high/low, s.random.Float64())
}

// pick returns an index with odds in proportion to its weight.
func (s *sampler) pick(weights []float64) int {
	total := 0.0
	for _, w := range weights {
		total += w
	}
	lot := total * s.random.Float64()
	for i, w := range weights {
		if lot -= w; lot < 0 {
			return i
		}
	}
	return slices.Index(weights, slices.Max(weights))
}
