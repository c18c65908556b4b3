package linefix

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
)

// PII masks e-mail addresses and public IP addresses. Each field is the text
// that replaces one kind; an empty field leaves that kind alone.
type PII struct {
	Email string `toml:"email" json:"email" comment:"What replaces each e-mail address. Empty leaves them."`
	IPv4  string `toml:"ipv4" json:"ipv4" comment:"What replaces each public IPv4 address. Empty leaves them."`
	IPv6  string `toml:"ipv6" json:"ipv6" comment:"What replaces each public IPv6 address. Empty leaves them."`
}

// DefaultPII replaces addresses with ones that are reserved for documentation,
// and so belong to nobody.
func DefaultPII() PII {
	return PII{Email: "email@example.com", IPv4: "192.0.2.1", IPv6: "2001:db8::1"}
}

// Validate refuses settings that would mask nothing.
func (p PII) Validate() error {
	if p == (PII{}) {
		return errors.New("email, ipv4 and ipv6 are all empty: want a replacement for at least one")
	}
	return nil
}

// Mask returns text with its addresses replaced.
func (p PII) Mask(text string) string { return p.mask(text, func(string, int64) {}) }

// Stage returns the masking as the stage "pii". It drops nothing, and counts
// what it masks. It gives the report no samples, which would show the addresses.
func (p PII) Stage() refinedweb.Stage {
	const name = "pii"
	if err := p.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	stage := textstage.Step(name, fingerprint.Of(p), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		doc.Text = p.mask(doc.Text, notes.Count)
		return nil
	})
	return refinedweb.With(stage, func(info *refinedweb.Info) {
		info.Version = 2
		info.Mask = p.Mask
	})
}

func (p PII) mask(text string, count func(name string, n int64)) string {
	for _, kind := range [...]struct {
		counter, with string
		anchor        byte
		find          finder
	}{
		{"masked_emails", p.Email, '@', emailAt},
		{"masked_ipv6", p.IPv6, ':', ipv6At},
		{"masked_ipv4", p.IPv4, '.', ipv4At},
	} {
		if kind.with == "" {
			continue
		}
		var n int64
		if text, n = replace(text, kind.anchor, kind.find, kind.with); n > 0 {
			count(kind.counter, n)
		}
	}
	return text
}

// A finder returns the span of the address that has its first anchor at
// text[at], or an empty span.
type finder func(text string, at int) (start, end int)

// replace tries find at each anchor byte, and counts the addresses that it changes.
func replace(text string, anchor byte, find finder, with string) (string, int64) {
	var out strings.Builder
	var n int64
	rest := text // not yet copied
	for from := 0; ; {
		skip := strings.IndexByte(rest[from:], anchor)
		if skip < 0 {
			break
		}
		start, end := find(rest, from+skip)
		if start == end || rest[start:end] == with {
			from += skip + 1
			continue
		}
		out.WriteString(rest[:start])
		out.WriteString(with)
		rest, from = rest[end:], 0
		n++
	}
	if n == 0 {
		return text, 0
	}
	out.WriteString(rest)
	return out.String(), n
}

// inName reports whether r can be in a mailbox or host name. Scripts without
// spaces cannot, or an address would swallow the sentence around it.
func inName(r rune) bool {
	return prose.InWord(r) && !prose.Unspaced(r) && !unicode.Is(unicode.Hangul, r) && r != 'ー'
}

func emailAt(text string, at int) (start, end int) {
	start = len(strings.TrimRightFunc(text[:at], func(r rune) bool { return inName(r) || strings.ContainsRune(".+-_%'", r) }))
	if dots := strings.LastIndex(text[start:at], ".."); dots >= 0 {
		start += dots
	}
	mailbox := strings.TrimLeft(text[start:at], ".'-")
	if mailbox == "git" { // everyone's login to a host of repositories
		return 0, 0
	}

	host := text[at+1:]
	host = host[:len(host)-len(strings.TrimLeftFunc(host, func(r rune) bool { return inName(r) || r == '.' || r == '-' }))]
	host, _, _ = strings.Cut(host, "..")
	// The host ends with its last label that starts as a top-level domain does.
	for {
		dot := strings.LastIndexByte(host, '.')
		if dot <= 0 || mailbox == "" {
			return 0, 0
		}
		top := host[dot+1:]
		if !strings.HasPrefix(top, "xn--") {
			top = top[:len(top)-len(strings.TrimLeftFunc(top, func(r rune) bool { return r != '-' && !unicode.IsDigit(r) }))]
		}
		if isScaledImage(host[:dot], top) {
			return 0, 0
		}
		if utf8.RuneCountInString(top) >= 2 {
			return at - len(mailbox), at + 1 + dot + 1 + len(top)
		}
		host = host[:dot]
	}
}

