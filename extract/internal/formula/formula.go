// Package formula recovers TeX from the ways in which pages show formulas.
//
// Where the page carries its author's TeX, in an attribute, an annotation, a
// script or an image's address, that TeX is the result. Otherwise the markup is
// converted: MathML, or what MathJax and KaTeX draw, is read into one kind of
// expression tree, which is then written as TeX.
package formula

import (
	"strings"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
)

// A Formula is TeX on one line, without delimiters. It is empty if there is none.
type Formula struct {
	TeX     string
	Display bool // it is set apart from the text around it
}

// New makes a formula of TeX as an author wrote it, with or without delimiters.
func New(tex string, display bool) Formula {
	tex = strings.TrimSpace(tex)
	if inner, displayed, ok := Undelimited(tex); ok {
		tex = inner
		display = display || displayed
	}
	return Formula{TeX: oneLine(tex), Display: display}
}

var delimiters = []struct {
	opener, closer string
	display        bool
}{
	{"$$", "$$", true}, {`\[`, `\]`, true}, {`\(`, `\)`, false}, {"$", "$", false},
}

// Undelimited removes the delimiters from source, if it is one formula that has
// them. An environment is its own delimiter, and stays whole.
func Undelimited(source string) (tex string, display, ok bool) {
	for _, d := range delimiters {
		rest, opened := strings.CutPrefix(source, d.opener)
		tex, closed := strings.CutSuffix(rest, d.closer)
		if opened && closed {
			return tex, d.display, !holdsOutsideBraces(tex, d.closer)
		}
	}
	return source, true, strings.HasPrefix(source, `\begin{`) && strings.HasSuffix(source, "}") && isDisplayEnvironment(source)
}

func isDisplayEnvironment(source string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(source, `\begin{`), "}")
	switch strings.TrimSuffix(name, "*") {
	case "equation", "align", "alignat", "flalign", "eqnarray", "gather", "multline", "displaymath":
		return true
	}
	return false
}

func holdsOutsideBraces(tex, mark string) bool {
	depth := 0
	for i := 0; i < len(tex); i++ {
		if depth == 0 && strings.HasPrefix(tex[i:], mark) {
			return true
		}
		switch tex[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	return false
}

// oneLine collapses the white space of tex. Comments have to go, since each
// ends with its line.
func oneLine(tex string) string {
	var joined strings.Builder
	for line := range strings.Lines(tex) {
		if at := commentStart(line); at >= 0 && strings.HasSuffix(line, "\n") {
			line = line[:at]
		}
		joined.WriteString(line)
	}
	isSpace := func(r rune) bool { return r <= ' ' || r == '\u00a0' || r == '\u0085' || r == '\u2028' || r == '\u2029' }
	tex = strings.Join(strings.FieldsFunc(joined.String(), isSpace), " ")
	// A last "\ " has lost its space, and would now escape the closing dollar.
	for (len(tex)-len(strings.TrimRight(tex, `\`)))%2 == 1 {
		tex = strings.TrimRight(tex[:len(tex)-1], " ")
	}
	return tex
}

func commentStart(line string) int {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '%':
			return i
		}
	}
	return -1
}

// HasTeXSigns reports whether text has a command, an exponent or an index.
func HasTeXSigns(text string) bool {
	return hasCommand(text) || strings.Contains(text, "^") || strings.Contains(text, "_{")
}

// HasDelimiter reports whether text has a mark that opens a formula.
func HasDelimiter(text string) bool {
	return strings.Contains(text, "$") || strings.Contains(text, `\(`) || strings.HasPrefix(text, `\[`) || strings.Contains(text, ` \[`)
}

func hasCommand(text string) bool {
	for i := range len(text) - 2 {
		if text[i] == '\\' && ascii.IsLetter(text[i+1]) && ascii.IsLetter(text[i+2]) {
			return true
		}
	}
	return false
}
