package decontam

// A formula is TeX in one place and plain symbols in another: \frac{\pi}{2} and
// π/2. So items and documents that have TeX are compared in two spellings: as
// they are written, and as they are printed. So are items that have HTML.

import (
	"html"
	"regexp"
	"slices"
	"strings"
)

// texCommands has the letter, if any, that each command prints in place of its name.
var texCommands = func() map[string]string {
	commands := map[string]string{}
	for name := range strings.FieldsSeq(`
		frac dfrac tfrac sqrt binom dbinom left right big bigl bigr displaystyle quad qquad boxed
		text textbf textit textrm mbox mathrm mathbf mathit mathbb mathcal operatorname
		overline underline overrightarrow bar hat vec tilde prime circ angle triangle
		times cdot div pm mp sum prod int partial nabla infty dots ldots cdots
		le leq ge geq ne neq lt gt approx equiv sim cong perp parallel mid
		in notin subset subseteq supset cup cap setminus emptyset forall exists neg land lor wedge vee
		to mapsto rightarrow leftarrow Rightarrow Leftrightarrow implies iff
		langle rangle lfloor rfloor lceil rceil`) {
		commands[name] = ""
	}
	for i, name := range strings.Fields(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu
		nu xi omicron pi rho varsigma sigma tau upsilon phi chi psi omega`) {
		letter := string('α' + rune(i))
		commands[name] = letter
		commands["var"+name] = letter
		commands[strings.ToUpper(name[:1])+name[1:]] = letter
	}
	return commands
}()

// printed returns text with each command replaced by what it prints, padded with
// spaces so that all else keeps its offset.
func printed(text string) string {
	var out []byte
	for at := 0; ; {
		skipped := strings.IndexByte(text[at:], '\\')
		if skipped < 0 {
			break
		}
		start := at + skipped
		at = start + 1
		for at < len(text) && isASCIILetter(text[at]) {
			at++
		}
		letter, ok := texCommands[text[start+1:at]]
		if !ok {
			continue
		}
		if out == nil {
			out = []byte(text)
		}
		for i := start + copy(out[start:], letter); i < at; i++ {
			out[i] = ' '
		}
	}
	if out == nil {
		return text
	}
	return string(out)
}

func isASCIILetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// unprinted matches the common tags of HTML, and URLs, which extraction deletes.
var unprinted = regexp.MustCompile(`</?(?:p|br|b|i|u|em|strong|sup|sub|span|div|code|pre|a|img|ul|ol|li|table|tr|td|th)(?: [^<>]*=[^<>]*| ?/)?>|https?://\S+`)

// printedItem returns an item as a page would show it, and whether that differs.
func printedItem(it Item) (Item, bool) {
	show := func(text string) string {
		if strings.Contains(text, "<") || strings.Contains(text, "://") {
			text = unprinted.ReplaceAllString(text, " ")
		}
		return printed(html.UnescapeString(text))
	}
	p := Item{Question: show(it.Question), Passage: show(it.Passage)}
	for _, answer := range it.Answers {
		p.Answers = append(p.Answers, show(answer))
	}
	return p, p.Question != it.Question || p.Passage != it.Passage || !slices.Equal(p.Answers, it.Answers)
}
