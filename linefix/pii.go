package linefix

import (
	"errors"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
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
		text, n = replace(text, kind.anchor, kind.find, kind.with)
		if n > 0 {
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
		rest = rest[end:]
		from = 0
		n++
	}
	if n == 0 {
		return text, 0
	}
	out.WriteString(rest)
	return out.String(), n
}
