package meta

import (
	"bytes"
	"encoding/json"
	"html"
	"regexp"
	"strings"
)

// A thing is an object of JSON-LD. Each of its values may be of several types.
type thing map[string]json.RawMessage

// things returns the objects that a page's JSON-LD is about, in the scripts
// that mention key. Objects inside them, such as comments or related articles,
// are about something else.
func things(scripts [][]byte, key string) []thing {
	var found []thing
	for _, script := range scripts {
		if !bytes.Contains(script, []byte(key)) {
			continue
		}
		for _, t := range parseThings(withoutRawNewlines(script)) {
			found = append(found, t)
			found = append(found, parseThings(t["@graph"])...)
			found = append(found, parseThings(t["mainEntity"])...)
		}
	}
	return found
}

// parseThings reads an object or a list of them. Anything else has none.
func parseThings(data []byte) []thing {
	var one thing
	if json.Unmarshal(data, &one) == nil {
		return []thing{one}
	}
	var list []thing
	if json.Unmarshal(data, &list) == nil {
		return list
	}
	return nil
}

// withoutRawNewlines escapes the newlines and tabs that templates leave in strings.
func withoutRawNewlines(script []byte) []byte {
	out := make([]byte, 0, len(script))
	var inString, escaped bool
	for _, c := range script {
		switch {
		case inString && c == '\n':
			out = append(out, `\n`...)
		case inString && c < ' ':
			out = append(out, ' ')
		default:
			out = append(out, c)
		}
		if c == '"' && !escaped {
			inString = !inString
		}
		escaped = c == '\\' && !escaped
	}
	return out
}

// text returns the value of a key if that is a string, or else "".
func (t thing) text(key string) string {
	var text string
	if json.Unmarshal(t[key], &text) != nil {
		return ""
	}
	return text
}

var blockTag = regexp.MustCompile(`(?i)</(p|div|li|h[1-6]|a|em|strong)>|<br\s*/?>`)

// ArticleBody returns the longest article in a page's scripts of JSON-LD, as
// HTML, or nil.
func ArticleBody(scripts [][]byte) []byte {
	const key = "articleBody"
	var body string
	for _, t := range things(scripts, key) {
		if text := t.text(key); len(text) > len(body) {
			body = text
		}
	}
	if body == "" {
		return nil
	}
	// JSON's decoder hides bytes that are not UTF-8 behind U+FFFD.
	body = strings.ReplaceAll(body, "\ufffd", "\xff")
	if blockTag.MatchString(body) {
		return []byte(body)
	}
	body = html.UnescapeString(body)
	if blockTag.MatchString(body) {
		return []byte(body)
	}
	return []byte(strings.ReplaceAll(html.EscapeString(body), "\n", "<p>"))
}
