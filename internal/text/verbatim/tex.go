package verbatim

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// dollarFormula returns the end of the formula that the dollars at text[at]
// open, or else the end of those dollars.
func dollarFormula(text string, at int) (end int, found bool) {
	body := runEnd(text, at)
	switch body - at {
	case 1:
		closer, ok := closingDollar(text, body)
		if ok && isInlineFormula(byteAt(text, at-1), text[body:closer], byteAt(text, closer+1)) {
			return closer + 1, true
		}
	case 2:
		closer, ok := closingMark(text, body, "$$", "$$")
		if ok && isDisplayFormula(text[body:closer]) {
			return closer + 2, true
		}
	}
	return body, false
}

// mostBreaks is the number of line breaks that a formula between single dollars may hold.
const mostBreaks = 8

// closingDollar returns the offset of the dollar that ends a formula whose TeX
// starts at text[from]. It passes over one pair of dollars after another inside
// braces, as in \text{if $x$ is odd}.
func closingDollar(text string, from int) (at int, found bool) {
	const mostNested = 8
	next := indexFrom(text, from, '$')
	if next == len(text) || strings.Count(text[from:next], "\n") > mostBreaks {
		return 0, false
	}
	first, nested, depth := -1, 0, 0
	for i := from; i < len(text) && nested <= mostNested && !endsParagraph(text, i); i++ {
		switch text[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
		case '$':
			if depth <= 0 && nested%2 == 0 {
				return i, true
			}
			if first < 0 {
				first = i
			}
			nested++
		}
	}
	return first, first >= 0
}

// closingMark returns the offset of the first closer at or after from, unless
// the paragraph ends or another opener comes before it.
func closingMark(text string, from int, opener, closer string) (at int, found bool) {
	for i := from; i < len(text) && !endsParagraph(text, i); i++ {
		if text[i] != '\\' && text[i] != '$' {
			continue
		}
		switch {
		case strings.HasPrefix(text[i:], closer):
			return i, true
		case strings.HasPrefix(text[i:], opener):
			return 0, false
		case text[i] == '\\':
			i++
		}
	}
	return 0, false
}

// endsParagraph reports whether text[i] ends a line and a blank line follows.
func endsParagraph(text string, i int) bool {
	return text[i] == '\n' && strings.HasPrefix(strings.TrimLeft(text[i+1:], " \t\r"), "\n")
}

// isInlineFormula tells TeX from what stands between two prices or two shell
// variables. It is given the bytes outside the two dollars too.
func isInlineFormula(before byte, tex string, after byte) bool {
	first, last := tex[0], tex[len(tex)-1]
	// The second dollar may open the next price or variable.
	opensNext := isLetter(after) || isDigit(after) || after == '_' || after == '{' || after == '('
	if isSpace(last) && (opensNext || after == '\\') {
		return false
	}
	command := hasCommand(tex)
	switch {
	case strings.Contains(tex, "\n") && !mayWrap(tex, command):
		return false
	case isSpace(first) || isSpace(last):
		// MathJax allows "$ x + y $".
		padded := isSpace(first) && isSpace(last) && strings.Contains(tex, "_")
		return wordPairs(tex) == 0 && (command || !isDigit(before) && (padded || strings.ContainsAny(tex, "^=")))
	case command:
		// A Windows path has backslashes too, as in $dir\logs\$name.
		return !opensNext || strings.IndexByte(`/\:=`, last) < 0
	case isIndex(tex):
		return true
	case isLetter(before) || isDigit(before):
		return isSymbol(tex) && !opensNext
	case opensNext:
		return after >= 'a' && after <= 'z' && takesSuffix(tex)
	case isDigit(first) && !strings.ContainsAny(tex, "^_="):
		return wordPairs(tex) == 0
	}
	return wordPairs(tex) <= 2 || strings.ContainsAny(tex, "^=")
}

// mayWrap reports whether tex can be one formula over several lines, as in a
// LaTeX source.
func mayWrap(tex string, hasCommand bool) bool {
	if hasCommand {
		return strings.Count(tex, "\n") <= mostBreaks
	}
	return strings.Count(tex, "\n") == 1 && strings.ContainsAny(tex, "^=") && wordPairs(tex) == 0
}

func isSymbol(tex string) bool { return len(tex) == 1 && isLetter(tex[0]) }

// isIndex reports whether tex belongs to the word before it, as in H$_2$O, and
// is no variable such as $_GET.
func isIndex(tex string) bool {
	return tex[0] == '^' || tex[0] == '_' && !isLetter(byteAt(tex, 2)) && wordPairs(tex) == 0
}

