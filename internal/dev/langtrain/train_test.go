package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/langid"
)

func TestTrainedModelLoadsAndLearns(t *testing.T) {
	texts := [][2]string{
		{english, "the river runs past the old mill and the children watch the water from the bridge"},
		{"fi", "joki virtaa vanhan myllyn ohi ja lapset katselevat vettä sillalta"},
		{"ru", "река течёт мимо старой мельницы и дети смотрят на воду с моста"},
	}
	var languages []*language
	for _, text := range texts {
		l := &language{label: text[0], weight: 1}
		l.lines[prose], l.bytes[prose] = []string{text[1]}, len(text[1])
		languages = append(languages, l)
	}
	config := modelConfig()
	config.Buckets = 5000
	path := filepath.Join(t.TempDir(), "model.ftz")
	if err := config.Fit(t.Context(), path, examples(languages, langid.Embedded(), 2000)); err != nil {
		t.Fatal(err)
	}
	model, err := langid.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		if top := model.Predict(text[1], 1)[0]; top.Label != text[0] || top.Score < 0.65 {
			t.Errorf("%s: %+v", text[0], top)
		}
	}
}

func TestMessagesLoseTheirMarkup(t *testing.T) {
	lines, err := mediaWikiLines([]byte(`{"@metadata": {"authors": []},
		"a": "<b>$1</b> {{PLURAL:$1|Seite|Seiten}} im [[Special:Log|Logbuch]] https://example.com/x"}`))
	if err != nil || len(lines) != 1 || !slices.Equal(strings.Fields(lines[0]), []string{"Seite", "Seiten", "im", "Logbuch"}) {
		t.Errorf("lines %q, error %v", lines, err)
	}
}