// isScaledImage tells the ends of file names such as logo@2x.png from hosts.
func isScaledImage(name, extension string) bool {
	return strings.HasSuffix(name, "x") && slices.Contains([]string{"png", "jpg", "jpeg", "gif", "webp", "svg"}, extension)
}

func isDigit(b byte) bool { return b-'0' < 10 }
func isHex(b byte) bool   { return isDigit(b) || b|0x20-'a' < 6 }
func isAlnum(b byte) bool { return isDigit(b) || b|0x20-'a' < 26 }

// byteAt returns 0 outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// ipv4At passes over longer dotted numbers, and over versions such as v1.2.3.4.
func ipv4At(text string, at int) (start, end int) {
	for start = at; start > at-3 && isDigit(byteAt(text, start-1)); {
		start--
	}
	if before := byteAt(text, start-1); start == at || isDigit(before) || before|0x20 == 'v' || (before == '.' && isDigit(byteAt(text, start-2))) {
		return 0, 0
	}
	var octets [4]byte
	end = start - 1
	for i := range octets {
		if i > 0 && byteAt(text, end) != '.' {
			return 0, 0
		}
		value, from := 0, end+1
		for end = from; end <= from+3 && isDigit(byteAt(text, end)); end++ {
			value = value*10 + int(text[end]-'0')
		}
		if end == from || end > from+3 || value > 255 {
			return 0, 0
		}
		octets[i] = byte(value)
	}
	if (byteAt(text, end) == '.' && isDigit(byteAt(text, end+1))) || !isPublic(netip.AddrFrom4(octets)) {
		return 0, 0
	}
	if isVersionOrSection(text[:start], octets, text[end:]) {
		return 0, 0
	}
	return start, end
}

// ipv6At looks only for public addresses, whose first group is 2xxx or 3xxx.
func ipv6At(text string, at int) (start, end int) {
	const longest = len("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255")
	start = at - 4
	if byteAt(text, start)|1 != '3' || isAlnum(byteAt(text, start-1)) {
		return 0, 0
	}
	if byteAt(text, start-1) == ':' && inHexGroups(text[:start-1]) {
		return 0, 0
	}
	end = at
	for end <= start+longest && (isHex(byteAt(text, end)) || byteAt(text, end) == ':' || (byteAt(text, end) == '.' && isDigit(byteAt(text, end+1)))) {
		end++
	}
	if isAlnum(byteAt(text, end)) {
		return 0, 0
	}
	// What follows the address may be a colon, or a colon and a port.
	for _, end := range [...]int{end, start + strings.LastIndexByte(text[start:end], ':')} {
		if addr, err := netip.ParseAddr(text[start:end]); err == nil && isPublic(addr) {
			return start, end
		}
	}
	return 0, 0
}

// inHexGroups reports whether s ends in a group of an address, rather than in a
// label such as "IPv6".
func inHexGroups(s string) bool {
	i := len(s)
	for i > len(s)-4 && isHex(byteAt(s, i-1)) {
		i--
	}
	if i == len(s) {
		return byteAt(s, i-1) == ':'
	}
	return !isAlnum(byteAt(s, i-1))
}

// reserved are the ranges that name no host on the internet, besides those
// that package netip knows.
var reserved = [...]netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001:db8::/32"),
	netip.MustParsePrefix("3fff::/20"),
}

func isPublic(addr netip.Addr) bool {
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(reserved[:], func(p netip.Prefix) bool { return p.Contains(addr) })
}
