package mdr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/mdr"
)

func TestTOMLMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[quality]\nmin_words\u00a0= 5":                    "line 2, column 10: there is a no-break space",
		"[quality]\nmin_words =\u00a05":                    "no-break space",
		"[quality]\nmin_words = 5\u00a0":                   "no-break space",
		"\u00a0[quality]":                                  "no-break space",
		"[extract]\nengine = “fast”":                       "curly quote",
		"[quality]\nmin_words = −5":                        "'−' (U+2212)",
		"[quality]\nmin_words = '5'":                       "line 2: quality.min_words must be a whole number, without quotes",
		"[quality]\nmin_words = 5.5":                       "whole number",
		"[quality.languages.de]\nmax_mean_word_length='9'": "must be a number",
		"[remote]\ns3_anonymous = 'yes'":                   "true or false",
		"stages = 'url'":                                   "stages must be a list in [brackets]",
		"stages = [1]":                                     "text between quotes",
		"quality = 3":                                      "quality must be a table",
		"[[classifier]]\nname = 3":                         "classifier.name must be text",
		"[remote]\ntoken = 'SECRET'\nretries = ":           "line 3",
		"[remote]\ntoken = SECRET":                         "line 2, column 9: text must stand between quotes",
	} {
		c := mdr.Default()
		got := fmt.Sprint(c.ReadTOML(strings.NewReader(text)))
		if !strings.Contains(got, want) || strings.Contains(got, "SECRET") || strings.Contains(got, "struct") {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestTOMLHoldsNoSecret(t *testing.T) {
	c := mdr.Default()
	if err := c.ReadTOML(strings.NewReader("[remote]\ntoken = 'SECRET'\nbase_url = 'https://me:SECRET@a.test/b?key=SECRET'")); err != nil {
		t.Fatal(err)
	}
	if text := toml(t, c); strings.Contains(text, "SECRET") || !strings.Contains(text, "https://a.test/b") {
		t.Error(text)
	}
}
