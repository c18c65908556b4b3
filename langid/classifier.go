package langid

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
)

// Classifier makes a stage of any supervised fastText model. A document's score
// is the highest that the model gives to a label of Keep, or of Drop, whether or
// not that label is the likeliest. To score documents and drop none, use Keep
// with a Threshold of 0.
type Classifier struct {
	Name      string   `toml:"name" json:"name" comment:"The stage's name, in snake_case."`
	Model     string   `toml:"model" json:"model" comment:"A supervised fastText model, .bin or .ftz."`
	Keep      []string `toml:"keep" json:"keep" comment:"Keep a document only if one of these labels scores at least the threshold."`
	Drop      []string `toml:"drop" json:"drop" comment:"Instead of keep: drop a document if one of these labels scores over the threshold."`
	Threshold float64  `toml:"threshold" json:"threshold" comment:"From 0 to 1."`
	Field     string   `toml:"field" json:"field" comment:"The field that gets the score. Empty means the name and _score."`
	Limits    Limits   `toml:"limits" json:"limits" comment:"What a model file may cost."`
}

// Validate checks all that needs no model. [Classifier.Stage] also checks the labels.
func (c Classifier) Validate() error {
	switch snakeCase, _ := regexp.MatchString(`^[a-z][a-z0-9_]*$`, c.Name); {
	case !snakeCase:
		return fmt.Errorf("name is %q; it must be a word in snake_case", c.Name)
	case c.Model == "":
		return errors.New("model is empty; give the path of a fastText model")
	case (len(c.Keep) == 0) == (len(c.Drop) == 0):
		return errors.New("give labels in either keep or drop")
	case len(c.Drop) > 0 && c.Threshold == 0:
		return errors.New("threshold is 0, which would drop every document; with drop it must be over 0")
	case slices.Contains([]string{"text", "content", "raw_content", "url", "id"}, c.Field):
		return fmt.Errorf("field is %q, which the score would overwrite; choose a new name", c.Field)
	}
	return errors.Join(validateThreshold("threshold", c.Threshold), c.Limits.validate())
}

// Stage loads the model and returns the stage, whose reason to drop a document
// is its name and "_score". If the settings or the model are bad, the stage
// fails the run before it reads anything.
func (c Classifier) Stage() refinedweb.Stage {
	model, err := c.load()
	if err != nil {
		return refinedweb.Invalid(cmp.Or(c.Name, "classifier"), err)
	}
	labels, rule := slices.Concat(c.Keep, c.Drop), c.Name+"_score"
	c.Field, c.Model, c.Limits = cmp.Or(c.Field, rule), model.sha256, Limits{}
	return textstage.Step(c.Name, fingerprint.Of(c), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		m := refinedweb.Measure{Rule: rule, Value: model.Score(doc.Text, labels...), Limit: c.Threshold, Min: len(c.Keep) > 0, Score: true}
		doc.Fields.SetFloat(c.Field, m.Value)
		if notes.Measure(m); !m.Passes() {
			return refinedweb.Drop(rule)
		}
		return nil
	})
}

func (c Classifier) load() (*Model, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	model, err := c.Limits.Load(c.Model)
	if err != nil {
		return nil, err
	}
	return model, errors.Join(model.require("keep", c.Keep), model.require("drop", c.Drop))
}
