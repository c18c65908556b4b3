package render

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// The most words, and bytes, of what says nothing once its URL is gone.
const (
	longestAside    = 3  // "(see also URL)"
	longestLabel    = 3  // "Data sheet: URL"
	longestPointer  = 10 // "For more details, visit URL."
	longestLookback = 100
)

// pointerAround finds the words and marks that only point to a URL, given the
// text on either side of it. It returns how many bytes of before stay, and how
// many of after go.
func pointerAround(before, after styled) (kept, skipped int) {
	next, _ := after.ink(0, len(after.text))
	if start, ok := asideStart(before, after.at(next)); ok {
		// The brackets may stand for the URL in a sentence that points to it.
		kept, skipped = sentenceAround(before.slice(0, start), after.from(next+1), true)
		return len(bytes.TrimRight(before.text[:kept], " ")), next + 1 + skipped
	}
	return sentenceAround(before, after, false)
}

// sentenceAround is pointerAround for a label or a sentence that ends in the URL.
// One that ends in an aside is complete without it, unless its last word points.
func sentenceAround(before, after styled, isAside bool) (kept, skipped int) {
	lead := before.slice(0, len(bytes.TrimRight(before.text, " ")))
	next, _ := after.ink(0, len(after.text))
	last := lastRune(lead.text)
	endsLine := next == len(after.text)
	endsSentence := (after.at(next) == '.' || after.at(next) == '?') && after.at(next+1) <= ' '
	if !endsLine && !endsSentence {
		return len(before.text), 0
	}
	start := sentenceStart(lead)
	hasColon := last == ':' || last == '：'
	points := endsInPointingWord(lead.text) || endsSentence && !isAside && (hasColon || isWordRune(last))
	switch {
	case points && isPointer(lead, start, longestPointer), hasColon && isPointer(lead, start, longestLabel):
		return start, min(next+1, len(after.text))
	case hasColon && endsLine:
		return len(lead.text) - utf8.RuneLen(last), next // or it would announce the next line
	}
	return len(before.text), 0
}

func endsInPointingWord(text []byte) bool {
	word := text[bytes.LastIndexByte(text, ' ')+1:]
	switch string(bytes.TrimSuffix(word, []byte(":"))) {
	case "see", "See", "visit", "Visit", "at", "from", "via", "under":
		return true
	}
	return false
}

// asideStart returns where the bracket opens that closer ends, if it holds little but the URL.
func asideStart(before styled, closer byte) (start int, ok bool) {
	kind := strings.IndexByte(")]>", closer)
	if kind < 0 {
		return 0, false
	}
	from := max(len(before.text)-longestLookback, 0)
	at := bytes.LastIndexAny(before.text[from:], "()[]<>")
	if at < 0 || before.text[from+at] != "([<"[kind] {
		return 0, false
	}
	start = from + at
	aside := before.from(start + 1)
	return start, len(aside.text) == 0 || isFewWords(aside, longestAside)
}

// sentenceStart returns where the last sentence of s starts, or -1 if that is
// far back. A full stop after a short or capitalised word may be an
// abbreviation's, so it ends nothing.
func sentenceStart(s styled) int {
	const shortestWord = 4
	from := max(len(s.text)-longestLookback, 0)
	for i := len(s.text) - 2; i > from; i-- {
		if s.text[i] != ' ' || !strings.ContainsRune(".!?", rune(s.text[i-1])) || !unicode.IsUpper(s.after(i+1)) {
			continue
		}
		text := s.text[from : i-1]
		stem := bytes.TrimRightFunc(text, unicode.IsLower)
		if len(text)-len(stem) >= shortestWord && !unicode.IsUpper(lastRune(stem)) {
			return i + 1
		}
	}
	if from > 0 {
		return -1
	}
	return 0
}

// isPointer reports whether s, from start on, is the short beginning of a sentence.
func isPointer(s styled, start, mostWords int) bool {
	return start >= 0 && unicode.IsUpper(s.after(start)) && isFewWords(s.from(start), mostWords)
}

// isFewWords reports whether s is a few words, with no figure, code or formula that could matter.
func isFewWords(s styled, most int) bool {
	matters := func(r rune) bool { return unicode.IsDigit(r) || r >= firstUnspaced && unicode.IsLetter(r) }
	return bytes.Count(bytes.TrimSpace(s.text), []byte(" ")) < most &&
		!s.has(outline.TeX|outline.Monospace) && !bytes.ContainsFunc(s.text, matters)
}
