package mdr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/langid"
)

func init() {
	define(definition[langid.Classifier]{load: loadClassifier})
}

// The name and the usual field of the classifier that a recipe may expect.
const (
	classifierName  = "classifier"
	classifierField = classifierName + "_score"
)

// Classify adds the stage "classifier", which drops nothing, and writes a fastText
// model's score for a label to the field LABEL_score. Top then ranks by that score,
// unless it has been told to rank by something else.
func (c *Config) Classify(label, model string) {
	field := label + "_score"
	others := slices.DeleteFunc(slices.Clone(c.Classifiers), isTheClassifier)
	c.Classifiers = append(others, langid.Classifier{Name: classifierName, Model: model, Keep: []string{label}, Field: field})
	if c.Top.Keep != "" && (c.Top.By == "" || c.Top.By == classifierField) {
		c.Top.By = field
	}
}

func isTheClassifier(c langid.Classifier) bool { return c.Name == classifierName }

// checkClassifier refuses a recipe that has a place for a classifier, and none in it.
func (c Config) checkClassifier() error {
	if slices.Contains(c.Order, classifierName) && !slices.ContainsFunc(c.Classifiers, isTheClassifier) {
		return errors.New("this recipe ranks documents by a fastText model: name it with --classifier LABEL=MODEL")
	}
	return nil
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
	role := "Classifier"
	if !isTheClassifier(c) {
		role += " " + c.Name
	}
	used := map[string]string{role: fmt.Sprintf("%s, SHA-256 %s", c.Model, hash)}
	return loaded{stage: c.Stage(), used: used}, nil
}
