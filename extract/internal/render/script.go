package render

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// scripted is the styles that writeScripts handles.
const scripted = outline.Scripts | outline.Anchor | outline.Note

// writeScripts adds text to dst, with marks for what is raised or lowered at a
// depth of nesting. A browser shows that by position, which plain text lacks.
func (r *Renderer) writeScripts(dst *styled, text styled, depth int) {
	for i := 0; i < len(text.text); {
		script := text.styles[i].Script(depth)
		end := i + 1
		for end < len(text.text) && text.styles[end].Script(depth) == script {
			end++
		}
		start, stop := text.ink(i, end)
		switch {
		case script == outline.Baseline && depth == 0:
			writeBareNotes(dst, text, i, end)
		case script == outline.Baseline || start == stop:
			dst.add(text.slice(i, end))
		default:
			dst.add(text.slice(i, start))
			r.writeScript(dst, text.slice(start, stop), text.from(stop), depth)
			dst.add(text.slice(stop, end))
		}
		i = end
	}
}

// writeScript adds one exponent, index or footnote's number to dst, which ends
// in its base. rest is the text after it.
func (r *Renderer) writeScript(dst *styled, script, rest styled, depth int) {
	text := script.text
	isRaised := script.styles[0].Script(depth) == outline.Superscript
	base := lastRune(dst.text)
	next := rest.after(0)
	enclose := func(opener, closer string) {
		dst.addString(opener, script.styles[0]&^outline.TeX)
		r.writeScripts(dst, script, depth+1)
		dst.addString(closer, script.styles[len(text)-1]&^outline.TeX)
	}
	switch {
	case isSmallPrint(text, dst.text):
		dst.addString(spaceUnless(base == ' '), 0)
		enclose("", "")
		dst.addString(spaceUnless(!isWordRune(next)), 0)
	case isSign(text), text[0] == '[' && text[len(text)-1] == ']', isRaised && r.isOrdinal(dst.text, text):
		enclose("", "")
	case isRaised && isNumerator(base, text, rest):
		dst.addString(spaceUnless(!unicode.IsDigit(base)), 0)
		enclose("", "")
	case !isRaised && (base == '/' || base == '⁄') && isNumber(text):
		enclose("", "")
	case isRaised && isCents(dst.text, text, rest):
		if unicode.IsDigit(base) && ascii.IsDigit(text[0]) {
			dst.addString(".", script.styles[0])
		}
		enclose("", "")
	case isRaised && isFootnote(script, dst.text, next):
		enclose("[", "]")
	default:
		mark := "_"
		if isRaised {
			mark = "^"
		}
		if needsBraces(text, base, rest) || script.styles[len(text)-1].Script(depth+1) != outline.Baseline {
			enclose(mark+"{", "}")
		} else {
			enclose(mark, "")
		}
	}
}

// isSmallPrint spots words that are raised or lowered only to make them small.
func isSmallPrint(text, before []byte) bool {
	const (
		longest     = 40
		longestWord = 16
	)
	spaces := bytes.Count(text, []byte(" "))
	first, _ := utf8.DecodeRune(text)
	switch {
	case len(text) > longest && spaces > 3, len(text) > longestWord && first >= firstUnspaced && unicode.IsLetter(first):
		return true
	case len(before) == 0:
		return spaces > 0 || len(text) > len("ab") && !unicode.IsDigit(first)
	}
	return lastRune(before) == ' ' && spaces > 1
}

func spaceUnless(condition bool) string {
	if condition {
		return ""
	}
	return " "
}

// isSign spots the signs that are raised by their nature, and raised punctuation.
func isSign(text []byte) bool {
	switch string(text) {
	case "TM", "tm", "SM", "(R)", "(TM)":
		return true
	}
	return len(bytes.Trim(text, "^®™©℠°ºª*†‡§¶′″'’$€£¥,.;: ")) == 0
}

func isNumber(text []byte) bool { return len(text) > 0 && len(bytes.TrimLeft(text, "0123456789")) == 0 }

