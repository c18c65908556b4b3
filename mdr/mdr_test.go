package mdr_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/mdr"
)

func Example() {
	config, err := mdr.Preset("raw")
	if err != nil {
		log.Fatal(err)
	}
	config.Language.Languages = []string{"de"}
	for doc, err := range refinedweb.New(config.Stage()).All(context.Background(), corpus.Read("../examples/sample.warc")) {
		fmt.Println(doc.URL, err)
	}
	// Output: https://kalender.example/apfelernte <nil>
}

func toml(t *testing.T, c mdr.Config) string {
	text, err := c.TOML()
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestPresetsRoundTripAndRun(t *testing.T) {
	for _, name := range mdr.PresetNames() {
		preset, err := mdr.Preset(name)
		if err != nil {
			t.Fatal(err)
		}
		loaded := mdr.Default()
		if err := loaded.ReadTOML(strings.NewReader(toml(t, preset))); err != nil || toml(t, loaded) != toml(t, preset) {
			t.Errorf("%s does not survive TOML: %v", name, err)
		}
		loaded.URL.Blocklist = "" // tests download nothing
		loaded.Language.Model = ""
		loaded.MinHash.Keep = mdr.Default().MinHash.Keep
		if name == "dclm" {
			loaded.Classify("en", "../langid/model.ftz")
			loaded.Top.Keep = "100%"
		}
		if name == "fineweb2" {
			loaded.Language.Languages = []string{"en"}
		}
		var urls []string
		for doc, err := range refinedweb.New(loaded.Stage()).All(t.Context(), corpus.Read("../examples/sample.warc")) {
			if err != nil {
				t.Fatal(name, err)
			}
			urls = append(urls, doc.URL)
		}
		if !slices.Contains(urls, "https://almanac.example/bees-in-winter") || slices.Contains(urls, "https://kalender.example/apfelernte") {
			t.Errorf("%s keeps %v", name, urls)
		}
	}
}

func TestTOMLChangesOnlyWhatItNames(t *testing.T) {
	got, want := mdr.Default(), mdr.Default()
	if err := got.ReadTOML(strings.NewReader("[quality.languages.de]\nmax_mean_word_length = 20\n[url]\nhard_words = ['x']")); err != nil {
		t.Fatal(err)
	}
	german := want.Quality.Languages["de"]
	german.MaxMeanWordLength = 20
	want.Quality.Languages["de"], want.URL.HardWords = german, []string{"x"}
	if toml(t, got) != toml(t, want) || toml(t, mdr.Default()) == toml(t, want) {
		t.Errorf("German is now %+v", got.Quality.Languages["de"])
	}
}

func TestTokenCount(t *testing.T) {
	source := refinedweb.FromSeq(slices.Values([]refinedweb.Document{{Text: "Hello, world!"}}))
	var got string
	for doc, err := range refinedweb.New(mdr.TokenCount()).All(t.Context(), source) {
		if err != nil {
			t.Fatal(err)
		}
		got, _ = doc.Fields.Get("token_count")
	}
	if got != "4" {
		t.Errorf("token_count is %s", got)
	}
}
