package langid

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fasttext"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// Any accepts every language when it is among [Config.Languages]. The threshold still holds.
const Any = "any"

const (
	stageName = "language"

	reasonEmpty    = "empty"
	reasonLanguage = "other_language"
	reasonScore    = "language_score"
)

// Config says which languages to keep.
type Config struct {
	Languages  []string           `toml:"languages" json:"languages" comment:"Labels of the languages to keep, such as en and de, or any."`
	Threshold  float64            `toml:"threshold" json:"threshold" comment:"Drop a document whose likeliest language scores less than this."`
	Thresholds map[string]float64 `toml:"thresholds,omitempty" json:"thresholds,omitempty" comment:"Thresholds for single languages, by label."`
	ProseOnly  bool               `toml:"prose_only" json:"prose_only,omitempty" comment:"Judge the prose, and pass over fenced code and TeX. The paper judges all of the text."`
	Model      string             `toml:"model" json:"model" comment:"A fastText model, .bin or .ftz. Empty means the embedded one."`
	Limits     Limits             `toml:"limits" json:"limits" comment:"What a model file may cost."`
}

// Default keeps English at a score of 0.65 or more, by the embedded model.
func Default() Config {
	return Config{Languages: []string{"en"}, Threshold: 0.65, ProseOnly: true, Limits: DefaultLimits()}
}

// Validate checks all that needs no model. [Config.Load] also checks the labels.
func (c Config) Validate() error {
	if len(c.Languages) == 0 {
		return errors.New(`languages is empty; give labels such as "en", or "any"`)
	}
	errs := []error{validateThreshold("threshold", c.Threshold), c.Limits.validate()}
	for _, label := range slices.Sorted(maps.Keys(c.Thresholds)) {
		errs = append(errs, validateThreshold("thresholds."+label, c.Thresholds[label]))
	}
	return errors.Join(errs...)
}

func validateThreshold(key string, threshold float64) error {
	if threshold >= 0 && threshold <= 1 {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be from 0 to 1", key, threshold)
}

// Load reads the model and returns the filter. A language may be spelt otherwise
// than the model's label: "en" finds "eng_Latn". One that the model lacks is
// refused, naming the nearest labels.
func (c Config) Load() (*Filter, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	f := &Filter{threshold: c.Threshold, thresholds: map[string]float64{}, proseOnly: c.ProseOnly}
	var err error
	if c.Model == "" {
		f.model = Embedded()
	} else if f.model, err = c.Limits.Load(c.Model); err != nil {
		return nil, err
	}
	for _, language := range c.Languages {
		labels := []string{Any}
		if language != Any {
			labels = f.model.LabelsOf(language)
		}
		if labels == nil {
			return nil, f.model.lacks("languages", language)
		}
		f.languages = append(f.languages, labels...)
	}
	f.languages = slices.Compact(slices.Sorted(slices.Values(f.languages)))
	if err := f.setThresholds(c.Thresholds); err != nil {
		return nil, err
	}
	return f, nil
}

// setThresholds gives each of the model's labels its language's threshold.
// Languages that the model lacks are passed over, so that one table serves any model.
func (f *Filter) setThresholds(thresholds map[string]float64) error {
	if len(thresholds) == 0 {
		return nil
	}
	byLabel := maps.Clone(thresholds)
	for _, language := range slices.Sorted(maps.Keys(thresholds)) {
		code := langtag.Canonical(language)
		if code == "" || code == langtag.Other {
			if err := f.model.require("thresholds", []string{language}); err != nil {
				return err
			}
		} else if _, set := byLabel[code]; !set {
			byLabel[code] = thresholds[language]
		}
	}
	for _, label := range f.model.labels {
		if threshold, ok := langtag.Find(byLabel, label); ok {
			f.thresholds[label] = threshold
		}
	}
	return nil
}

// Stage loads the model and returns [Filter.Stage], or a stage that fails the
// run before it reads anything.
func (c Config) Stage() refinedweb.Stage {
	f, err := c.Load()
	if err != nil {
		return refinedweb.Invalid(stageName, err)
	}
	return f.Stage()
}

// Filter is a [Config] with its model loaded. It is safe for concurrent use.
type Filter struct {
	model      *Model
	languages  []string
	threshold  float64
	thresholds map[string]float64 // by the model's labels
	proseOnly  bool
}

// Verdict is a text's likeliest language, and the reason to drop the text:
// "other_language", "language_score", "empty", or "" to keep it.
type Verdict struct {
	Prediction
	Reason string `json:"reason,omitempty"`
}

// Model returns the model in use.
func (f *Filter) Model() *Model { return f.model }

// Check judges a text or, under [Config.ProseOnly], its prose.
func (f *Filter) Check(text string) Verdict {
	if !f.proseOnly {
		return f.checkAll(text)
	}
	prose := verbatim.ProseOf(text)
	v := f.checkAll(prose.Text)
	if v.Reason == "" && prose.Suspect != "" {
		if suspect := f.checkAll(prose.Suspect); suspect.Reason != "" {
			return suspect
		}
	}
	return v
}

func (f *Filter) checkAll(text string) Verdict {
	top := f.model.Predict(text, 1)
	if len(top) == 0 || strings.TrimLeftFunc(text, fasttext.IsSpace) == "" {
		return Verdict{Reason: reasonEmpty}
	}
	v := Verdict{Prediction: top[0]}
	switch {
	case !slices.Contains(f.languages, v.Label) && !slices.Contains(f.languages, Any):
		v.Reason = reasonLanguage
	case v.Score < f.thresholdOf(v.Label):
		v.Reason = reasonScore
	}
	return v
}

func (f *Filter) thresholdOf(label string) float64 {
	if threshold, ok := f.thresholds[label]; ok {
		return threshold
	}
	return f.threshold
}

// Stage returns the stage "language". It sets the fields language and
// language_score, on the documents that it drops too, and counts each language
// as "language:" and its label.
func (f *Filter) Stage() refinedweb.Stage {
	settings := fingerprint.Of(struct {
		Languages  []string           `json:"languages"`
		Threshold  float64            `json:"threshold"`
		Model      string             `json:"model"`
		ProseOnly  bool               `json:"prose_only,omitempty"`
		Thresholds map[string]float64 `json:"thresholds,omitempty"`
	}{f.languages, f.threshold, f.model.sha256, f.proseOnly, f.thresholds})
	step := textstage.Step(stageName, settings, func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		v := f.Check(doc.Text)
		if v.Reason == reasonEmpty {
			return refinedweb.Drop(v.Reason)
		}
		doc.Fields.SetText(langtag.Field, v.Label)
		doc.Fields.SetFloat("language_score", v.Score)
		notes.Count("language:"+v.Label, 1)
		if v.Reason != reasonLanguage { // the histogram shows what moving the threshold would do
			notes.Measure(refinedweb.Measure{Rule: reasonScore, Value: v.Score, Limit: f.thresholdOf(v.Label), Min: true, Score: true})
		}
		if v.Reason != "" {
			return refinedweb.Drop(v.Reason)
		}
		return nil
	})
	return refinedweb.With(step, func(info *refinedweb.Info) {
		info.Rules = []string{reasonScore}
		info.Columns = []refinedweb.Column{{Name: langtag.Field, Kind: refinedweb.KindString}, {Name: "language_score", Kind: refinedweb.KindFloat}}
	})
}
