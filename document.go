package refinedweb

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// A Document is one page or text on its way through a pipeline.
type Document struct {
	Text   string
	URL    string // for stages to read, or empty; what is written is the field that it came from
	Fields Fields // the rest of the record
	Page   *Page  // a crawled page whose text is yet to be extracted, or nil
	Origin Origin
	Schema string // column types of a typed source, such as Parquet; opaque to stages
}

// A Page is the body of an HTTP response, in its original character encoding.
type Page struct {
	Body        []byte
	ContentType string
}

// An Origin is where a document was read, and so its identity.
type Origin struct {
	File     string
	Position int64 // line, row or record, from 1
}

// String returns "file:position".
func (o Origin) String() string {
	return o.File + ":" + strconv.FormatInt(o.Position, 10)
}

// Name returns what people know the document by: its id field, else its URL,
// else its origin.
func (d Document) Name() string {
	if id := d.Fields.Text("id"); id != "" {
		return id
	}
	if id, _ := d.Fields.Get("id"); id != "" && id != "null" && id != `""` {
		return id
	}
	if d.URL != "" {
		return d.URL
	}
	return d.Origin.String()
}

// Size returns the bytes of text, or of HTML, that the document holds.
func (d Document) Size() int {
	if d.Page != nil {
		return len(d.Text) + len(d.Page.Body)
	}
	return len(d.Text)
}

// A Field is a named value of a record.
type Field struct {
	Name string
	// Value is JSON, byte for byte as it was read. It is empty in the field
	// that holds the document's text, which so keeps its name and place.
	Value string
}

// Fields are a record's fields in their original order.
// The setters copy the slice, so copies of a Document never change each other.
type Fields []Field

func (f Fields) index(name string) int {
	return slices.IndexFunc(f, func(field Field) bool { return field.Name == name })
}

// Get returns the JSON value of the named field.
func (f Fields) Get(name string) (value string, ok bool) {
	if i := f.index(name); i >= 0 {
		return f[i].Value, true
	}
	return "", false
}

// Text returns the named field's string, or "" if it is absent or no string.
func (f Fields) Text(name string) string {
	value, _ := f.Get(name)
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	if !strings.Contains(value, `\`) {
		return value[1 : len(value)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(value), &text) // malformed counts as no string
	return text
}

// SetJSON gives the named field a value, as [Fields.Get] returns it; "" is null.
// A new field goes last. The writers fail on a value that is not JSON.
func (f *Fields) SetJSON(name, value string) {
	value = cmp.Or(value, "null")
	fields := append(make(Fields, 0, len(*f)+1), *f...)
	if i := fields.index(name); i >= 0 {
		fields[i].Value = value
	} else {
		fields = append(fields, Field{name, value})
	}
	*f = fields
}

// SetText sets the named field to a string.
func (f *Fields) SetText(name, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		f.SetJSON(name, `"`+text+`"`)
		return
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	f.SetJSON(name, strings.TrimSuffix(quoted.String(), "\n"))
}

// SetInt sets the named field to an integer.
func (f *Fields) SetInt(name string, n int64) {
	f.SetJSON(name, strconv.FormatInt(n, 10))
}

// SetFloat sets the named field to a number, or to null if x is not finite.
// Whole numbers get a ".0", so that readers infer one type for the column.
func (f *Fields) SetFloat(name string, x float64) {
	value, err := json.Marshal(x)
	switch {
	case err != nil:
		f.SetJSON(name, "null")
	case strings.ContainsAny(string(value), ".e"):
		f.SetJSON(name, string(value))
	default:
		f.SetJSON(name, string(value)+".0")
	}
}