// isOrdinal spots the ending of "1st" or "Mme".
func (r *Renderer) isOrdinal(before, ending []byte) bool {
	const longest = len("ières")
	base := lastRune(before)
	if len(ending) > longest || !isWordRune(base) && base != '.' && base != '-' {
		return false
	}
	switch strings.ToLower(string(ending)) {
	case "th", "-th":
		return true
	case "st", "nd", "rd", "er", "re", "ère", "ème", "eme", "ième", "ers", "res", "èmes", "nde", "ste", "de", "os", "as":
		return !unicode.IsLower(base)
	case "me", "mes", "lle", "lles", "gr":
		return base == 'M'
	case "e", "es", "o", "a", "è", "r", "й", "я", "го":
		// These are exponents too, so they count only in a language that has such endings.
		language := r.page.Language
		return len(language) >= 2 && !bytes.EqualFold(language[:2], []byte("en")) &&
			(unicode.IsDigit(base) || strings.ContainsRune("IVXNnD.", base))
	}
	return false
}

// isNumerator spots the top of a fraction: its bottom is lowered, or it has no base.
func isNumerator(base rune, text []byte, rest styled) bool {
	slash := rest.after(0)
	bottom := utf8.RuneLen(slash)
	return isNumber(text) && (slash == '/' || slash == '⁄') && ascii.IsDigit(rest.at(bottom)) &&
		(rest.styles[bottom]&outline.Scripts != 0 || base == ' ')
}

// isCents spots the raised end of a price.
func isCents(before, text []byte, rest styled) bool {
	const longestPrice = 16
	cents := bytes.TrimLeft(text, ".,")
	if len(cents) != 2 || !isNumber(cents) {
		return false
	}
	before = before[max(0, len(before)-longestPrice):]
	currency := bytes.TrimRight(before, "0123456789,.")
	whole := before[len(currency):]
	if string(whole) == "10" && len(cents) == len(text) && string(cents) > "00" && string(cents) < "25" {
		return false // a power of ten
	}
	if len(whole) > 3 && whole[len(whole)-3] == '.' {
		return false // it has its cents
	}
	next, _ := utf8.DecodeRune(bytes.TrimPrefix(rest.text, []byte(" ")))
	return len(whole) > 0 && (unicode.Is(unicode.Sc, lastRune(currency)) || unicode.Is(unicode.Sc, next) && next != '$')
}

// isFootnote spots the number of a footnote: it is a link, or it has no base.
func isFootnote(script styled, before []byte, next rune) bool {
	base := lastRune(before)
	if script.has(outline.Note|outline.Anchor) || script.has(outline.Link) && !unicode.IsDigit(base) {
		return true
	}
	if !ascii.IsDigit(script.text[0]) || len(bytes.Trim(script.text, "0123456789,-– ")) > 0 {
		return false
	}
	return strings.ContainsRune(`.,;:!?"”»。，、`, base) || base == ' ' && !isWordRune(next)
}

// needsBraces reports whether a script could be misread without them.
func needsBraces(text []byte, base rune, rest styled) bool {
	next := rest.after(0)
	switch {
	case base == ' ':
		return true
	case isNumber(text):
		return unicode.IsDigit(next) && rest.styles[0]&outline.Scripts == 0 || (next == '.' || next == ',') && ascii.IsDigit(rest.at(1))
	}
	return utf8.RuneCount(text) > 1 || next < utf8.RuneSelf && isWordRune(next) && rest.styles[0]&outline.Scripts == 0
}

// writeBareNotes adds text[from:to] to dst, with brackets around the numbers of
// footnotes that only a style sheet raises.
func writeBareNotes(dst *styled, text styled, from, to int) {
	const marks = outline.Anchor | outline.Note
	for i := from; i < to; {
		end := text.slice(0, to).runEnd(i, marks)
		part := text.slice(i, end)
		if part.styles[0]&marks != 0 && isNumber(part.text) && isBareNote(part.styles[0], dst.text, text.after(end)) {
			dst.addString("[", part.styles[0])
			dst.add(part)
			dst.addString("]", part.styles[0])
		} else {
			dst.add(part)
		}
		i = end
	}
}

func isBareNote(style outline.Style, before []byte, next rune) bool {
	base := lastRune(before)
	switch {
	case style&outline.Monospace != 0, base == '[', base == '(':
		return false
	case style&outline.Note != 0:
		return true
	case isWordRune(next):
		return false
	case isWordRune(base):
		return true
	}
	return strings.ContainsRune(`.,;!?"”)`, base) && !unicode.IsDigit(lastRune(before[:len(before)-utf8.RuneLen(base)]))
}
