package urlfilter

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// maxHost is the length of the longest name that DNS allows.
const maxHost = 253

// An address is a URL or a list entry in the one form that the rules compare:
// percent-decoded, in lower case, and without scheme, user and port.
type address struct {
	text    []byte // the host in ASCII, then all that followed it
	hostLen int
}

func (a address) host() []byte { return a.text[:a.hostLen] }
func (a address) rest() []byte { return a.text[a.hostLen:] }

// parseAddress builds url's address in buf. It finds the host where a browser
// would, and never fails: net/url refuses many URLs that crawlers do fetch.
func parseAddress(buf []byte, url string) address {
	url = trimScheme(strings.TrimSpace(url))
	end := 0
	for end < len(url) && !endsHost(url[end]) {
		end++
	}
	buf = appendFolded(buf[:0], hostOf(url[:end]))
	if !isASCII(buf) && len(buf) <= 4*maxHost {
		// What a browser would refuse comes back converted as far as it goes.
		ascii, _ := idna.Lookup.ToASCII(string(buf))
		buf = append(buf[:0], ascii...)
	}
	buf = bytes.TrimRight(buf, ".")
	return address{hostLen: len(buf), text: appendFolded(buf, url[end:])}
}

// readable returns the address with its host in the letters that people see.
func (a address) readable() []byte {
	if a.hostLen > maxHost || !bytes.Contains(a.host(), []byte("xn--")) {
		return a.text
	}
	host, _ := idna.Punycode.ToUnicode(string(a.host()))
	return append([]byte(host), a.rest()...)
}

func endsHost(c byte) bool { return c == '/' || c == '?' || c == '#' || c == '\\' }

func trimScheme(url string) string {
	if i := strings.IndexByte(url, ':'); i >= 0 && i+1 < len(url) && (url[i+1] == '/' || url[i+1] == '\\') &&
		!strings.ContainsAny(url[:i], `./?#\@`) {
		url = url[i+1:]
	}
	for url != "" && (url[0] == '/' || url[0] == '\\') {
		url = url[1:]
	}
	return url
}

// hostOf strips the user and the port from an authority.
func hostOf(authority string) string {
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if bracketed, ok := strings.CutPrefix(host, "["); ok {
		host, _, _ = strings.Cut(bracketed, "]")
	} else if strings.Count(host, ":") == 1 { // more make a bare IPv6 address
		host, _, _ = strings.Cut(host, ":")
	}
	return host
}

// appendFolded appends s, percent-decoded and in lower case. A stray % stays.
func appendFolded(buf []byte, s string) []byte {
	start := len(buf)
	buf = append(buf, s...)
	text := buf[start:]
	if strings.IndexByte(s, '%') >= 0 {
		text = unescape(text)
	}
	var seen byte
	for i, c := range text {
		seen |= c
		if c-'A' < 26 {
			text[i] = c + 'a' - 'A'
		}
	}
	if seen >= utf8.RuneSelf {
		return append(buf[:start], bytes.ToLower(text)...)
	}
	return buf[:start+len(text)]
}

// unescape decodes in place, and as often as text was encoded: a URL inside
// another's query is encoded twice.
func unescape(text []byte) []byte {
	out := text[:0]
	for _, c := range text {
		out = append(out, c)
		for n := len(out); n >= 3 && out[n-3] == '%'; n = len(out) {
			var decoded [1]byte
			if _, err := hex.Decode(decoded[:], out[n-2:]); err != nil {
				break
			}
			out = append(out[:n-3], decoded[0])
		}
	}
	return out
}

func isASCII(text []byte) bool {
	var seen byte
	for _, c := range text {
		seen |= c
	}
	return seen < utf8.RuneSelf
}
