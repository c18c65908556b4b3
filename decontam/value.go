package decontam

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
)

// textMembers hold the text of an object, whose other members are then labels or offsets.
var textMembers = strings.Fields(`stem text content value aliases spans choices input_text`)

// A value is JSON.
type value string

// stringOrNonFinite matches a string, or one of the numbers that Python adds to JSON.
var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// strict returns v with null for each NaN or Infinity, which package json refuses.
func (v value) strict() []byte {
	if !strings.Contains(string(v), "NaN") && !strings.Contains(string(v), "Infinity") {
		return []byte(v)
	}
	return stringOrNonFinite.ReplaceAllFunc([]byte(v), func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return []byte("null")
	})
}

// members returns an object's members, sorted by name, and nothing for another value.
func (v value) members() (members refinedweb.Fields) {
	var object map[string]json.RawMessage
	if strings.HasPrefix(string(v), "{") && json.Unmarshal(v.strict(), &object) == nil {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			members = append(members, refinedweb.Field{Name: name, Value: string(object[name])})
		}
	}
	return members
}

// elements returns a list's elements, and nothing for another value.
func (v value) elements() (elements []value) {
	var list []json.RawMessage
	if strings.HasPrefix(string(v), "[") && json.Unmarshal(v.strict(), &list) == nil {
		for _, element := range list {
			elements = append(elements, value(element))
		}
	}
	return elements
}

// isMissing reports whether v is null, or the NaN that pandas writes for it.
func (v value) isMissing() bool { return v == "null" || v == "NaN" }

// texts returns the strings, numbers and truth values in v.
func (v value) texts() (texts []string) {
	if v == "" || v.isMissing() {
		return nil
	}
	switch v[0] {
	case '"':
		return []string{refinedweb.Fields{{Value: string(v)}}.Text("")}
	case '[':
		for _, element := range v.elements() {
			texts = append(texts, element.texts()...)
		}
		return texts
	case '{':
		return objectTexts(v.members())
	}
	return []string{string(v)}
}

func objectTexts(members refinedweb.Fields) (texts []string) {
	if members.Text("role") == "system" {
		return nil
	}
	isText := func(f refinedweb.Field) bool { return slices.Contains(textMembers, strings.ToLower(f.Name)) }
	hasText := slices.ContainsFunc(members, isText)
	for _, member := range members {
		if !hasText || isText(member) {
			texts = append(texts, value(member.Value).texts()...)
		}
	}
	return texts
}

// follow returns the values at a dotted path, through any lists on the way.
func follow(fields refinedweb.Fields, dotted string) (found []value) {
	if whole, ok := fields.Get(dotted); ok {
		return []value{value(whole)}
	}
	first, rest, _ := strings.Cut(dotted, ".")
	inner, _ := fields.Get(first)
	for _, v := range append(value(inner).elements(), value(inner)) {
		if members := v.members(); members != nil {
			found = append(found, follow(members, rest)...)
		}
	}
	return found
}

// firstOf returns the value of the first of names that fields have, in any case.
// It prefers one that is neither null nor empty.
func firstOf(fields refinedweb.Fields, names []string) (found value, ok bool) {
	for _, name := range names {
		for _, field := range fields {
			if !strings.EqualFold(field.Name, name) {
				continue
			}
			if !value(field.Value).isMissing() && field.Value != `""` {
				return value(field.Value), true
			}
			ok = true
		}
	}
	return "", ok
}
