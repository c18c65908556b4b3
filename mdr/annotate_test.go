package mdr_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/mdr"
)

// outcomes runs a config, and returns what it keeps and why it drops the rest.
func outcomes(t *testing.T, c mdr.Config, docs []refinedweb.Document) (kept []refinedweb.Document, reasons map[refinedweb.Origin]string) {
	reasons = map[refinedweb.Origin]string{}
	p := refinedweb.New(c.Stage())
	p.Rejected = refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		reasons[doc.Origin] = doc.Fields.Text("rejected_reason")
		return nil
	})
	for doc, err := range p.All(t.Context(), refinedweb.FromSeq(slices.Values(docs))) {
		if err != nil {
			t.Fatal(err)
		}
		kept = append(kept, doc)
	}
	return kept, reasons
}

func TestTheVerdictIsWhatFilteringWouldDo(t *testing.T) {
	docs := goldenTexts(t)
	for _, stages := range [][]string{
		{"repetition", "quality", "lines"},
		{"language", "repetition", "lines", "c4", "fineweb", "pii"}, // the later rules see earlier edits
		{"quality", "copies", "minhash"},
	} {
		c := mdr.Default()
		c.Only(stages...)
		c.Language.Languages = []string{"en", "de"}
		_, want := outcomes(t, c, docs)
		c.Annotate = true
		annotated, dropped := outcomes(t, c, docs)
		if len(dropped) > 0 || len(want) == 0 || len(want) == len(docs) {
			t.Fatalf("%v: annotating drops %d, and filtering %d", stages, len(dropped), len(want))
		}
		var rules []string
		for i, doc := range annotated {
			if verdict := doc.Fields.Text("verdict"); verdict != want[doc.Origin] || doc.Text != docs[i].Text {
				t.Fatalf("%v: %s has the verdict %q, want %q, or was edited", stages, doc.Origin, verdict, want[doc.Origin])
			}
			object, _ := doc.Fields.Get("signals")
			var signals map[string]*float64
			err := json.Unmarshal([]byte(object), &signals)
			if i == 0 {
				rules = slices.Sorted(maps.Keys(signals))
			}
			if err != nil || len(rules) < 10 || !slices.Equal(slices.Sorted(maps.Keys(signals)), rules) {
				t.Fatalf("%v: %s has the signals %s: %v", stages, doc.Origin, object, err)
			}
		}

		again, _ := outcomes(t, c, annotated)
		for i, doc := range again {
			before, _ := annotated[i].Fields.Get("signals")
			if after, _ := doc.Fields.Get("signals"); after != before {
				t.Fatalf("%v: annotating again gives %s", stages, after)
			}
		}
	}
}

func TestAnnotatingKeepsPagesThatAreBlockedOrEmpty(t *testing.T) {
	c := mdr.Default()
	c.Annotate = true
	got, _ := outcomes(t, c, []refinedweb.Document{
		{URL: "https://en.wikipedia.org/wiki/Bee", Page: goldenPages(t)[0].Page},
		{URL: "https://empty.example/", Page: &refinedweb.Page{Body: []byte("<html></html>")}},
	})
	if len(got) != 2 || got[0].Text == "" || got[0].Fields.Text("verdict") == "" || got[1].Page != nil || got[1].Fields.Text("verdict") != "no_text" {
		t.Errorf("got %+v", got)
	}
}
