// Package fingerprint describes a stage's settings, so that a job can refuse
// to resume under others and say which one changed.
package fingerprint

import (
	"encoding/json"
	"fmt"
)

// Of returns the fingerprint of settings: a struct of all that affects the
// output. It should hold the hashes of models and lists, not their paths.
func Of[T any](settings T) string {
	text, err := json.Marshal(settings)
	if err != nil { // an infinite limit, which JSON cannot say
		return fmt.Sprintf("%+v", settings)
	}
	return string(text)
}
