package langid

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fasttext"
)

const (
	englishText = "The ferry leaves the harbour at seven.\nMost of the passengers sleep until the islands come into view."
	germanText  = "Die Fähre verlässt den Hafen um sieben Uhr.\nDie meisten Fahrgäste schlafen, bis die Inseln zu sehen sind."
)

func runStage(t *testing.T, stage refinedweb.Stage, texts ...string) (kept []refinedweb.Document, _ *refinedweb.Report, _ error) {
	t.Helper()
	var docs []refinedweb.Document
	for _, text := range texts {
		docs = append(docs, refinedweb.Document{Text: text})
	}
	report, err := refinedweb.New(stage).Run(t.Context(), refinedweb.FromSeq(slices.Values(docs)),
		refinedweb.SinkFunc(func(doc refinedweb.Document) error {
			kept = append(kept, doc)
			return nil
		}))
	return kept, report, err
}

func filter(t *testing.T, threshold float64, languages ...string) *Filter {
	t.Helper()
	f, err := Config{Languages: languages, Threshold: threshold}.Load()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestStage(t *testing.T) {
	kept, report, err := runStage(t, Default().Stage(), englishText, germanText, " \r\n")
	if err != nil || len(kept) != 1 {
		t.Fatalf("kept %v, error %v", kept, err)
	}
	field, _ := kept[0].Fields.Get("language_score")
	if score, _ := strconv.ParseFloat(field, 64); kept[0].Fields.Text("language") != "en" || score != Embedded().Score(englishText, "en") {
		t.Errorf("fields %v", kept[0].Fields)
	}
	stage := report.Stages[1]
	if stage.Name != "language" || !maps.Equal(stage.Rejected, map[string]int64{"other_language": 1, "empty": 1}) ||
		!maps.Equal(stage.Notes.Counts, map[string]int64{"language:en": 1, "language:de": 1}) ||
		stage.Notes.Histograms[0].Rule != "language_score" {
		t.Errorf("report %+v, notes %+v", stage, stage.Notes)
	}
}

func TestThresholdIsInclusive(t *testing.T) {
	const text = "Hotel in Paris, menu"
	top := Embedded().Predict(text, 1)[0]
	for _, label := range []string{top.Label, Any} {
		for threshold, want := range map[float64]string{
			math.Nextafter(top.Score, 0): "", top.Score: "", math.Nextafter(top.Score, 1): "language_score",
		} {
			if got := filter(t, threshold, label).Check(text); got != (Verdict{top, want}) {
				t.Errorf("%s at %v: %+v", label, threshold, got)
			}
		}
	}
}

func TestLineEndsChangeNothing(t *testing.T) {
	f := filter(t, 0.65, "de", "en")
	for _, text := range []string{englishText, germanText} {
		want := f.Check(text)
		for _, end := range []string{"\r\n", "\n\n", "\r\n\r\n", " "} {
			if got := f.Check(strings.ReplaceAll(text+"\n", "\n", end)); got != want || got.Reason != "" {
				t.Errorf("with %q: %+v, want %+v", end, got, want)
			}
		}
	}
	if got := filter(t, 0, Any).Check(""); got != (Verdict{Reason: "empty"}) {
		t.Errorf("empty text: %+v", got)
	}
}

func TestTextGoesOnAfterEndOfLineWord(t *testing.T) {
	if got := Embedded().Predict("old price </s> "+germanText, 1); got[0].Label != "de" {
		t.Errorf("got %v", got)
	}
}

func TestLanguagesMayBeSpeltOtherwise(t *testing.T) {
	for spelling, want := range map[string]string{
		"eng": "en", "EN": "en", "en-US": "en", "English": "en", "__label__en": "en", " fr": "fr",
		"ger": "de", "spa": "es", "zho_Hans": "zh", "cmn": "zh", "iw": "he", "nb": "no",
	} {
		if got := Embedded().LabelsOf(spelling); !slices.Equal(got, []string{want}) {
			t.Errorf("%q: got %q, want %s", spelling, got, want)
		}
	}

	model := tinyModel(fasttext.Softmax)
	model.Labels[0].Text = "__label__eng_Latn"
	c := Config{Languages: []string{"en"}, Model: writeFile(t, string(encoded(model)))}
	kept, _, err := runStage(t, c.Stage(), "fine", "buy")
	if err != nil || len(kept) != 1 || kept[0].Fields.Text("language") != "eng_Latn" {
		t.Errorf("kept %v, error %v", kept, err)
	}
}

func TestThresholdOfOneLanguage(t *testing.T) {
	const doubtful = "Hotel in Paris, menu"
	label := Embedded().Predict(doubtful, 1)[0].Label
	c := Config{Languages: []string{Any}, Threshold: 1, Thresholds: map[string]float64{strings.ToUpper(label): 0}}
	kept, _, err := runStage(t, c.Stage(), doubtful, "Hotel в Paris, меню и бар")
	if err != nil || len(kept) != 1 || kept[0].Text != doubtful {
		t.Errorf("kept %v, error %v", kept, err)
	}
	c.Thresholds = map[string]float64{"englsh": 0.5}
	if _, err := c.Load(); err == nil || !strings.HasPrefix(err.Error(), "thresholds:") {
		t.Errorf("a misspelt label gave %v", err)
	}
}

func TestUnknownLanguageIsRefusedWithTheNearest(t *testing.T) {
	for wrong, want := range map[string]string{
		"englsh": "en", "hin_Latn": "hi", "jp": "ja", "cebb": "ceb",
	} {
		c := Default()
		c.Languages = []string{Any, wrong}
		_, _, err := runStage(t, c.Stage(), englishText)
		if err == nil || !strings.Contains(err.Error(), strconv.Quote(wrong)) || !strings.Contains(err.Error(), "are "+want+",") {
			t.Errorf("%q: error %v, want %s first", wrong, err, want)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	en, model := []string{"en"}, writeFile(t, string(encoded(tinyModel(fasttext.Softmax))))
	for want, stage := range map[string]refinedweb.Stage{
		"languages":        Config{}.Stage(),
		"threshold is 65":  Config{Languages: en, Threshold: 65}.Stage(),
		"threshold is NaN": Config{Languages: en, Threshold: math.NaN()}.Stage(),
		"negative":         Config{Languages: en, Limits: Limits{MaxNgram: -1}}.Stage(),
		"max_dimensions":   Config{Languages: en, Model: model, Limits: Limits{MaxDimensions: 1}}.Stage(),
		"missing.bin":      Config{Languages: en, Model: "missing.bin"}.Stage(),
		"name":             Classifier{Name: "My model", Model: model, Keep: en}.Stage(),
		"model is empty":   Classifier{Name: "a", Keep: en}.Stage(),
		"keep or drop":     Classifier{Name: "a", Model: model, Keep: en, Drop: en}.Stage(),
		"every document":   Classifier{Name: "a", Model: model, Drop: en}.Stage(),
		"overwrite":        Classifier{Name: "a", Model: model, Keep: en, Field: "text"}.Stage(),
		"are spam,":        Classifier{Name: "a", Model: model, Keep: []string{"scam"}}.Stage(),
	} {
		if err := refinedweb.New(stage).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestClassifier(t *testing.T) {
	model := writeFile(t, string(encoded(tinyModel(fasttext.Softmax))))
	texts := []string{"fine", "buy", "neither"}
	for _, c := range []struct {
		Classifier
		want []string
	}{
		{Classifier{Keep: []string{"good"}, Threshold: 0.5}, []string{"fine"}},
		{Classifier{Keep: []string{"good", "spam"}, Threshold: 0.5}, []string{"fine", "buy"}},
		{Classifier{Keep: []string{"spam"}, Threshold: 0.3}, []string{"buy", "neither"}},
		{Classifier{Drop: []string{"spam"}, Threshold: 0.5}, []string{"fine", "neither"}},
		{Classifier{Keep: []string{"good"}}, texts},
	} {
		c.Name, c.Model = "topic", model
		kept, report, err := runStage(t, c.Stage(), texts...)
		var got []string
		for _, doc := range kept {
			got = append(got, doc.Text)
			if _, ok := doc.Fields.Get("topic_score"); !ok {
				err = errors.Join(err, errors.New("no score"))
			}
		}
		if err != nil || !slices.Equal(got, c.want) || int(report.Stages[1].Rejected["topic_score"]) != len(texts)-len(got) {
			t.Errorf("%+v: kept %q, error %v", c, got, err)
		}
	}
}

func TestFingerprintFollowsTheModelNotItsPath(t *testing.T) {
	fingerprints := func(loss fasttext.Loss) [2]string {
		model, labels := writeFile(t, string(encoded(tinyModel(loss)))), []string{"good"}
		return [2]string{
			refinedweb.Describe(Config{Languages: labels, Model: model}.Stage()).Fingerprint,
			refinedweb.Describe(Classifier{Name: "a", Keep: labels, Model: model}.Stage()).Fingerprint,
		}
	}
	a, same, other := fingerprints(fasttext.Softmax), fingerprints(fasttext.Softmax), fingerprints(fasttext.OneVersusAll)
	if a != same || a[0] == other[0] || a[1] == other[1] {
		t.Errorf("fingerprints %v, %v, %v", a, same, other)
	}
}
