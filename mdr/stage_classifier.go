package mdr

import (
	"fmt"

	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/langid"
)

func init() {
	define(definition[langid.Classifier]{load: loadClassifier})
}

// classifierParts returns a stage for each classifier, under its own name.
func classifierParts(classifiers []langid.Classifier) []part {
	parts := make([]part, len(classifiers))
	for i := range classifiers {
		parts[i] = newPart(classifiers[i].Name, &classifiers[i])
		parts[i].always = true
	}
	return parts
}

func loadClassifier(c langid.Classifier) (loaded, error) {
	hash, err := fingerprint.File(c.Model)
	if err != nil {
		return loaded{}, err
	}
	used := map[string]string{"Classifier " + c.Name: fmt.Sprintf("%s, SHA-256 %s", c.Model, hash)}
	return loaded{stage: c.Stage(), used: used}, nil
}
