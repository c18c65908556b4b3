package filters

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

func contains(text []byte, phrase string) bool { return bytes.Contains(text, []byte(phrase)) }

// A phraseSet finds a list's phrases as whole words. It holds them in lower
// case, under their first unit.
type phraseSet map[string][]string

func newPhraseSet(phrases []string) phraseSet {
	set := phraseSet{}
	for _, phrase := range phrases {
		lower := prose.AppendLower(nil, strings.Join(strings.FieldsFunc(phrase, prose.IsSpace), " "))
		if len(lower) > 0 {
			first := string(lower[:unit(lower)])
			set[first] = append(set[first], string(lower))
		}
	}
	return set
}

// count returns the number of places in a lower-case text at which a phrase starts.
func (set phraseSet) count(text []byte) (n int) {
	for len(set) > 0 && len(text) > 0 {
		size := unit(text)
		for _, phrase := range set[string(text[:size])] {
			end := size
			for end < len(phrase) && end < len(text) {
				end += unit(text[end:])
			}
			if string(text[:end]) == phrase {
				n++
				break
			}
		}
		text = bytes.TrimPrefix(text[size:], []byte(" "))
	}
	return n
}

// unit returns the size of the word that text starts with or, where there is
// none or its script has no spaces, of one character.
func unit(text []byte) (size int) {
	for size < len(text) {
		r, n := utf8.DecodeRune(text[size:])
		if (r < 'a' || r > 'z') && (!prose.InWord(r) || prose.Unspaced(r)) {
			if size == 0 {
				return n
			}
			break
		}
		size += n
	}
	return size
}
