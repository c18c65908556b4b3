package corpus

import (
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/internal/jsonl"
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
}

// A urlPlace is a URL, or "", and where it lies.
type urlPlace struct {
	url        string
	field      int
	object     string // if the URL is inside one: the field's JSON, or the JSON that its string holds
	start, end int    // of the URL's JSON in object
}

func (f *urlFinder) find(fields refinedweb.Fields) urlPlace {
	for i, field := range fields {
		if field.Name == "url" {
			if url := jsonl.Unquote(field.Value); url != "" {
				return urlPlace{url: url, field: i}
			}
		}
	}
	for _, want := range urlFields {
		for i, field := range fields {
			if sameName(field.Name, want) {
				if url := jsonl.Unquote(field.Value); url != "" {
					return urlPlace{url: url, field: i}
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
				object = jsonl.Unquote(field.Value)
			}
			if place := findNested(f.levels[:], jsonl.Bytes(object)); place.url != "" {
				place.field = i
				place.object = object
				return place
			}
		}
	}
	return urlPlace{}
}

func findNested(levels []splitter, object []byte) urlPlace {
	if len(levels) == 0 || !hasPrefix(object, "{") || levels[0].split(object, Default().MaxDepth) != nil {
		return urlPlace{}
	}
	s := &levels[0]
	for _, want := range urlFields {
		for _, m := range s.members {
			if object[m.Value.Start] == '"' && sameName(jsonl.String(s.text(m.Name)), want) {
				if url := s.text(m.Value); len(url) > 0 {
					return urlPlace{url: string(url), start: m.Value.Start, end: m.Value.End}
				}
			}
		}
	}
	for _, m := range s.members {
		if string(s.text(m.Name)) == "warc_headers" {
			place := findNested(levels[1:], object[m.Value.Start:m.Value.End])
			place.start += m.Value.Start
			place.end += m.Value.Start
			return place
		}
	}
	return urlPlace{}
}

// store returns doc's fields with its URL, which a stage has changed or a caller
// has set, in the place that it was read from, or else in the field "url".
func (f *urlFinder) store(doc refinedweb.Document) refinedweb.Fields {
	place := f.find(doc.Fields)
	fields := doc.Fields
	if place.url == "" {
		if doc.URL != "" {
			fields.SetText("url", doc.URL)
		}
		return fields
	}
	if place.url != doc.ReadURL { // the field has been set too, and so stays
		return fields
	}
	value := "null"
	if doc.URL != "" {
		value = string(jsonl.AppendQuoted(nil, doc.URL))
	}
	if place.object != "" {
		value = place.object[:place.start] + value + place.object[place.end:]
		if place.object != fields[place.field].Value {
			value = string(jsonl.AppendQuoted(nil, value))
		}
	}
	fields = slices.Clone(fields)
	fields[place.field].Value = value
	return fields
}

func sameName(name, want string) bool { return len(name) == len(want) && strings.EqualFold(name, want) }
