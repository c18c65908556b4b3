package urlfilter

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxAccident is the longest end of a word that is taken to have met its
// neighbour by chance, as the x of "xbox-videos" or the sex of "group/sexton".
const maxAccident = 3

type wordRules struct {
	strict    prefixIndex
	whole     map[string]wholeWord
	softLimit int
}

type wholeWord struct {
	text string
	hard bool
}

func compileWords(c Config) (*wordRules, error) {
	if len(c.SoftWords) > 0 && c.SoftLimit < 1 {
		return nil, fmt.Errorf("soft_limit: is %d, and must be 1 or more", c.SoftLimit)
	}
	w := &wordRules{whole: map[string]wholeWord{}, softLimit: c.SoftLimit}
	if err := w.strict.add(c.StrictWords); err != nil {
		return nil, fmt.Errorf("strict_words: %w", err)
	}
	if err := w.addWhole(c.SoftWords, false); err != nil {
		return nil, fmt.Errorf("soft_words: %w", err)
	}
	if err := w.addWhole(c.HardWords, true); err != nil {
		return nil, fmt.Errorf("hard_words: %w", err)
	}
	return w, nil
}

func (w *wordRules) addWhole(words []string, hard bool) error {
	for _, word := range words {
		letters, ends := splitWords(nil, nil, appendFolded(nil, word))
		if len(ends) != 1 {
			return fmt.Errorf("%q must be one word of letters and digits; a phrase belongs in strict_words", word)
		}
		w.whole[string(letters)] = wholeWord{string(letters), hard}
	}
	return nil
}

// splitWords appends text's letters and digits to letters, and to ends the
// offset in letters at which each word ends.
func splitWords(letters []byte, ends []int, text []byte) ([]byte, []int) {
	start := 0
	for i := 0; i < len(text); {
		c, size := text[i], 1
		if c-'a' < 26 || c-'0' < 10 {
			letters = append(letters, c)
			i++
			continue
		}
		if c >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRune(text[i:])
			if unicode.In(r, unicode.L, unicode.M, unicode.N) {
				letters = append(letters, text[i:i+size]...)
				i += size
				continue
			}
		}
		if len(letters) > start {
			start = len(letters)
			ends = append(ends, start)
		}
		i += size
	}
	if len(letters) > start {
		ends = append(ends, len(letters))
	}
	return letters, ends
}

// check applies the rules to text, which is in lower case.
func (w *wordRules) check(text []byte) Verdict {
	var letterSpace [512]byte
	var endSpace [64]int
	letters, ends := splitWords(letterSpace[:0], endSpace[:0], text)
	if word := w.findStrict(letters, ends); word != "" {
		return Verdict{Reason: "strict_word", Match: word}
	}
	var soft []string
	start := 0
	for _, end := range ends {
		word, ok := w.whole[string(letters[start:end])]
		start = end
		if word.hard {
			return Verdict{Reason: "hard_word", Match: word.text}
		}
		if ok && len(soft) < w.softLimit && !slices.Contains(soft, word.text) {
			soft = append(soft, word.text)
		}
	}
	if len(soft) > 0 && len(soft) == w.softLimit {
		return Verdict{Reason: "soft_words", Match: strings.Join(soft, " ")}
	}
	return Verdict{}
}

func (w *wordRules) findStrict(letters []byte, ends []int) string {
	for at, word := range w.strict.matches(letters) {
		if !isAccident(at, at+len(word), ends) {
			return word
		}
	}
	return ""
}

// isAccident reports whether the match letters[from:to] lies across just two
// words, and takes only a short end of one of them.
func isAccident(from, to int, ends []int) bool {
	first, startsWord := slices.BinarySearch(ends, from)
	if startsWord {
		first++
	}
	last, endsWord := slices.BinarySearch(ends, to)
	if last != first+1 {
		return false
	}
	joint := ends[first]
	return from > 0 && !startsWord && joint-from <= maxAccident || !endsWord && to-joint <= maxAccident
}
