package urlfilter

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine bounds a line of a list; hosts files may put many names on one.
const maxLine = 1 << 20

// readList adds the entries of one list. Each line that is not an entry goes to
// badLine, which may let it pass by returning nil.
func (b *siteBuilder) readList(r io.Reader, tag uint8, badLine func(error) error) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	number := 0
	for lines.Scan() {
		number++
		if err := b.addLine(lines.Bytes(), tag); err != nil {
			if lines.Err() != nil {
				break // the line was cut short by the failure
			}
			if err := badLine(fmt.Errorf("line %d: %w", number, err)); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d bytes: this is not a list of domains", number+1, maxLine)
	}
	return lines.Err()
}

// addLine adds a line's entries: a domain or URL, or the names that a hosts file
// gives to an address. Comments and blank lines add nothing.
func (b *siteBuilder) addLine(line []byte, tag uint8) error {
	if isPlainDomain(line) {
		b.entries++
		b.push(xxh3.Hash(line), tag)
		return nil
	}
	// Lists joined with cat have byte order marks in the middle.
	text := strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff"))
	if strings.ContainsRune(text, '\r') {
		return errors.New("lines end in a bare carriage return; save the list with LF or CRLF")
	}
	if text == "" || strings.ContainsAny(text[:1], "#!;") {
		return nil
	}
	text, _, _ = strings.Cut(text, "#")
	fields := strings.Fields(text)
	if len(fields) == 1 {
		return b.addEntry(fields[0], tag)
	}
	if _, err := netip.ParseAddr(fields[0]); err != nil {
		return notAnEntry(text)
	}
	for _, name := range fields[1:] {
		if isLocalName(name) {
			continue
		}
		if err := b.addEntry(name, tag); err != nil {
			return err
		}
	}
	return nil
}

// addEntry takes example.com, also as *.example.com, .example.com or
// ||example.com^, or a URL.
func (b *siteBuilder) addEntry(entry string, tag uint8) error {
	site := entry
	if rule, ok := strings.CutPrefix(site, "||"); ok {
		site = strings.TrimSuffix(rule, "^")
	}
	site = strings.TrimPrefix(strings.TrimPrefix(site, "*."), ".")
	a := parseAddress(b.scratch, site)
	b.scratch = a.text
	if len(a.text) > maxEntry || !isHost(a.host()) {
		return notAnEntry(entry)
	}
	b.add(a, tag)
	return nil
}

func notAnEntry(text string) error {
	return fmt.Errorf("%.80q is not a domain, a URL or a hosts-file line", text)
}

// isLocalName reports the names with which every hosts file starts.
func isLocalName(name string) bool {
	return !strings.Contains(name, ".") || name == "0.0.0.0" || strings.EqualFold(name, "localhost.localdomain")
}

// isPlainDomain reports whether line is an entry that needs no normalising, as
// nearly all are.
func isPlainDomain(line []byte) bool {
	if len(line) == 0 || len(line) > maxHost || line[0] == '.' || line[len(line)-1] == '.' {
		return false
	}
	for _, c := range line {
		if hostBytes[c] == '-' {
			return false
		}
	}
	return true
}

// hostBytes has an x for each byte of a normalised host name.
const hostBytes = "" +
	"---------------------------------------------xx-xxxxxxxxxx------" +
	"-------------------------------x-xxxxxxxxxxxxxxxxxxxxxxxxxx-----" +
	"----------------------------------------------------------------" +
	"----------------------------------------------------------------"

func isHost(host []byte) bool {
	if bytes.IndexByte(host, ':') >= 0 {
		_, err := netip.ParseAddr(string(host))
		return err == nil
	}
	return isPlainDomain(host)
}
