package render

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/ascii"
	"github.com/refinedweb-go/refinedweb/extract/internal/outline"
)

// deleteURLs removes the URLs from line, in place, but not those in formulas or
// in a command. What only pointed to a URL goes with it. If only punctuation is
// left of the line, that goes too.
func deleteURLs(line styled) styled {
	if !mayHoldURL(line.text) {
		return line
	}
	rest := line.slice(0, 0)
	proseEnd, codeEnd := 0, 0
	isCommand := false
	for i := 0; i < len(line.text); {
		if i >= proseEnd {
			proseEnd = line.runEnd(i, outline.TeX)
		}
		if i >= codeEnd {
			codeEnd = line.runEnd(i, outline.Monospace)
			isCommand = line.styles[i]&outline.Monospace != 0 && bytes.ContainsAny(bytes.TrimSpace(line.text[i:codeEnd]), ` "'`)
		}
		n := 0
		if line.styles[i]&outline.TeX == 0 && !isCommand && (i == 0 || !continuesWord(line.text[i-1])) {
			n = urlLength(line.text[i:proseEnd])
		}
		if n == 0 {
			rest.add(line.slice(i, i+1))
			i++
			continue
		}
		kept, skipped := pointerAround(rest, line.from(i+n))
		rest = rest.slice(0, kept)
		i += n + skipped
		if line.at(i) == ' ' && (len(rest.text) == 0 || rest.at(len(rest.text)-1) == ' ') {
			i++
		}
	}
	if len(bytes.Trim(rest.text, ".,;:()[]<>→ ")) == 0 && len(rest.text) < len(line.text) {
		return rest.slice(0, 0)
	}
	return rest
}

// mayHoldURL looks for "://" and "ww.", by their rarest bytes.
func mayHoldURL(text []byte) bool {
	if bytes.IndexByte(text, '/') >= 0 && bytes.Contains(text, []byte("://")) {
		return true
	}
	for {
		dot := bytes.IndexByte(text, '.')
		if dot < 0 {
			return false
		}
		if dot >= 2 && text[dot-1]|0x20 == 'w' && text[dot-2]|0x20 == 'w' {
			return true
		}
		text = text[dot+1:]
	}
}

func continuesWord(c byte) bool { return ascii.IsAlphanumeric(c) || c == '@' }

// urlLength returns the length of the URL that text starts with, or 0. As in
// prose, the URL takes neither the punctuation after it nor a bracket that it
// did not open.
func urlLength(text []byte) int {
	start := prefixLength(text)
	if start == 0 {
		return 0
	}
	var (
		end, brackets int
		inPath        bool
		previous      rune
	)
	for i := start; i < len(text); {
		r, width := utf8.DecodeRune(text[i:])
		switch {
		case r == '(' && inPath, r == '{' && inPath, r == '[' && (inPath || i == start):
			brackets++
		case r == ')' || r == ']' || r == '}':
			brackets--
			if brackets < 0 {
				return end
			}
		case r == '/' || r == '?' || r == '#':
			inPath = true
		case r < utf8.RuneSelf:
			if r <= ' ' || strings.ContainsRune("<>\"`|", r) || !inPath && strings.ContainsRune("([{,;!'", r) {
				return end
			}
		case !unicode.IsLetter(r) && !unicode.IsMark(r),
			// Scripts without spaces run straight on from a URL.
			r >= firstUnspaced && previous < utf8.RuneSelf && previous != '/' && previous != '=' && i > start:
			return end
		}
		i += width
		previous = r
		if !strings.ContainsRune(".,:;!?'*([{", r) {
			end = i
		}
	}
	return end
}

// firstUnspaced is where Thai starts, and after it the scripts of East Asia.
const firstUnspaced = 0x0e00

func prefixLength(text []byte) int {
	if c := text[0] | 0x20; c != 'h' && c != 'f' && c != 'w' {
		return 0
	}
	for _, prefix := range []string{"https://", "http://", "ftp://", "ftps://", "www."} {
		if len(text) > len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix)) {
			return len(prefix)
		}
	}
	return 0
}
