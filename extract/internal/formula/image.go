package formula

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// An Image is the attributes of an <img> that may carry a formula.
type Image struct {
	Alt []byte

	attrs, title, src, class []byte
	hasSource                bool // an attribute holds its TeX
}

// ReadImage reads the attributes of an <img>.
func ReadImage(attrs []byte) Image {
	image := Image{attrs: attrs}
	for len(attrs) > 0 {
		var name, value []byte
		name, value, attrs = lex.Attribute(attrs)
		switch {
		case lex.Equal(name, "alt"):
			image.Alt = value
		case lex.Equal(name, "title"):
			image.title = value
		case lex.Equal(name, "src"):
			image.src = value
		case lex.Equal(name, "class"):
			image.class = value
		case IsSourceAttribute(name):
			image.hasSource = true
		}
	}
	return image
}

// Formula returns the TeX that the image carries in its text or its address.
// isMarked says that an element around it is marked as a formula.
func (image *Image) Formula(isMarked bool) Formula {
	if image.hasSource {
		return FromAttributes(image.attrs)
	}
	if tex := addressTeX(image.src); tex != "" {
		return New(tex, IsDisplay(image.attrs))
	}
	for _, text := range [][]byte{image.Alt, image.title} {
		if len(text) == 0 {
			continue
		}
		isMarked = isMarked || isImageClass(image.class)
		if !isMarked && !bytes.ContainsAny(text, `\$^`) {
			continue
		}
		if tex := strings.TrimSpace(string(lex.AppendUnescaped(nil, text))); isImageTeX(tex, isMarked) {
			return New(withoutWikiStyle(tex), IsDisplay(image.attrs))
		}
	}
	return Formula{}
}

func isImageClass(classes []byte) bool {
	for class := range lex.Tokens(classes) {
		if IsSourceClass(class) || bytes.HasPrefix(class, []byte("ql-img-")) || bytes.HasPrefix(class, []byte("mwe-math-")) ||
			bytes.HasPrefix(class, []byte("latex")) || string(class) == "texrender" ||
			string(class) == "inlineformula" || string(class) == "displayformula" || string(class) == "numberedequation" {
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
	if !hasCommand(text) {
		return hasExponent(text) && !isDescription(text)
	}
	return !strings.Contains(text, `:\`) && (strings.Contains(text, "{") || hasSymbolCommand(text))
}

// hasExponent tells "x^2" from a smiling face.
func hasExponent(text string) bool {
	base, exponent, _ := strings.Cut(text, "^")
	if base == "" || exponent == "" {
		return false
	}
	last, first := base[len(base)-1], exponent[0]
	return (ascii.IsAlphanumeric(last) || last == ')') && (ascii.IsAlphanumeric(first) || first == '{' || first == '(')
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
