package code

import (
	"bytes"
	"strconv"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/fragment"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// A role is what an element inside a block of code is for.
type role uint8

const (
	codeRole   role = iota
	lineRole        // it is one line
	gutterRole      // it holds line numbers, if it holds nothing but numbers
	chromeRole      // a button, label or tooltip
)

func roleOf(node *fragment.Node) role {
	switch {
	case node.Tag.Is(lex.Mute | lex.Raw), node.Tag == lex.Del, node.Tag == lex.S, node.Tag == lex.Strike:
		return chromeRole
	case node.Tag == lex.Tr:
		return lineRole
	}
	role := codeRole
	if node.Tag == lex.Li {
		role = lineRole
	}
	for attrs := node.Data; len(attrs) > 0; {
		var name, value []byte
		name, value, attrs = lex.Attribute(attrs)
		switch string(name) {
		case "class":
			for class := range lex.Tokens(value) {
				role = max(role, classRole(class, node.Tag.Is(lex.Block)))
			}
		case "style":
			role = max(role, styleRole(value))
		case "hidden":
			role = chromeRole
		case "aria-hidden":
			role = max(role, gutterRole)
		case "data-line":
			role = max(role, lineRole)
		}
	}
	return role
}

func classRole(class []byte, isBlock bool) role {
	switch string(class) {
	case "line", "token-line", "cm-line", "ec-line", "CodeMirror-line", "view-line", "ace_line",
		"crayon-line", "ltx_listingline":
		return lineRole
	case "ln", "gl":
		return gutterRole
	case "select-none":
		if isBlock {
			return chromeRole
		}
		return gutterRole
	case "sr-only", "copy", "ttc", "viewcode-back", "katex-html", "hover-info", "hover-container":
		return chromeRole
	}
	switch {
	case len(class) < len("lnt"):
		return codeRole
	case bytes.HasSuffix(class, []byte("code-line")):
		return lineRole
	case IsGutterClass(class):
		return gutterRole
	case containsAny(class, "button", "btn", "toolbar", "tooltip-content", "popup", "clipboard"),
		isBlock && containsAny(class, "header", "copy", "title", "caption", "label"):
		return chromeRole
	}
	return codeRole
}

func styleRole(style []byte) role {
	if !containsAny(style, "none", "display") {
		return codeRole
	}
	role := codeRole
	for property, value := range lex.Declarations(style) {
		switch {
		case lex.Equal(property, "display") && lex.Equal(value, "block"):
			role = max(role, lineRole)
		case !lex.Equal(value, "none"):
		case lex.Equal(property, "display"):
			return chromeRole
		case bytes.HasSuffix(property, []byte("user-select")):
			role = gutterRole
		}
	}
	return role
}

// IsGutterClass reports whether a class is one that line numbers go by.
// Blocks that have line numbers go by some of the same.
func IsGutterClass(class []byte) bool {
	switch string(class) {
	case "gutter", "lnt", "line-no", "line_no", "blob-num", "pre-numbering", "ltx_tag_listingline":
		return true
	}
	if !mayNameGutter(class) {
		return false // as most are, and sooner than the searches below would tell
	}
	return containsAny(class, "lineno", "linenum", "line-num", "line_num", "lineNum", "LineNum", "ln-num", "-nums",
		"rouge-gutter", "cm-gutter", "CodeMirror-gutter")
}

// mayNameGutter looks for "num", "eno" or "gut", one of which each name of a gutter has.
func mayNameGutter(class []byte) bool {
	var last uint32 // the latest three bytes
	for _, c := range class {
		last = last<<8&0xffffff | uint32(c|0x20)
		switch last {
		case 'n'<<16 | 'u'<<8 | 'm', 'e'<<16 | 'n'<<8 | 'o', 'g'<<16 | 'u'<<8 | 't':
			return true
		}
	}
	return false
}

func containsAny(b []byte, parts ...string) bool {
	for _, part := range parts {
		if len(b) >= len(part) && bytes.Contains(b, []byte(part)) {
			return true
		}
	}
	return false
}

const digits = "0123456789"

// OnlyNumbers reports whether text, with its character references intact,
// holds nothing but what a gutter does.
func OnlyNumbers(text []byte) bool {
	for {
		text = bytes.TrimLeft(text, digits+" \t\r\n.:|\u00a0")
		rest, found := bytes.CutPrefix(text, []byte("&nbsp;"))
		if !found {
			rest, found = bytes.CutPrefix(text, []byte("&#160;"))
		}
		if !found {
			return len(text) == 0
		}
		text = rest
	}
}

// CountsLines reports whether text is numbers that rise by one, and nothing else.
func CountsLines(text []byte) bool {
	next := -1
	for field := range bytes.FieldsSeq(text) {
		n, ok := lineNumber(field)
		if !ok || next >= 0 && n != next {
			return false
		}
		next = n + 1
	}
	return next >= 0
}

func lineNumber(text []byte) (n int, ok bool) {
	const mostDigits = 6
	text = bytes.TrimRight(bytes.TrimSpace(text), ".:")
	if len(text) == 0 || len(text) > mostDigits || len(bytes.TrimLeft(text, digits)) > 0 {
		return 0, false
	}
	n, err := strconv.Atoi(string(text))
	return n, err == nil
}

func (r *Reader) countWords() {
	r.words = append(r.words[:0], 0)
	count := int32(0)
	for i := range r.tree {
		if node := &r.tree[i]; node.IsText() && (startsWithLetter(node.Data) || !OnlyNumbers(node.Data)) {
			count++
		}
		r.words = append(r.words, count)
	}
}

func startsWithLetter(text []byte) bool { return len(text) > 0 && ascii.IsLetter(text[0]) }

func (r *Reader) onlyNumbers(at int) bool { return r.words[at] == r.words[at+len(r.tree.At(at))] }

// A leadingNumber is an element that starts a line and holds just a number.
// It may be a line number that no class gives away, or it may be code.
type leadingNumber struct {
	value int
	end   int  // of it in the text
	block bool // a block element follows it
}

// takeLeadingNumber notes tree[at] if it is a leadingNumber, and reports
// whether to leave it out.
func (r *Reader) takeLeadingNumber(at int) bool {
	element := r.tree.At(at)
	if len(element) != 2 || !element[1].IsText() || !r.onlyNumbers(at) || !r.atLineStart() && !r.lineDone {
		return false
	}
	r.scratch = appendCode(r.scratch[:0], element[1].AppendText(nil))
	value, ok := lineNumber(r.scratch)
	if ok && !r.skipNumbers {
		number := leadingNumber{value: value, end: len(r.text) + len(r.scratch)}
		if r.lineDone {
			number.end += len("\n")
		}
		next := r.tree[at+len(element):]
		number.block = len(next) > 0 && next[0].Tag.Is(lex.Block)
		r.numbers = append(r.numbers, number)
	}
	return ok && r.skipNumbers
}

// numbersCountLines reports whether the leading numbers are a gutter. They
// rise by one, lead all the lines, and are set apart from the code by style
// alone: in code, a number does not run into a word.
func (r *Reader) numbersCountLines() bool {
	if len(r.numbers) < 2 {
		return false
	}
	lines := bytes.Count(trimBlankLines(r.text), []byte("\n")) + 1
	setApart := false
	for i, number := range r.numbers {
		if number.value != r.numbers[0].value+i {
			return false
		}
		if number.block {
			lines--
		}
		setApart = setApart || number.block || startsWithLetter(r.text[min(number.end, len(r.text)):])
	}
	return setApart && len(r.numbers) >= lines
}
