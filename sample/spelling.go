package sample

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
)

// patience is how many documents may lack a field before it counts as misspelt.
const patience = 10_000

// A spellCheck looks for an expression's fields in the documents of one input.
type spellCheck struct {
	unseen    []string
	documents int
	last      refinedweb.Document
}

func (e *expression) newSpellCheck() *spellCheck {
	isOptional := func(path string) bool { return slices.Contains(e.optional, path) }
	return &spellCheck{unseen: slices.DeleteFunc(slices.Clone(e.fields), isOptional)}
}

// see takes the next document. It fails once too many have lacked a field.
func (c *spellCheck) see(doc refinedweb.Document) error {
	if len(c.unseen) == 0 {
		return nil
	}
	c.unseen = slices.DeleteFunc(c.unseen, func(path string) bool {
		_, found := fieldValue(doc, path)
		return found
	})
	c.last = doc
	c.documents++
	if c.documents < patience {
		return nil
	}
	return c.err()
}

// err names a field that no document so far has had, and those that there are.
func (c *spellCheck) err() error {
	if len(c.unseen) == 0 || c.documents == 0 {
		return nil
	}
	path := c.unseen[0]
	return mistake("there is no field %s. %s has these:\n  %s\nText needs quotes. If the field is only rare, give it a default, as in (%[1]s ?? 0)",
		path, c.last.Origin, strings.Join(siblings(c.last, path), ", "))
}

// siblings lists the fields beside the one at path.
func siblings(doc refinedweb.Document, path string) []string {
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		var members map[string]json.RawMessage
		object, _ := doc.Fields.Lookup(path[:dot])
		if json.Unmarshal([]byte(object), &members) == nil && len(members) > 0 {
			names := slices.Sorted(maps.Keys(members))
			names[0] = "in " + path[:dot] + ": " + names[0]
			return names
		}
	}
	names := []string{"text"}
	for _, field := range doc.Fields {
		if !field.IsText() {
			names = append(names, field.Name)
		}
	}
	return names
}
