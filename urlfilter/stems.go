package urlfilter

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
)

// HostStems are rules for the run-together words of host names, such as
// "freepornclips". The zero value matches nothing.
type HostStems struct {
	Hard       []string `toml:"hard" json:"hard" comment:"One of these anywhere in a host name bans it."`
	Soft       []string `toml:"soft" json:"soft" comment:"One of these bans a host name when it touches another, or a companion."`
	Companions []string `toml:"companions" json:"companions" comment:"Harmless alone, and telling beside a soft stem."`
	Exceptions []string `toml:"exceptions" json:"exceptions" comment:"A stem that lies inside one of these does not count."`
}

// IsZero reports whether the rules match nothing.
func (s HostStems) IsZero() bool { return len(s.Hard)+len(s.Soft) == 0 }

// A prefixIndex finds the words that a text starts with, by their first bytes.
type prefixIndex [1 << 12][]string

// minPrefix is the length in bytes of the shortest word that a prefixIndex takes.
const minPrefix = 3

func prefixSlot(b []byte) uint32 {
	return (uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16) * 0x9e3779b1 >> 20
}

// add indexes the letters and digits of each word, in lower case.
func (x *prefixIndex) add(words []string) error {
	for _, word := range words {
		letters, _ := splitWords(nil, nil, appendFolded(nil, word))
		if len(letters) < minPrefix {
			return fmt.Errorf("%q must have at least %d letters or digits", word, minPrefix)
		}
		slot := &x[prefixSlot(letters)]
		*slot = append(*slot, string(letters))
	}
	return nil
}

// matches yields each occurrence of a word in text, with its offset.
func (x *prefixIndex) matches(text []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at+minPrefix <= len(text); at++ {
			for _, word := range x[prefixSlot(text[at:])] {
				end := at + len(word)
				if end <= len(text) && string(text[at:end]) == word && !yield(at, word) {
					return
				}
			}
		}
	}
}

type stemRules struct {
	hard, soft, exceptions prefixIndex
	partners               prefixIndex // the soft stems and their companions
}

func compileStems(s HostStems) (*stemRules, error) {
	r := new(stemRules)
	for _, list := range []struct {
		key   string
		index *prefixIndex
		words []string
	}{
		{"hard", &r.hard, s.Hard},
		{"soft", &r.soft, s.Soft},
		{"companions", &r.partners, slices.Concat(s.Soft, s.Companions)},
		{"exceptions", &r.exceptions, s.Exceptions},
	} {
		if err := list.index.add(list.words); err != nil {
			return nil, fmt.Errorf("host_stems.%s: %w", list.key, err)
		}
	}
	return r, nil
}

// find returns the part of a host name that bans it, or "".
func (r *stemRules) find(host []byte) string {
	host = host[max(len(host)-maxHost, 0):]
	for at, stem := range r.hard.matches(host) {
		if !r.excepted(host, at, stem) {
			return stem
		}
	}
	for at, stem := range r.soft.matches(host) {
		if r.excepted(host, at, stem) {
			continue
		}
		for other, partner := range r.partners.matches(host) {
			first, second := min(at, other), max(at, other)
			firstEnd := min(at+len(stem), other+len(partner))
			if firstEnd <= second && isJoint(host[firstEnd:second]) && !r.excepted(host, other, partner) {
				return string(host[first:max(at+len(stem), other+len(partner))])
			}
		}
	}
	return ""
}

// isJoint reports whether what lies between two words leaves them touching.
func isJoint(between []byte) bool { return len(between) == 0 || string(between) == "-" }

// excepted reports whether the stem at an offset of host lies inside an exception.
// Hyphens do not break an exception, so "sex-education" is "sexeducation".
func (r *stemRules) excepted(host []byte, at int, stem string) bool {
	hyphen := []byte("-")
	at -= bytes.Count(host[:at], hyphen)
	for start, exception := range r.exceptions.matches(bytes.ReplaceAll(host, hyphen, nil)) {
		if start <= at && at+len(stem) <= start+len(exception) {
			return true
		}
	}
	return false
}
