package formula

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// FromImage returns the TeX that an image carries in its text or its address.
// isMarked says that an element around it is marked as a formula.
func FromImage(attrs []byte, isMarked bool) Formula {
	var alt, title, src, class []byte
	for rest := attrs; len(rest) > 0; {
		var name, value []byte
		name, value, rest = lex.Attribute(rest)
		switch {
		case lex.Equal(name, "alt"):
			alt = value
		case lex.Equal(name, "title"):
			title = value
		case lex.Equal(name, "src"):
			src = value
		case lex.Equal(name, "class"):
			class = value
		case IsSourceAttribute(name):
			return FromAttributes(attrs)
		}
	}
	isMarked = isMarked || isImageClass(class)
	if tex := addressTeX(src); tex != "" {
		return New(tex, IsDisplay(attrs))
	}
	for _, text := range [][]byte{alt, title} {
		if !isMarked && !bytes.ContainsAny(text, `\$`) {
			continue
		}
		if tex := strings.TrimSpace(string(lex.AppendUnescaped(nil, text))); isImageTeX(tex, isMarked) {
			return New(tex, IsDisplay(attrs))
		}
	}
	return Formula{}
}

func isImageClass(classes []byte) bool {
	for class := range lex.Tokens(classes) {
		if IsSourceClass(class) || bytes.HasPrefix(class, []byte("ql-img-")) || bytes.HasPrefix(class, []byte("mwe-math-")) ||
			bytes.HasPrefix(class, []byte("latex")) || string(class) == "texrender" {
			return true
		}
	}
	return false
}

// isImageTeX tells TeX from a description, a price or a file's path.
func isImageTeX(text string, isMarked bool) bool {
	if text == "" || strings.Count(text, "{")-strings.Count(text, `\{`) != strings.Count(text, "}")-strings.Count(text, `\}`) {
		return false
	}
	if strings.Contains(text, "...\n") && strings.Contains(text, "\n...") {
		return false // LaTeX2HTML shortens long formulas
	}
	if _, _, ok := Undelimited(text); ok {
		return strings.Trim(text, "$") != ""
	}
	if isMarked {
		return HasTeXSigns(text) || strings.ContainsAny(text, "=_+<>(") || !isDescription(text)
	}
	return hasCommand(text) && !strings.Contains(text, `:\`) && (strings.Contains(text, "{") || hasSymbolCommand(text))
}

// isDescription spots the text of an image that only says what the image is.
func isDescription(text string) bool {
	const longWord = 4
	switch strings.ToLower(text) {
	case "formula", "equation", "math", "latex", "image":
		return true
	}
	words := strings.Fields(text)
	return len(words) > 1 && slices.ContainsFunc(words, func(word string) bool {
		return len(word) >= longWord && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
	})
}

// addressTeX returns the TeX in the address of an image that a service draws.
func addressTeX(src []byte) string {
	if !mayHoldTeX(src) {
		return ""
	}
	path, query, _ := strings.Cut(string(lex.AppendUnescaped(nil, src)), "?")
	for parameter := range strings.SplitSeq(query, "&") {
		switch name, value, _ := strings.Cut(parameter, "="); name {
		case "latex", "tex", "math", "formula", "chl":
			if tex, err := url.QueryUnescape(value); err == nil && (name != "chl" || strings.Contains(query, "cht=tx")) {
				return tex
			}
		}
	}
	if strings.Contains(path, "latex.codecogs.") || strings.HasSuffix(path, "tex.cgi") {
		tex, err := url.PathUnescape(query)
		if err != nil {
			tex = query
		}
		return strings.NewReplacer("&space;", " ", "&plus;", "+", "&hash;", "#", `\inline`, "").Replace(tex)
	}
	tex, err := url.PathUnescape(path[strings.LastIndexByte(path, '/')+1:])
	if err == nil && isImageTeX(tex, false) && strings.Contains(tex, "{") {
		return tex
	}
	return ""
}

func mayHoldTeX(src []byte) bool {
	if bytes.HasPrefix(src, []byte("data:")) {
		return false
	}
	if bytes.IndexByte(src, '?') < 0 {
		return bytes.Contains(src, []byte("%5C"))
	}
	for _, part := range []string{"tex", "math=", "formula=", "chl="} {
		if bytes.Contains(src, []byte(part)) {
			return true
		}
	}
	return false
}
