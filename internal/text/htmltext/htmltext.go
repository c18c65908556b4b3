// Package htmltext decodes crawled pages, for extraction and for writers alike.
package htmltext

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/transform"
)

// Decode returns page in UTF-8, without a copy if it is UTF-8 already. What
// does not decode is left as bytes that are not UTF-8, so that the caller can
// tell whether it matters. A last character that is cut short is removed.
//
// The encoding is the first that the page declares: by its byte-order mark, the
// header contentType, a <meta> element or an XML declaration. Failing those, it
// is Windows-1252. But a page that has bytes outside ASCII and is valid UTF-8
// is UTF-8, since many servers name one encoding whatever they send.
func Decode(page []byte, contentType string) ([]byte, error) {
	name := markedEncoding(page)
	if name == "" {
		name = encodingName(parameter(contentType))
	}
	whole := trimCutCharacter(page)
	if name == utf8Name {
		return whole, nil
	}
	if isASCII(whole) {
		// ISO-2022-JP and UTF-16 are the encodings that give ASCII another meaning.
		if len(whole) == len(page) && !strings.HasPrefix(name, "utf-16") && bytes.IndexByte(page, escape) < 0 {
			return page, nil
		}
	} else if utf8.Valid(whole) {
		return whole, nil
	}
	if name == "" {
		name = declaredEncoding(page)
	}
	if name == utf8Name {
		return whole, nil
	}
	encoding, _ := charset.Lookup(name)
	// Most of a page is markup, which keeps its size, so one buffer nearly always does.
	text, _, err := transform.Append(encoding.NewDecoder(), make([]byte, 0, len(page)+len(page)/2), page)
	if err != nil {
		return nil, err
	}
	// Decoders write U+FFFD for what they cannot read.
	if len(text) > len(replacement) {
		text = bytes.TrimSuffix(text, []byte(replacement))
	}
	if bytes.Contains(text, []byte(replacement)) {
		text = bytes.ReplaceAll(text, []byte(replacement), []byte{0xff})
	}
	return text, nil
}

const (
	utf8Name    = "utf-8"
	escape      = 0x1b
	replacement = "\ufffd"
)

func markedEncoding(page []byte) string {
	switch {
	case bytes.HasPrefix(page, []byte("\xef\xbb\xbf")):
		return utf8Name
	case bytes.HasPrefix(page, []byte("\xfe\xff")):
		return "utf-16be"
	case bytes.HasPrefix(page, []byte("\xff\xfe")):
		return "utf-16le"
	}
	return ""
}

// encodingName returns the standard name for a label, or "" if there is none.
func encodingName(label string) string {
	if strings.EqualFold(label, utf8Name) {
		return utf8Name
	}
	_, name := charset.Lookup(label)
	return name
}

// parameter returns the charset in a content type. Like browsers, and unlike
// package mime, it overlooks faults in the rest.
func parameter(contentType string) string {
	_, rest, _ := strings.Cut(strings.ToLower(contentType), "charset")
	rest, ok := strings.CutPrefix(strings.TrimSpace(rest), "=")
	if !ok {
		return ""
	}
	rest = strings.TrimLeft(rest, " \t\"'")
	if end := strings.IndexAny(rest, " \t\"';,"); end >= 0 {
		return rest[:end]
	}
	return rest
}

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*encoding\s*=\s*["']([^"'>]+)`)

// declaredEncoding returns the encoding that the page's own markup names.
func declaredEncoding(page []byte) string {
	name := metaEncoding(page)
	if match := xmlDeclaration.FindSubmatch(page); name == "" && match != nil {
		name = encodingName(string(match[1]))
	}
	switch name {
	case "utf-16be", "utf-16le":
		return utf8Name // or the markup could not have been read
	case "", "x-user-defined":
		return "windows-1252"
	}
	return name
}

// metaEncoding returns the first encoding that a <meta> element names, or "".
func metaEncoding(page []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		tag, more := tokens.TagName()
		if kind == html.EndTagToken || string(tag) != "meta" {
			continue
		}
		attributes := map[string]string{}
		for more {
			var key, value []byte
			key, value, more = tokens.TagAttr()
			attributes[string(key)] = string(value)
		}
		label, ok := attributes["charset"]
		if !ok && strings.EqualFold(attributes["http-equiv"], "content-type") {
			label = parameter(attributes["content"])
		}
		if name := encodingName(label); name != "" {
			return name
		}
	}
	return ""
}

// trimCutCharacter removes the start of a UTF-8 character from the end of b.
func trimCutCharacter(b []byte) []byte {
	for i := len(b) - 1; i >= max(0, len(b)-utf8.UTFMax); i-- {
		if utf8.RuneStart(b[i]) && !utf8.FullRune(b[i:]) {
			return b[:i]
		}
	}
	return b
}

func isASCII(b []byte) bool {
	for len(b) >= 8 && binary.LittleEndian.Uint64(b)&0x8080808080808080 == 0 {
		b = b[8:]
	}
	return !slices.ContainsFunc(b, func(c byte) bool { return c >= utf8.RuneSelf })
}
