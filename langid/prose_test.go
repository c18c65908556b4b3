package langid_test

import (
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/langid"
)

func TestLanguageIsThatOfTheProse(t *testing.T) {
	const (
		english = "The function below opens the file and returns an error if it cannot be read.\n"
		german  = "Die folgende Funktion öffnet die Datei und liest alle ihre Zeilen.\n"
	)
	code := "```\n" + strings.Repeat("with open(the_file) as f: print(\"this is the first line of the file\")\n", 10) + "```"
	filter, err := langid.Default().Load()
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		english + code: "",
		german + code:  "other_language",
		code:           "empty",
		english + "```\n" + strings.Repeat(german, 10) + "```": "other_language",
	} {
		if got := filter.Check(text); got.Reason != want {
			t.Errorf("%.40q: got %+v, want the reason %q", text, got, want)
		}
	}
}
