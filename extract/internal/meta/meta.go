// Package meta reads what a page declares about itself: in <meta> and <link>
// elements, in JSON-LD, and in its response's header. Nothing is guessed from
// its text.
package meta

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb/extract/internal/lex"
)

// Declarations are the statements of one page.
type Declarations struct {
	header     map[string][]string
	values     map[string]string // the first of each name, which is in lower case
	noAI       bool
	linkedData [][]byte
}

// The keys in Declarations.values of what is not a <meta>.
const (
	titleKey   = "<title>"
	baseKey    = "<base>"
	licenseKey = "<link>"
)

// Read finds the declarations in page, which is UTF-8, and in the header that it came with.
func Read(page []byte, header map[string][]string) *Declarations {
	d := &Declarations{header: header, values: map[string]string{}}
	lexer := lex.New(page)
	pictures := 0 // an SVG has a title of its own
	for kind := lexer.Next(); kind != lex.EOF; kind = lexer.Next() {
		switch {
		case lexer.Tag == lex.Svg && kind == lex.Start && !lexer.SelfClosing:
			pictures++
		case lexer.Tag == lex.Svg && kind == lex.End:
			pictures = max(0, pictures-1)
		case kind == lex.Start && lexer.Tag.Is(lex.Breakout):
			pictures = 0
		}
		lexer.XML = pictures > 0
		if kind == lex.Start && pictures == 0 {
			d.readTag(&lexer)
		}
	}
	return d
}

func (d *Declarations) readTag(token *lex.Lexer) {
	attrs := token.Data
	switch token.Tag {
	case lex.Title:
		d.set(titleKey, string(lex.AppendUnescaped(nil, token.Body)))
	case lex.Base:
		d.set(baseKey, lex.Value(attrs, "href"))
	case lex.Link, lex.A:
		if relation, _ := lex.Lookup(attrs, "rel"); lex.HasToken(relation, "license") {
			d.set(licenseKey, lex.Value(attrs, "href"))
		}
	case lex.Time:
		if property, _ := lex.Lookup(attrs, "itemprop"); lex.HasToken(property, "datepublished") {
			d.set("datepublished", lex.Value(attrs, "datetime"))
		}
	case lex.Script:
		if scriptType, _ := lex.Lookup(attrs, "type"); lex.Equal(scriptType, "application/ld+json") {
			d.linkedData = append(d.linkedData, token.Body)
		}
	case lex.Meta:
		content := lex.Value(attrs, "content")
		for _, attribute := range []string{"name", "property", "itemprop", "http-equiv"} {
			name := strings.ToLower(strings.TrimSpace(lex.Value(attrs, attribute)))
			d.set(name, content)
			d.noAI = d.noAI || addressesRobots(name) && saysNoAI(content)
		}
	}
}

