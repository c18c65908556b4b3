package pattern

import (
	"fmt"
	"regexp"
	"strings"
)

// Lookaheads are written as groups of these names, which package syntax parses.
const (
	aheadGroup    = "ahead"
	notAheadGroup = "notAhead"
)

// element matches the smallest parts of an expression that have a meaning of their own.
var element = regexp.MustCompile(`(?s)\\[pP]\{[^}]*\}|\\x\{[^}]*\}|\\x[0-7][[:xdigit:]]|\\u[[:xdigit:]]{4}|\\.|\(\?(?:i?:|.)|\[[\^:]?|&&|\{,|.`)

// translate rewrites an expression from Oniguruma's syntax into that of package
// syntax. It refuses what would parse there with another meaning.
func translate(source string) (string, error) {
	var out strings.Builder
	depth := 0 // of brackets
	for _, part := range element.FindAllString(source, -1) {
		translated, ok := part, true
		switch {
		case part[0] == '\\':
			translated, ok = translateEscape(part, depth > 0)
		case part[0] == '[':
			ok = depth == 0 || part == "["
			if depth > 0 {
				translated = "" // a class within a class adds its members
			}
			depth++
		case part == "]" && depth > 0:
			depth--
			if depth > 0 {
				translated = ""
			}
		case depth > 0:
			ok = part != "&&"
		default:
			translated, ok = translateOperator(part)
		}
		if !ok {
			return "", fmt.Errorf("%s is not supported", part)
		}
		out.WriteString(translated)
	}
	return out.String(), nil
}

func translateOperator(part string) (translated string, ok bool) {
	switch part {
	case "(", "(?:":
		return "(?:", true
	case "(?i:":
		return part, true
	case "(?=":
		return "(?<" + aheadGroup + ">", true
	case "(?!":
		return "(?<" + notAheadGroup + ">", true
	case "$":
		return "(?<" + notAheadGroup + `>[^\n])`, true
	}
	return part, part != "^" && part != "{," && !strings.HasPrefix(part, "(?")
}

func translateEscape(part string, inClass bool) (translated string, ok bool) {
	var members string
	switch letter := part[min(1, len(part)-1)]; {
	case letter == 'S' && inClass:
		return notWhiteSpace, true
	case letter == 's' || letter == 'S':
		members = whiteSpace
	case letter == 'd' || letter == 'D':
		members, _ = property("Nd")
	case letter == 'p' || letter == 'P':
		members, ok = property(strings.Trim(part[2:], "{}"))
		if !ok {
			return "", false
		}
	case letter == 'u':
		return `\x{` + part[2:] + `}`, true
	case letter == 'x':
		return part, len(part) > 2
	default:
		isAlphanumeric := '0' <= letter && letter <= '9' || 'a' <= letter|0x20 && letter|0x20 <= 'z'
		return part, !isAlphanumeric || strings.IndexByte("fnrtv", letter) >= 0
	}

	negated := strings.IndexByte("SDP", part[1]) >= 0
	switch {
	case inClass:
		return members, !negated
	case negated:
		return "[^" + members + "]", true
	}
	return "[" + members + "]", true
}
