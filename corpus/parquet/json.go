package parquet

import (
	"bytes"

	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
)

// This file walks JSON that is known to be valid.

// isNull also holds for the value of an absent member.
func isNull(value []byte) bool { return len(value) == 0 || value[0] == 'n' }

func isInteger(value []byte) bool {
	for _, c := range bytes.TrimPrefix(value, []byte("-")) {
		if c-'0' > 9 {
			return false
		}
	}
	return true
}

// unquoted may return a part of quoted.
func unquoted(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return jsonl.Span{End: len(quoted)}.AppendText(nil, quoted)
}

// items steps through the elements of an array, or through the names and
// values of an object in turn.
type items []byte

func itemsOf(container []byte) items { return container[1 : len(container)-1] }

// next returns nil after the last item.
func (it *items) next() []byte {
	rest := *it
	for len(rest) > 0 && isSeparator(rest[0]) {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return nil
	}
	n := valueLength(rest)
	*it = rest[n:]
	return rest[:n]
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// valueLength returns the length of the value with which text starts.
func valueLength(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			i += stringLength(text[i:]) - 1
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case depth == 0 && isSeparator(c):
			return i
		default:
			continue
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(text)
}

func stringLength(text []byte) int {
	for end := 1; ; end++ {
		end += bytes.IndexByte(text[end:], '"')
		backslashes := 0
		for text[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return end + 1
		}
	}
}
