package outline

import (
	"bytes"
	"strconv"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// CSS is read only as far as it changes what the text says: where it hides,
// strikes out, raises or lowers text, or sets it as code.

// describeStyle reads a list of declarations.
func describeStyle(declarations []byte) description {
	var (
		d                         description
		keepsSpace, isTypewritten bool
		isSmall, isRelative       bool
		aligned, moved            Style
	)
	for property, value := range lex.Declarations(declarations) {
		switch {
		case lex.Equal(property, "display") && lex.Equal(value, "none"):
			d.hints |= Undisplayed
		case lex.Equal(property, "display") && lex.Equal(value, "block"):
			d.role |= asideRole
		case lex.Equal(property, "visibility") && lex.Equal(value, "hidden"):
			d.role |= invisibleRole
		case lex.Equal(property, "vertical-align") && lex.Equal(value, "super"):
			d.style |= raised
		case lex.Equal(property, "vertical-align") && lex.Equal(value, "sub"):
			d.style |= lowered
		case lex.Equal(property, "vertical-align") && (lex.Equal(value, "top") || lex.Equal(value, "text-top")):
			aligned = raised
		case lex.Equal(property, "vertical-align") && bytes.HasSuffix(value, []byte("em")):
			d.style |= shift(value, raised, 0) // icons are lowered in this way
			aligned = shift(value, raised, lowered)
		case lex.Equal(property, "vertical-align"):
			aligned = shift(value, raised, lowered)
		case lex.Equal(property, "position"):
			isRelative = lex.Equal(value, "relative")
		case lex.Equal(property, "top"):
			moved = shift(value, lowered, raised)
		case lex.Equal(property, "bottom"):
			moved = shift(value, raised, lowered)
		case lex.Equal(property, "font-size"):
			isSmall = isSmallerSize(value)
		case lex.Equal(property, "text-decoration"), lex.Equal(property, "text-decoration-line"):
			d.style |= decoration(value)
		case lex.Equal(property, "list-style"), lex.Equal(property, "list-style-type"):
			if lex.Equal(value, "none") {
				d.role |= unmarkedRole
			}
		case lex.Equal(property, "white-space"):
			keepsSpace = bytes.HasPrefix(value, []byte("pre"))
			if lex.Equal(value, "pre") {
				d.role |= monospaceRole
			}
		case lex.Equal(property, "font-family") && isMonospace(value):
			d.role |= monospaceRole
			isTypewritten = true
		}
	}
	if keepsSpace && isTypewritten {
		d.role |= codeRole
	}
	// Labels and icons are moved too, but only a script is made smaller as well.
	if isSmall && d.style&Scripts == 0 {
		d.style |= aligned
		if isRelative {
			d.style |= moved
		}
	}
	return d
}

// splitLength splits a value such as "-0.5em". One that is no length is 0.
func splitLength(value []byte) (number float64, unit []byte) {
	unit = bytes.TrimLeft(value, "+-.0123456789")
	if len(unit) == len(value) {
		return 0, unit
	}
	number, _ = strconv.ParseFloat(string(value[:len(value)-len(unit)]), 64)
	return number, unit
}

// shift returns the script that text is in once it is moved by a length.
func shift(length []byte, positive, negative Style) Style {
	least := 0.25 // in ems
	number, unit := splitLength(length)
	switch string(unit) {
	case "px", "pt":
		least = 3
	case "%":
		least = 25
	}
	switch {
	case number >= least:
		return positive
	case number <= -least:
		return negative
	}
	return 0
}

// isSmallerSize reports whether a font size is well below that of the text around.
func isSmallerSize(size []byte) bool {
	number, unit := splitLength(size)
	switch string(unit) {
	case "smaller", "x-small", "xx-small":
		return true
	case "%":
		return number <= 85
	case "em", "rem":
		return number <= 0.85
	case "pt":
		return number <= 8
	case "px":
		return number <= 10
	}
	return false
}

func decoration(value []byte) Style {
	switch {
	case lex.HasToken(value, "line-through"):
		return struck
	case lex.HasToken(value, "overline") && !lex.HasToken(value, "underline"):
		return overlined
	}
	return 0
}

func isMonospace(family []byte) bool {
	return bytes.Contains(family, []byte("monospace")) || bytes.Contains(family, []byte("ourier")) || bytes.Contains(family, []byte("onsolas"))
}

// A sheet holds the classes that a page's own <style> elements strike out,
// raise or lower. Word processors and books export their text in that way.
type sheet struct {
	rules [16]classRule
	count int
	bytes int // read so far
}

type classRule struct {
	class []byte
	style Style
}

// read adds the rules of a style sheet. Large ones are frameworks, whose few
// such classes are known by name.
func (s *sheet) read(css []byte) {
	const mostBytes = 48 << 10
	if s.bytes+len(css) > mostBytes {
		return
	}
	s.bytes += len(css)
	s.readRulesWith(css, "vertical-align")
	s.readRulesWith(css, "ugh") // of "line-through", from its rarest letter on
}

func (s *sheet) readRulesWith(css []byte, word string) {
	for {
		at := bytes.Index(css, []byte(word))
		if at < 0 {
			return
		}
		length := bytes.IndexByte(css[at:], '}')
		if length < 0 {
			return
		}
		start := bytes.LastIndexByte(css[:at], '}') + 1
		selectors, declarations, _ := bytes.Cut(css[start:at+length], []byte("{"))
		s.addRule(selectors, declarations)
		css = css[at+length:]
	}
}

// addRule notes the selectors that name just a class.
func (s *sheet) addRule(selectors, declarations []byte) {
	for selector := range bytes.SplitSeq(selectors, []byte(",")) {
		selector = bytes.TrimPrefix(bytes.TrimSpace(selector), []byte("span"))
		class, isClass := bytes.CutPrefix(selector, []byte("."))
		if !isClass || bytes.ContainsAny(class, " .:[>+~") {
			continue
		}
		style := describeStyle(declarations).style & (Scripts | struck)
		if style == 0 || s.count == len(s.rules) {
			return
		}
		s.rules[s.count] = classRule{class, style}
		s.count++
	}
}

// styleOf returns the style that the sheet gives to a class attribute.
func (s *sheet) styleOf(classes []byte) Style {
	if s.count == 0 {
		return 0
	}
	var style Style
	for class := range lex.Tokens(classes) {
		for _, rule := range s.rules[:s.count] {
			if bytes.Equal(class, rule.class) {
				style |= rule.style
			}
		}
	}
	return style
}
