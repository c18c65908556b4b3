package linefix

// The paper judges each line alone, and so deletes the "}" of a program, the
// "where" between two formulas and the first word of "Register allocation is
// hard." Under KeepMeaning the rules flag lines in the same way, and then each
// flagged line is seen in its context, which may spare it.

import (
	"strings"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/sentence"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// A reprieve is what its context does for a flagged line.
type reprieve uint8

const (
	noReprieve reprieve = iota
	// tolerated leaves the line in place, but its words count against the document.
	tolerated
	// excused leaves it in place, and its words count only if excused lines are
	// most of the document: debris cannot hide in a table.
	excused
)

func (r *rules) appendFatesInContext(fates []fate, text string) []fate {
	words, flagged := 0, false
	for line := range verbatim.Lines(text) {
		f := fate{line, r.judgeMarkedUp(line)}
		fates = append(fates, f)
		words += f.words
		flagged = flagged || f.rule != unflagged
	}
	if !flagged {
		return fates
	}

	reprieves := make([]reprieve, len(fates))
	excusedWords, inSoundList := 0, false
	headwords := headwords(fates)
	announced := false // only flagged lines stand between this one and a colon that stays
	for i, f := range fates {
		if f.Marker().Item() && (i == 0 || !fates[i-1].Marker().Item()) {
			inSoundList = isSoundList(at(fates, i-1), fates[i:])
		}
		if f.rule == unflagged {
			announced = endsInColon(f)
			continue
		}
		before, next := at(fates, i-1), at(fates, i+1)
		reprieves[i] = reprieveFor(before, f, next, inSoundList && f.Marker().Item())
		if reprieves[i] == noReprieve && f.mayMatter() && (announced || headwords[f.Text] == 1 && heads(f, next) || isTerm(fates, i) || completes(before, f)) {
			reprieves[i] = tolerated
		}
		announced = reprieves[i] != noReprieve && (announced || endsInColon(f))
		if reprieves[i] == excused && f.rule != numerals {
			excusedWords += f.words
		}
	}
	for i := range fates {
		f := &fates[i]
		switch {
		case reprieves[i] != noReprieve:
			f.after = f.Text
		case f.rule == pattern && !cutsCleanly(*f):
			f.after = ""
		}
		if reprieves[i] == excused && 2*excusedWords <= words {
			f.rule = unflagged
		}
	}
	return fates
}

// at returns the zero fate past the ends of a text.
func at(fates []fate, i int) fate {
	if i < 0 || i >= len(fates) {
		return fate{}
	}
	return fates[i]
}

// judgeMarkedUp applies the rules to a line without its marker. Code and
// formulas are flagged only if they are ordinary words in disguise.
func (r *rules) judgeMarkedUp(line verbatim.Line) verdict {
	if line.Verbatim() {
		return r.judgeVerbatim(line.Text)
	}
	marker := line.Text[:line.Marker().Size]
	v := r.judge(line.Text[len(marker):])
	if v.rule == unflagged {
		v.after = line.Text
	} else if v.after != "" {
		v.after = marker + v.after
	}
	return v
}

// judgeVerbatim flags text by the rule that flags most of its words, if any does.
func (r *rules) judgeVerbatim(text string) verdict {
	v := verdict{after: text}
	v.words, _ = prose.Count(text)
	if !verbatim.Wordy(text) {
		return v
	}
	flaggedWords, last := 0, unflagged
	for line := range prose.Lines(text) {
		if alone := r.judge(line.Text); alone.rule != unflagged && alone.words > 0 {
			flaggedWords += alone.words
			last = alone.rule
		}
	}
	if 2*flaggedWords > v.words {
		v.rule = last
	}
	return v
}

// isSoundList reports whether the list that lines start with is content, which
// would say something else with an item missing: it is numbered, a colon
// introduces it, or one of its items is not flagged.
func isSoundList(before fate, lines []fate) bool {
	if before.rule == unflagged && endsInColon(before) {
		return true
	}
	for _, f := range lines {
		marker := f.Marker()
		if !marker.Item() {
			break
		}
		if marker.Kind == verbatim.Numbered || f.rule == unflagged {
			return true
		}
	}
	return false
}

func reprieveFor(before, f, next fate, inSoundList bool) reprieve {
	// The words of a counter, or of a line that is all patterns, show that it is debris.
	debris := f.rule == counter || f.rule == pattern && f.after == ""
	switch {
	case f.Verbatim(), f.Row && (before.Row || next.Row || !debris):
		return excused
	case f.rule == pattern && !debris && cutsCleanly(f):
		return noReprieve
	case f.rule == pattern && !debris && isSentence(f), continuesSentence(before, f, next):
		return excused
	case debris:
		return noReprieve
	case before.Verbatim() || next.Verbatim(), f.Marker().Kind == verbatim.Heading:
		return excused
	case inSoundList, isStatement(f), isStatement(before) && isStatement(next), next.Row, next.Marker().Item() && next.rule == unflagged:
		return tolerated
	}
	return noReprieve
}

func endsInColon(f fate) bool {
	s := strings.TrimRight(prose.Trim(f.Text), "*")
	return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：")
}

// isStatement reports whether a line ends as those of a program do, which a
// forum may not mark as code.
func isStatement(f fate) bool {
	s := prose.Trim(f.Text)
	return s != "" && strings.IndexByte(";{}", s[len(s)-1]) >= 0
}

func isSentence(f fate) bool { return sentence.HasEnd(f.Text) || endsInColon(f) }

// continuesSentence reports whether f holds part of a sentence that is wrapped
// over several lines.
func continuesSentence(before, f, next fate) bool {
	goesOn := !sentence.Ends(f.Text) && next.Number == f.Number+1 && sentence.StartsLower(next.Text) && sentence.HasEnd(next.Text)
	isOpen := before.Text != "" && before.Number == f.Number-1 && before.rule == unflagged && !sentence.Ends(before.Text)
	if !isOpen {
		return goesOn && f.rule != counter && f.rule != numerals
	}
	return goesOn || sentence.Ends(f.Text) && (f.rule != pattern || sentence.StartsLower(f.Text))
}

// breaks stand between the items of a menu, with spaces around them.
const breaks = "|｜/·•-–—>»›→"

// cutsCleanly reports whether the patterns cut from a line stood apart at its
// ends, so that no sentence has lost a part.
func cutsCleanly(f fate) bool {
	if f.after == "" {
		return true
	}
	marker := f.Marker().Size
	line, rest := prose.Trim(f.Text[marker:]), f.after[marker:]
	head, tail, found := strings.Cut(line, rest)
	if splitsMarkup := strings.ContainsAny(rest, "*`") && strings.ContainsAny(head+tail, "*`"); !found || splitsMarkup {
		return false
	}
	beforeRest, _ := utf8.DecodeLastRuneInString(prose.Trim(head))
	afterRest, _ := utf8.DecodeRuneInString(prose.Trim(tail))
	isMenu := !sentence.Ends(line) && !sentence.StartsLower(rest)
	cleanHead := head == "" || sentence.Ends(head) || isMenu && strings.ContainsRune(breaks+closers, beforeRest) && strings.HasSuffix(head, " ")
	cleanTail := tail == "" || sentence.Ends(rest) || isMenu && strings.ContainsRune(breaks+openers, afterRest) && strings.HasPrefix(tail, " ")
	return cleanHead && cleanTail
}
