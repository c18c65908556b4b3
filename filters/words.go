package filters

import (
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// wordCounts is what [Quality] needs to know of a text's words.
type wordCounts struct {
	tokens, words int
	wordChars     int // in all words
	alphabetic    int // words that hold a letter
	stopWords     int // different ones
}

func countWords(text string, lang QualityLanguage) wordCounts {
	var c wordCounts
	missing := keySet{keys: make([]uint64, 0, 32)} // the stop words that are not yet found
	for i, word := range lang.StopWords {
		if !lang.StopWordsAnywhere {
			missing.add(prose.Key(word))
		} else if strings.Contains(text, word) && !slices.Contains(lang.StopWords[:i], word) {
			c.stopWords++
		}
	}

	var batch [128]prose.Token
	for text != "" {
		var tokens []prose.Token
		tokens, text = prose.Scan(batch[:], text)
		c.tokens += len(tokens)
		for _, t := range tokens {
			c.words += int(t.Word)
			c.wordChars += int(t.Word) * int(t.Chars)
			c.alphabetic += int(t.Letter)
			if missing.mayHave(t.Key) && missing.remove(t.Key) {
				c.stopWords++
			}
		}
	}
	return c
}

// A keySet is a few keys. Counts by their top bits turn most other keys away
// with one look-up.
type keySet struct {
	keys   []uint64
	counts [1 << 10]uint16
}

const keySetShift = 64 - 10

func (s *keySet) mayHave(key uint64) bool { return s.counts[key>>keySetShift] != 0 }

func (s *keySet) add(key uint64) {
	if !s.mayHave(key) || !slices.Contains(s.keys, key) {
		s.keys = append(s.keys, key)
		s.counts[key>>keySetShift]++
	}
}

// remove reports whether the set had key.
func (s *keySet) remove(key uint64) bool {
	i := slices.Index(s.keys, key)
	if i < 0 {
		return false
	}
	s.keys = slices.Delete(s.keys, i, i+1)
	s.counts[key>>keySetShift]--
	return true
}