func (d *Declarations) set(name, value string) {
	value = strings.Join(strings.FieldsFunc(value, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if _, seen := d.values[name]; !seen && value != "" && utf8.ValidString(value) {
		d.values[name] = value
	}
}

// Title returns the page's title, or "".
func (d *Declarations) Title() string {
	if title, ok := d.values[titleKey]; ok {
		return title
	}
	return d.values["og:title"]
}

// dateNames are the names of <meta> elements that give the day of publication, the clearest first.
var dateNames = []string{
	"article:published_time", "og:article:published_time", "datepublished", "citation_publication_date", "citation_date",
	"dcterms.issued", "dc.date.issued", "pubdate", "publishdate", "publish-date", "publish_date", "dcterms.date", "dc.date", "date",
}

// Published returns the day on which the page says that it was published, in
// its own time zone, as "2006-01-02". It returns "" if there is none.
func (d *Declarations) Published() string {
	const key = "datePublished"
	for _, t := range things(d.linkedData, key) {
		if day := parseDay(t.text(key)); day != "" {
			return day
		}
	}
	for _, name := range dateNames {
		if day := parseDay(d.values[name]); day != "" {
			return day
		}
	}
	return ""
}

// dayForms are the ways to write a day that cannot be misread.
var dayForms = []struct {
	pattern *regexp.Regexp
	layouts []string
}{
	{regexp.MustCompile(`^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?:\D|$)`), []string{"2006 1 2"}},
	{regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:\D|$)`), []string{"2006 1 2"}},
	{regexp.MustCompile(`^(?:\w+,? )?(\d\d?) (\pL+),? (\d{4})`), []string{"2 Jan 2006", "2 January 2006"}},
	{regexp.MustCompile(`^(?:\w+,? )?(\pL+)\.? (\d\d?),? (\d{4})`), []string{"Jan 2 2006", "January 2 2006"}},
}

func parseDay(text string) string {
	const earliestYear = 1000 // templates write the year 1 for no date
	for _, form := range dayForms {
		match := form.pattern.FindStringSubmatch(strings.TrimSpace(text))
		if match == nil {
			continue
		}
		for _, layout := range form.layouts {
			day, err := time.Parse(layout, strings.Join(match[1:], " "))
			if err == nil && day.Year() >= earliestYear && day.Unix() != 0 {
				return day.Format(time.DateOnly)
			}
		}
	}
	return ""
}

var licenseLink = regexp.MustCompile(`(?i)<([^>]*)>[^<]*?;\s*rel\s*=\s*(?:"[^"]*\blicense\b|license\b)`)

// License returns the address of the page's licence, or "". pageURL is what a
// relative link is relative to.
func (d *Declarations) License(pageURL string) string {
	links := []string{d.values[licenseKey]}
	for _, value := range d.header["Link"] {
		if match := licenseLink.FindStringSubmatch(value); match != nil {
			links = append(links, match[1])
		}
	}
	// These may hold a sentence, so only a whole address counts.
	others := []string{d.values["dcterms.license"], d.values["license"], d.values["dc.rights"]}
	for _, t := range things(d.linkedData, `"license"`) {
		others = append(others, t.text("license"))
	}
	for _, other := range others {
		if strings.HasPrefix(other, "http") && !strings.Contains(other, " ") {
			links = append(links, other)
		}
	}
	for _, link := range links {
		if address := resolve(pageURL, d.values[baseKey], link); link != "" && address != "" {
			return address
		}
	}
	return ""
}

// resolve follows references, each from the one before, and returns the web
// address that they lead to, or "".
func resolve(references ...string) string {
	address := new(url.URL)
	for i, reference := range references {
		next, err := address.Parse(reference)
		if err == nil {
			address = next
		} else if i == len(references)-1 {
			return ""
		}
	}
	if address.Scheme != "http" && address.Scheme != "https" {
		return ""
	}
	return address.String()
}

// NoAI reports whether the page tells any robot that it is not for AI.
func (d *Declarations) NoAI() bool {
	return d.noAI || slices.ContainsFunc(d.header["X-Robots-Tag"], saysNoAI)
}

// addressesRobots reports whether a <meta> of a name is for all robots, or for one.
func addressesRobots(name string) bool {
	return slices.ContainsFunc([]string{"bot", "spider", "crawl", "gpt", "-ai", "-extended"}, func(part string) bool {
		return strings.Contains(name, part)
	})
}

func saysNoAI(directives string) bool {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;:", r) }
	for directive := range strings.FieldsFuncSeq(directives, isSeparator) {
		if strings.EqualFold(directive, "noai") {
			return true
		}
	}
	return false
}

// ReservesMining reports whether the rights to mine the page's text and data are
// reserved, by the TDM Reservation Protocol. There, a page overrules its header.
func (d *Declarations) ReservesMining() bool {
	if value := d.values["tdm-reservation"]; value == "0" || value == "1" {
		return value == "1"
	}
	for _, value := range d.header["Tdm-Reservation"] {
		if strings.TrimSpace(value) == "1" {
			return true
		}
	}
	return false
}
