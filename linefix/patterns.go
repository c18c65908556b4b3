package linefix

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

// isMark reports whether r is a space, a punctuation mark or a symbol.
func isMark(r rune) bool { return !prose.InWord(r) }

// isCounter reports whether s has numbers and what they count, in any order,
// and no other word: "3 likes", "Views: 1.2K", "3 likes · 2 comments".
func (p *Patterns) isCounter(s string) bool {
	if !strings.ContainsFunc(s, unicode.IsDigit) {
		return false
	}
	counts := false
	for {
		s = strings.TrimLeftFunc(s, isMark)
		if s == "" {
			return counts
		}
		rest := strings.TrimLeftFunc(s, unicode.IsDigit)
		if len(rest) == len(s) {
			rest = cutLongest(s, p.Counters, endsCounterWord)
			counts = counts || len(rest) < len(s)
		}
		if len(rest) == len(s) {
			rest = cutLongest(s, p.Units, endsCounterWord)
		}
		if len(rest) == len(s) {
			return false
		}
		s = rest
	}
}

// endsCounterWord lets the parts of "3万次浏览" and "조회수3회" touch.
func endsCounterWord(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return !unicode.IsLetter(r) || prose.Unspaced(r) || unicode.Is(unicode.Hangul, r)
}

// cutLongest returns s without the longest phrase that it starts with and whose
// end is a boundary.
func cutLongest(s string, phrases []string, isBoundary func(rest string) bool) string {
	shortest := s
	for _, phrase := range phrases {
		if s == "" || phrase == "" || differ(s[0], phrase[0]) {
			continue
		}
		if rest, ok := prose.CutPrefix(s, phrase); ok && len(rest) < len(shortest) && isBoundary(rest) {
			shortest = rest
		}
	}
	return shortest
}

// differ spares most comparisons, by two ASCII bytes that match in no letter case.
func differ(a, b byte) bool { return a|b < utf8.RuneSelf && a|0x20 != b|0x20 }

const (
	// joiners make one word of "in-house" and "register's".
	joiners = "-'’_@"
	// separators stand between a menu's items, and go with the item that is cut.
	separators = " \t\u00a0\u3000|｜/·•:：,，、;-–—>»›→"
	openers    = "([<«（【"
	closers    = ")]）】"
)

// endsWord reports whether a word ends where rest starts.
func endsWord(rest string) bool {
	r, size := utf8.DecodeRuneInString(rest)
	if r == '.' || strings.ContainsRune(joiners, r) { // a dot, as in a host name
		r, _ = utf8.DecodeRuneInString(rest[size:])
	}
	return isMark(r)
}

// startsWord reports whether a word starts where before ends.
func startsWord(before string) bool {
	r, size := utf8.DecodeLastRuneInString(before)
	if strings.ContainsRune(joiners, r) {
		r, _ = utf8.DecodeLastRuneInString(before[:len(before)-size])
	}
	return isMark(r)
}

// cut returns s without the patterns in it.
func (p *Patterns) cut(s string) string { return p.cutEnd(p.cutStart(p.cutAnywhere(s))) }

// cutStart returns s without the Start phrases that it begins with.
func (p *Patterns) cutStart(s string) string {
	for {
		words := strings.TrimLeftFunc(s, isMark)
		rest := cutLongest(words, p.Start, endsWord)
		if len(rest) == len(words) {
			return s
		}
		s = strings.TrimLeft(rest, separators+closers+".…!")
	}
}

// cutEnd returns s without the End phrases that it ends in.
func (p *Patterns) cutEnd(s string) string {
	for {
		words := strings.TrimRightFunc(s, isMark)
		shortest := words
		for _, phrase := range p.End {
			phrase, teaser := strings.CutSuffix(phrase, "...")
			if words == "" || phrase == "" || differ(words[len(words)-1], phrase[len(phrase)-1]) {
				continue
			}
			rest, ok := prose.CutSuffix(words, phrase)
			if ok && len(rest) < len(shortest) && startsWord(rest) && (!teaser || !endsSentence(s[len(words):])) {
				shortest = rest
			}
		}
		if len(shortest) == len(words) {
			return s
		}
		s = strings.TrimRight(shortest, separators+openers)
	}
}

// endsSentence reports whether the marks after a line's last word close a sentence.
func endsSentence(marks string) bool {
	r, _ := utf8.DecodeRuneInString(marks)
	return unicode.Is(unicode.Sentence_Terminal, r) && !strings.HasPrefix(marks, "..") && !strings.HasPrefix(marks, ". .")
}

// cutAnywhere returns s without the Anywhere phrases, and the brackets and
// separators that go with them.
func (p *Patterns) cutAnywhere(s string) string {
	var out []byte
	copied := 0
	for start := range prose.WordStarts(s) {
		if start < copied {
			continue
		}
		rest := cutLongest(s[start:], p.Anywhere, endsWord)
		if len(rest) == len(s)-start || !startsWord(s[:start]) {
			continue
		}
		before := s[copied:start]
		if bare := strings.TrimRight(before, openers); bare != before {
			before = bare
			rest = strings.TrimLeft(rest, closers)
		}
		out = append(out, before...)
		copied = len(s) - len(strings.TrimLeft(rest, separators))
	}
	if copied == 0 {
		return s
	}
	return strings.TrimRight(string(out)+s[copied:], separators)
}
