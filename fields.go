package refinedweb

import (
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"
)

// A Field is a named value of a record.
type Field struct {
	Name string
	// Value is JSON, byte for byte as it was read. Empty means null.
	Value string
}

// textValue stands for the document's text. No JSON value looks like it.
const textValue = "<text>"

// TextField returns a field that gives the document's text its name and its
// place in the record. Without one, the text is written first, as "text".
func TextField(name string) Field { return Field{name, textValue} }

// IsText reports whether the field was made by [TextField].
func (f Field) IsText() bool { return f.Value == textValue }

// JSON returns the field's value, or "" if it stands for the document's text.
func (f Field) JSON() string {
	if f.IsText() {
		return ""
	}
	return cmp.Or(f.Value, "null")
}

// Fields are a record's fields in their original order.
// The setters copy the slice, so copies of a Document never change each other.
type Fields []Field

func (f Fields) index(name string) int {
	return slices.IndexFunc(f, func(field Field) bool { return field.Name == name })
}

// Get returns the value of the named field, as [Field.JSON] does.
func (f Fields) Get(name string) (value string, ok bool) {
	if i := f.index(name); i >= 0 {
		return f[i].JSON(), true
	}
	return "", false
}

// Lookup is like Get, and also follows dots into objects, as in "signals.words".
func (f Fields) Lookup(path string) (value string, ok bool) {
	if value, ok := f.Get(path); ok {
		return value, true
	}
	name, path, nested := strings.Cut(path, ".")
	value, ok = f.Get(name)
	for ok && nested {
		name, path, nested = strings.Cut(path, ".")
		value, ok = member(value, name)
	}
	return value, ok
}

// member returns the value of a member of a JSON object. It splits the object
// without decoding it, which is many times faster.
func member(object, name string) (value string, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(object), "{")
	rest = skipToKey(rest, name)
	for ok && rest != "" {
		var key string
		key, rest = cutJSON(rest)
		value, rest = cutJSON(rest)
		if value != "" && unquote(key) == name {
			return value, true
		}
	}
	return "", false
}

// skipToKey skips the members before a name, if a search can find it: that is,
// if they have no object or escape in which the name could hide.
func skipToKey(members, name string) string {
	at := strings.Index(members, name+`":`) - 1
	if at < 0 || members[at] != '"' {
		return members
	}
	skipped := members[:at]
	if strings.Contains(skipped, "{") || strings.Contains(skipped, `\`) || strings.Count(skipped, `"`)%2 != 0 {
		return members
	}
	return members[at:]
}

// cutJSON cuts the inside of an object around its first colon, comma or closing
// brace that is not part of a string or of a nested value.
func cutJSON(s string) (before, after string) {
	depth, quoted := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case depth == 0 && (c == ':' || c == ',' || c == '}'):
			return strings.TrimSpace(s[:i]), s[i+1:]
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return "", ""
}

// Text returns the named field's string, or "" if it is absent or no string.
func (f Fields) Text(name string) string {
	value, _ := f.Get(name)
	return unquote(value)
}

// unquote returns the string that a JSON value holds, or "" if it is none.
func unquote(value string) string {
	if len(value) < 2 || value[0] != '"' {
		return ""
	}
	if !strings.Contains(value, `\`) {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // it replaces what is malformed
	return string(text)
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

// Delete removes the named field, if there is one.
func (f *Fields) Delete(name string) {
	if i := f.index(name); i >= 0 {
		*f = slices.Delete(slices.Clone(*f), i, i+1)
	}
}

// SetText sets the named field to a string.
func (f *Fields) SetText(name, text string) { f.SetJSON(name, quote(text)) }

// quote returns text as a JSON string.
func quote(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return `"` + text + `"`
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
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

// A Column is the name and type of a field that a stage adds. Typed formats
// give it that type in every file, even one in which it is always null or empty.
type Column struct {
	Name string
	Kind Kind
	Of   []Column // a list's element, or an object's members
}

// A Kind is the type of a [Column].
type Kind int

// The kinds of column.
const (
	KindBool Kind = iota + 1
	KindInt
	KindFloat
	KindString
	KindList
	KindObject
)

// Group returns the value that [Fields.Lookup] finds as the name of a group: a
// string's text, or else the JSON. It is "" if the value is absent or null.
func (f Fields) Group(path string) string {
	switch value, _ := f.Lookup(path); {
	case value == "" || value == "null":
		return ""
	case value[0] == '"':
		return unquote(value)
	default:
		return value
	}
}
