package sample

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
)

// patience is how many documents may lack a field before it counts as misspelt.
const patience = 10_000

// checkSpelling fails if no document so far has had one of the expression's
// fields. It takes the last of them, to show which fields there are.
func (e *evaluator) checkSpelling(last refinedweb.Document) error {
	for i, path := range e.fields {
		if !e.found[i] && !slices.Contains(e.optional, path) {
			return &refinedweb.SettingsError{Err: fmt.Errorf(
				"there is no field %s. %s has these:\n  %s\nIf the field is only rare, give it a default, as in (%[1]s ?? 0)",
				path, last.Origin, strings.Join(siblings(last, path), ", "))}
		}
	}
	return nil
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
