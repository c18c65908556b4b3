package code

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// IsBlockClass reports whether a class is one that blocks of code go by when
// they are not in a <pre>.
func IsBlockClass(class []byte) bool {
	switch string(class) {
	case "code", "Code", "codeblock", "code-block", "code_block", "codebox", "codemain", "codecontent", "sourcecode", "sourceCode",
		"source-code", "programlisting", "verbatim", "lstlisting", "ltx_listing", "fragment", "syntaxhighlighter",
		"dp-highlighter", "codecolorer", "geshifilter", "bbcode_code", "bbc_code", "blockcode", "w3-code",
		"cm-content", "CodeMirror-code", "view-lines", "ace_text-layer", "prism-code", "hljs":
		return true
	}
	return false
}

// Language returns the name of the language that an element's attributes
// give to the code in it, or nil.
func Language(attrs []byte) []byte {
	var language []byte
	for len(attrs) > 0 && language == nil {
		var name, value []byte
		name, value, attrs = lex.Attribute(attrs)
		switch string(name) {
		case "data-lang", "data-language", "language", "data-code-language", "data-enlighter-language", "data-tagsearch-lang":
			language = validLanguage(value)
		case "class":
			language = classLanguage(value)
		}
	}
	return language
}

func classLanguage(classes []byte) []byte {
	var previous []byte
	for class := range lex.Tokens(classes) {
		for _, prefix := range []string{"language-", "lang-", "lang:", "brush:", "highlight-source-", "highlight-", "mw-highlight-lang-", "src-"} {
			if name, ok := bytes.CutPrefix(class, []byte(prefix)); ok && validLanguage(name) != nil {
				return validLanguage(name)
			}
		}
		switch string(previous) {
		case "brush:", "sourceCode", "highlight", "hljs":
			if !bytes.ContainsAny(class, "-_") {
				return validLanguage(class)
			}
		}
		previous = class
	}
	return nil
}

func validLanguage(name []byte) []byte {
	const longest = 24
	name = bytes.TrimSuffix(name, []byte(";"))
	switch string(name) {
	case "default", "none", "auto", "undefined", "plain", "plaintext", "nohighlight", "notranslate", "wrap", "wrapper",
		"container", "block", "code", "tab", "table", "numberSource":
		return nil
	}
	if !startsWithLetter(name) || len(name) > longest {
		return nil
	}
	for _, c := range name {
		if !ascii.IsAlphanumeric(c) && bytes.IndexByte([]byte("+#-_."), c) < 0 {
			return nil
		}
	}
	return name
}

// IsProgram reports whether text that only its font suggests is code: it has
// several lines, and half of them are indented, assign, or end as statements do.
func IsProgram(text []byte) bool {
	var lines, statements, signs int
	for line := range bytes.Lines(text) {
		trimmed := bytes.TrimSpace(line)
		if len(trimmed) == 0 {
			continue
		}
		lines++
		hasSign := bytes.ContainsAny(trimmed, "{}=") || bytes.HasSuffix(trimmed, []byte(");")) || bytes.HasSuffix(trimmed, []byte("):"))
		if hasSign {
			signs++
		}
		if hasSign || line[0] <= ' ' || trimmed[len(trimmed)-1] == ';' {
			statements++
		}
	}
	return lines > 1 && signs > 0 && 2*statements >= lines && !IsProse(text)
}

// IsProse reports whether preformatted text is sentences, as a letter in a
// mail archive or a story in a text file is. They are long, their lines are
// full of words, and they have few of the signs that programs are made of.
func IsProse(text []byte) bool {
	const (
		fewestWords       = 50
		wordsPerLine      = 6
		wordsPerSign      = 16
		wordsPerStop      = 30
		linesPerComment   = 3
		bytesPerWideWord  = 12 // of scripts that put no spaces between words
		sentenceStopBytes = ".?!"
	)
	var words, lines, signs, stops, comments int
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		if bytes.HasPrefix(line, []byte("$ ")) {
			return false // a prompt
		}
		lines++
		if line[0] == '#' || line[0] == '*' || line[0] == '/' || line[0] == '%' || line[0] == ';' || line[0] == '-' {
			comments++
		}
		for word := range bytes.FieldsSeq(bytes.TrimLeft(line, "> ")) {
			switch {
			case bytes.ContainsAny(word, "{}=<>_$\\|`[]"):
				signs++
			case word[0] >= 0xe0:
				words += 1 + len(word)/bytesPerWideWord
				stops += bytes.Count(word, []byte("。"))
			case startsWithLetter(word) || word[0] >= 0x80:
				words++
			}
			if bytes.ContainsAny(word[len(word)-1:], sentenceStopBytes) {
				stops++
			}
		}
		if bytes.Contains(line, []byte("   ")) {
			signs++ // columns
		}
	}
	return words >= fewestWords && words >= wordsPerLine*lines && words >= wordsPerSign*signs &&
		words <= wordsPerStop*stops && lines > linesPerComment*comments
}
