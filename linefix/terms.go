package linefix

// A short line may be a term, a value or an answer, on which its neighbours depend.

import (
	"strings"
	"unicode"

	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/sentence"
)

// mayMatter reports whether a line is flagged for its shape alone, and has words.
func (f fate) mayMatter() bool {
	return f.words > 0 && (f.rule == uppercase || f.rule == numerals || f.rule == oneWord)
}

// completes reports whether f answers a question, gives a label its value or
// signs a quotation. Without it, a later line would seem to.
func completes(before, f fate) bool {
	const longestLabel, longestQuestion = 4, 20 // words
	if before.Text == "" {
		return false
	}
	text, lead := prose.Trim(f.Text), prose.Trim(before.Text)
	switch {
	case isYesOrNo(text):
		return true
	case before.rule != unflagged:
		return false
	case strings.HasPrefix(text, "–"), strings.HasPrefix(text, "—"):
		return true
	case strings.HasSuffix(lead, "?"), strings.HasSuffix(lead, "？"):
		return before.words <= longestQuestion
	}
	return before.words <= longestLabel && !sentence.Ends(lead) && strings.ContainsFunc(text, unicode.IsDigit)
}

func isYesOrNo(s string) bool {
	s = strings.TrimRight(s, ".!")
	return strings.EqualFold(s, "yes") || strings.EqualFold(s, "no")
}

// isTerm reports whether the line after a flagged one describes it, and without
// it would seem to describe something else.
func isTerm(fates []fate, i int) bool {
	const longestDefinition = 20 // words
	f, next := fates[i], at(fates, i+1)
	if next.Text == "" {
		return false
	}
	if next.rule != unflagged {
		return isIdentifier(f.Text) && isIdentifier(next.Text) // they share a description
	}
	if f.Marker().Item() && !at(fates, i-1).Marker().Item() {
		return true // the item goes on in the next line
	}
	isShort, goesOn := next.words <= longestDefinition, sentence.StartsLower(next.Text)
	if endsInColon(f) || isIdentifier(f.Text) || isShort && goesOn && !sentence.Ends(f.Text) {
		return true
	}
	// Terms and definitions take turns.
	isSibling := func(j int) bool { return at(fates, j).mayMatter() && at(fates, j).Text != f.Text }
	alternates := at(fates, i-1).rule == unflagged && isSibling(i-2) || isSibling(i+2) && at(fates, i+3).rule == unflagged
	return alternates && (isShort || sentence.StartsLower(f.Text) && !goesOn)
}

// isIdentifier reports whether s is written as the name of a function, a
// constant or an option is.
func isIdentifier(s string) bool {
	s = prose.Trim(s)
	if strings.HasPrefix(s, "--") || strings.Contains(s, "::") {
		return true
	}
	mark := strings.IndexAny(s, "_([")
	return mark > 0 && !strings.Contains(s[:mark], " ")
}

// headwords counts the flagged lines that head a line of text, if enough different
// single words do to show that the text is laid out by them. Debris such as
// "Advertisement" comes alone, or again and again.
func headwords(fates []fate) map[string]int {
	const fewest = 3
	counts := map[string]int{}
	singleWords := 0
	for i, f := range fates {
		if !heads(f, at(fates, i+1)) {
			continue
		}
		counts[f.Text]++
		if f.words == 1 && counts[f.Text] == 1 {
			singleWords++
		}
	}
	if singleWords < fewest {
		return nil
	}
	return counts
}

func heads(f, next fate) bool {
	const longest = 4 // words, as in "IF NOT EXISTS"
	isShort := 0 < f.words && f.words <= longest
	return (f.rule == oneWord || f.rule == uppercase) && isShort && next.Text != "" && next.rule == unflagged
}
