package corpus

import (
	"strings"

	"github.com/refinedweb-go/refinedweb"
)

// Where published sets keep a document's address, in any letter case. Dolma has
// both warc_url and url, the second without its scheme.
var (
	urlFields    = [...]string{"warc-target-uri", "warc_target_uri", "warc_url", "url", "uri"}
	nestedFields = [...]string{"warc_headers", "meta", "metadata"}
)

// A urlFinder finds a record's URL among its fields.
type urlFinder struct {
	levels [2]splitter // OSCAR has meta.warc_headers in some releases
	value  []byte
}

func (f *urlFinder) find(fields refinedweb.Fields) string {
	if url := fields.Text("url"); url != "" {
		return url
	}
	for _, want := range urlFields {
		for i, field := range fields {
			if sameName(field.Name, want) {
				if url := fields[i:].Text(field.Name); url != "" {
					return url
				}
			}
		}
	}
	for _, want := range nestedFields {
		for i, field := range fields {
			if !sameName(field.Name, want) {
				continue
			}
			object := field.Value
			if strings.HasPrefix(object, `"{`) { // typed formats store it as a string
				object = fields[i:].Text(field.Name)
			}
			f.value = append(f.value[:0], object...)
			if url := findNested(f.levels[:], f.value); url != "" {
				return url
			}
		}
	}
	return ""
}

func findNested(levels []splitter, object []byte) string {
	if len(levels) == 0 || !hasPrefix(object, "{") || levels[0].split(object, Default().MaxDepth) != nil {
		return ""
	}
	s := &levels[0]
	for _, want := range urlFields {
		for _, m := range s.members {
			if m.Name.End-m.Name.Start == len(want)+2 && object[m.Value.Start] == '"' && sameName(string(s.text(m.Name)), want) {
				if url := s.text(m.Value); len(url) > 0 {
					return string(url)
				}
			}
		}
	}
	for _, m := range s.members {
		if string(s.text(m.Name)) == "warc_headers" {
			return findNested(levels[1:], object[m.Value.Start:m.Value.End])
		}
	}
	return ""
}

func sameName(name, want string) bool { return len(name) == len(want) && strings.EqualFold(name, want) }