// takesSuffix reports whether letters may follow tex, as in $n$th and $(n+1)$st.
func takesSuffix(tex string) bool {
	isSum := tex[0] == '(' && tex[len(tex)-1] == ')' && strings.ContainsAny(tex, "+-")
	return isSymbol(strings.TrimSuffix(tex, "-")) || isSum || strings.Contains(tex, "^") && !isDigit(tex[0])
}

// isDisplayFormula tells TeX from what stands between two restaurants' price
// ranges, or two mentions of the shell's $$.
func isDisplayFormula(tex string) bool {
	if strings.Trim(tex, " \t\r\n-–/") == "" {
		return false
	}
	return hasCommand(tex) || strings.ContainsAny(tex, "^=") || wordPairs(tex) == 0
}

// isBracketedFormula also asks for a sign of mathematics, as Markdown writes a
// page's own "[1]" as \[1\].
func isBracketedFormula(tex string) bool {
	return strings.ContainsAny(tex, "\\^_=+<>(\n") && isDisplayFormula(tex)
}

// hasCommand reports whether tex has a command such as \pi, or a braced index.
func hasCommand(tex string) bool {
	for i := range len(tex) - 1 {
		switch next := tex[i+1]; tex[i] {
		case '\\':
			if isLetter(next) || next == ',' || next == '%' || next == '{' {
				return true
			}
		case '^', '_':
			if next == '{' {
				return true
			}
		}
	}
	return false
}

// wordPairs counts the places outside braces where a word of three letters or
// more follows another word, which is the way of prose and not of formulas.
func wordPairs(tex string) int {
	pairs, depth := 0, 0
	afterWord := false
	for field := range strings.FieldsSeq(tex) {
		word := strings.TrimRight(field, ",.;:!?")
		isWord := depth <= 0 && len(word) >= 2 && !strings.ContainsFunc(word, isASCIINonLetter)
		if isWord && afterWord && len(word) >= 3 {
			pairs++
		}
		afterWord = isWord
		depth += strings.Count(field, "{") - strings.Count(field, "}")
	}
	return pairs
}

func isASCIINonLetter(r rune) bool { return r < utf8.RuneSelf && !isLetter(byte(r)) }

// backslashFormula returns the end of the formula that the backslash at
// text[at] opens, or else the end of the character that it escapes.
func (s *scanner) backslashFormula(at int) (end int, found bool) {
	text, body := s.text, at+2
	switch byteAt(text, at+1) {
	case '(':
		if closer, ok := closingMark(text, body, `\(`, `\)`); ok && isDisplayFormula(text[body:closer]) {
			return closer + 2, true
		}
	case '[':
		if closer, ok := closingMark(text, body, `\[`, `\]`); ok && isBracketedFormula(text[body:closer]) {
			return closer + 2, true
		}
	case 'b':
		if end, ok := s.environmentEnd(at); ok {
			return end, true
		}
	}
	return min(body, len(text)), false
}

// An environment is a \begin command.
type environment struct {
	start int
	name  string
}

// verbatimEnvironments are parts of the names of the environments that hold
// formulas, drawings or code. The others, such as proof, hold prose.
var verbatimEnvironments = []string{
	"equation", "eqn", "align", "gather", "multline", "matrix", "cases", "array", "split", "math", "CD",
	"tabular", "tikz", "picture", "xy", "prooftree", "verbatim", "listing", "minted", "algorithmic",
}

// environmentName returns the name in the command that s starts with, if that
// is the given command and names one of verbatimEnvironments.
func environmentName(s, command string) (name string, found bool) {
	const longestName = 24
	rest, ok := strings.CutPrefix(s, command)
	if !ok {
		return "", false
	}
	name, _, ok = strings.Cut(rest[:min(len(rest), longestName)], "}")
	return name, ok && slices.ContainsFunc(verbatimEnvironments, func(part string) bool { return strings.Contains(name, part) })
}

// environmentEnd returns the end of the environment that begins at text[at].
func (s *scanner) environmentEnd(at int) (end int, found bool) {
	const begin, finish = `\begin{`, `\end{`
	for len(s.unclosed) > 0 && s.unclosed[0].start < at {
		s.unclosed = s.unclosed[1:]
	}
	name, ok := environmentName(s.text[at:], begin)
	if !ok || len(s.unclosed) > 0 && s.unclosed[0].start == at {
		return 0, false
	}
	open := []environment{{at, name}}
	for i := indexFrom(s.text, at+1, '\\'); i < len(s.text); i = indexFrom(s.text, i+1, '\\') {
		if name, ok := environmentName(s.text[i:], begin); ok {
			open = append(open, environment{i, name})
		} else if name, ok := environmentName(s.text[i:], finish); ok && name == open[len(open)-1].name {
			open = open[:len(open)-1]
			if len(open) == 0 {
				return i + len(finish) + len(name) + len("}"), true
			}
		}
	}
	s.unclosed = open
	return 0, false
}
