package extract

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// format applies the paper's formatting to lines that each end in a newline:
// URLs are deleted, and runs of newlines are capped at two.
func format(text []byte) string {
	var out strings.Builder
	out.Grow(len(text))
	blank := false
	for line := range bytes.Lines(text) {
		rest, hadURL := deleteURLs(line)
		if rest = bytes.TrimRight(rest, " \t\n"); len(rest) == 0 {
			blank = blank || !hadURL
			continue
		}
		if out.Len() > 0 {
			out.WriteByte('\n')
			if blank {
				out.WriteByte('\n')
			}
		}
		out.Write(rest)
		blank = false
	}
	return out.String()
}

// deleteURLs removes the URLs from line, in place. Where one stood between
// spaces, one space stays.
func deleteURLs(line []byte) (rest []byte, found bool) {
	if !bytes.Contains(line, []byte("://")) && !bytes.Contains(line, []byte("ww.")) && !bytes.Contains(line, []byte("WW.")) {
		return line, false
	}
	rest = line[:0]
	for i := 0; i < len(line); {
		n := 0
		if i == 0 || !continuesWord(line[i-1]) {
			n = urlLength(line[i:])
		}
		if n == 0 {
			rest = append(rest, line[i])
			i++
			continue
		}
		i, found = i+n, true
		if i < len(line) && line[i] == ' ' && (len(rest) == 0 || rest[len(rest)-1] == ' ') {
			i++
		}
	}
	return rest, found
}

func continuesWord(c byte) bool { return isAlphanumeric(c) || c == '@' }

func isAlphanumeric(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 }

// urlLength returns the length of the URL that text starts with, or 0. As in
// prose, the URL takes neither the punctuation after it nor a bracket that it
// did not open.
func urlLength(text []byte) int {
	start := prefixLength(text)
	if start == 0 {
		return 0
	}
	end, brackets, inPath := 0, 0, false
	for i, previous := start, rune(0); i < len(text); {
		r, width := utf8.DecodeRune(text[i:])
		switch {
		case r == '(' && inPath, r == '{' && inPath, r == '[' && (inPath || i == start):
			brackets++
		case r == ')' || r == ']' || r == '}':
			if brackets--; brackets < 0 {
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
		i, previous = i+width, r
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
