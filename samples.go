package refinedweb

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Sample shows something that a stage did.
type Sample struct {
	Document string `json:"document,omitempty"` // see Document.Name
	URL      string `json:"url,omitempty"`
	Text     string `json:"text,omitempty"`
	After    string `json:"after,omitempty"`  // the text after an edit
	Weight   int64  `json:"weight,omitempty"` // such as a cluster's size
}

const (
	plainSamples    = 4
	weightedSamples = 10
	excerptBytes    = 600
	// maskMargin is how far a mask looks past a cut: more than any address is long.
	maskMargin = 400
)

// Excerpt returns the first bytes of a text, for evidence. The run's masks apply
// before the cut, since they would miss an address that it halves.
func (n *Notes) Excerpt(text string, bytes int) string {
	if n.mask == nil {
		return cut(text, bytes)
	}
	// A mask may shorten the text, and so draw the end of what it saw into the excerpt.
	for seen := bytes + maskMargin; ; seen *= 2 {
		masked := n.mask(text[:min(len(text), seen)])
		if seen >= len(text) || len(masked) >= bytes+maskMargin {
			return cut(masked, bytes)
		}
	}
}

// Passage returns text[start:end], to be quoted. In a run with masks it is
// widened to whole words, since they would miss an address that a bound halves.
func (n *Notes) Passage(text string, start, end int) string {
	if n.mask == nil {
		return text[start:end]
	}
	lead, rest := text[max(start-maskMargin, 0):start], text[end:min(end+maskMargin, len(text))]
	start -= len(lead) - len(strings.TrimRightFunc(lead, isInWord))
	end += len(rest) - len(strings.TrimLeftFunc(rest, isInWord))
	return text[start:end]
}

// isInWord is false for scripts without spaces, where a word would not end.
func isInWord(r rune) bool {
	return r != utf8.RuneError && !unicode.In(r, unicode.White_Space, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func cut(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

// Edit offers a change of text as a sample of the kind "edited".
// The sample starts shortly before the first difference.
func (n *Notes) Edit(doc Document, before, after string) {
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	start := max(same-excerptBytes/6, 0)
	for start > 0 && !utf8.RuneStart(before[start]) {
		start--
	}
	if n.mask != nil { // not in the middle of an address
		floor := max(start-maskMargin, 0)
		start = floor + strings.LastIndexAny(before[floor:start], " \n") + 1
	}
	n.Sample("edited", Sample{Document: doc.Name(), URL: doc.URL, Text: before[start:], After: after[start:]})
}

// Sample offers a sample. A few of each kind are kept, cut to excerpts: the
// heaviest, and among equals a fixed pseudo-random pick.
func (n *Notes) Sample(kind string, s Sample) {
	s.Document = cut(s.Document, excerptBytes)
	if n.outranked(kind, s) {
		return
	}
	// Clones, so as not to pin the document.
	s.Document = strings.Clone(s.Document)
	s.URL = strings.Clone(cut(s.URL, excerptBytes))
	s.Text = strings.Clone(n.Excerpt(s.Text, excerptBytes))
	s.After = strings.Clone(n.Excerpt(s.After, excerptBytes))
	n.keep(kind, s)
}

// room returns how many samples of this one's kind are kept.
func (s Sample) room() int {
	if s.Weight > 0 {
		return weightedSamples
	}
	return plainSamples
}

// outranked reports whether a sample would not be kept, whatever its text.
func (n *Notes) outranked(kind string, s Sample) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	kept := n.Samples[kind]
	return len(kept) >= s.room() && compareRanks(s, kept[len(kept)-1]) > 0
}

// keep puts a sample in its place among those of its kind.
func (n *Notes) keep(kind string, s Sample) {
	n.mu.Lock()
	defer n.mu.Unlock()
	kept := n.Samples[kind]
	at, found := slices.BinarySearchFunc(kept, s, compareSamples)
	if found {
		return
	}
	if n.Samples == nil {
		n.Samples = map[string][]Sample{}
	}
	n.Samples[kind] = slices.Insert(kept, at, s)[:min(len(kept)+1, s.room())]
}

func compareRanks(a, b Sample) int {
	hash := func(s Sample) uint32 { return crc32.ChecksumIEEE([]byte(s.Document)) * 0x9e3779b1 }
	return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(hash(a), hash(b)))
}

func compareSamples(a, b Sample) int {
	return cmp.Or(
		compareRanks(a, b),
		strings.Compare(a.Document, b.Document),
		strings.Compare(a.URL, b.URL),
		strings.Compare(a.Text, b.Text),
		strings.Compare(a.After, b.After),
	)
}
