package refinedweb_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
)

// withSpans makes a document of a text whose spans are in [brackets].
func withSpans(marked string) (doc refinedweb.Document) {
	characters, bytes := [][2]int{}, [][2]int{}
	for i, part := range strings.Split(strings.ReplaceAll(marked, "]", "["), "[") {
		before := doc.Text
		doc.Text += part
		if i%2 == 1 {
			characters = append(characters, [2]int{utf8.RuneCountInString(before), utf8.RuneCountInString(doc.Text)})
			bytes = append(bytes, [2]int{len(before), len(doc.Text)})
		}
	}
	for name, spans := range map[string][][2]int{refinedweb.SpansField: characters, refinedweb.ByteSpansField: bytes} {
		data, _ := json.Marshal(spans)
		doc.Fields.SetJSON(name, string(data))
	}
	return doc
}

func spansOf(doc refinedweb.Document) string {
	characters, _ := doc.Fields.Get(refinedweb.SpansField)
	bytes, _ := doc.Fields.Get(refinedweb.ByteSpansField)
	return fmt.Sprint(doc.Text, characters, bytes)
}

func TestSpansFollowAnEdit(t *testing.T) {
	const own, footer = "Ein eigener Satz über Öfen und Äpfel.", "Thé same footer stands on every page."
	for _, c := range [][2]string{
		{"Menü\n" + own + "\n[" + footer + "]\nShare", own + "\n[" + footer + "]"},
		{own + "\n[" + footer + "]", own},
		{"[" + footer + "]\nAd\n" + own + "\nAd\n[" + footer + "]", "[" + footer + "]\n" + own + "\n[" + footer + "]"},
		{"[Write to ada@mill.test today. " + footer + "] End", "[Write to email@example.com today. " + footer + "] End"},
		{"First. [The footer that goes away whole.] The rest.", "First. The rest."},
		{"[" + footer + "\nAnd a second line of it.]", "[" + footer + "]"},
		{"é[" + footer + "]é", "è[" + footer + "]ĩ"},
	} {
		want := withSpans(c[1])
		direct := withSpans(c[0])
		direct.Edit(want.Text)
		if spansOf(direct) != spansOf(want) {
			t.Errorf("Edit gives %q, want %q", spansOf(direct), spansOf(want))
		}

		edit := refinedweb.Step("edit", "", func(doc *refinedweb.Document, _ *refinedweb.Notes) error {
			doc.Text = want.Text
			return nil
		})
		for stage, want := range map[*refinedweb.Stage]refinedweb.Document{&edit: want, new(refinedweb.Annotate(edit)): withSpans(c[0])} {
			for got, err := range refinedweb.Apply(t.Context(), slices.Values([]refinedweb.Document{withSpans(c[0])}), *stage) {
				if err != nil || spansOf(got) != spansOf(want) {
					t.Errorf("a step gives %q and %v, want %q", spansOf(got), err, spansOf(want))
				}
			}
		}
	}
}

func TestSpansStayInsideTheTextUnderAnyEdit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"é", "è", "界", "a", " ", "\n", "a line of more than twenty bytes", "二十バイトより長い文です"}
	piece := func() string { return pieces[random.IntN(len(pieces))] }
	for range 2000 {
		var marked, edited string
		for i := range 24 {
			kept := piece()
			marked += kept + []string{"", "[", "", "]"}[i%4]
			edited += []string{kept, kept, kept, "", piece()}[random.IntN(5)]
		}
		doc := withSpans(marked)
		doc.Edit(edited)
		value, _ := doc.Fields.Get(refinedweb.ByteSpansField)
		var spans [][2]int
		if err := json.Unmarshal([]byte(value), &spans); err != nil {
			t.Fatal(err)
		}
		end := 0
		for _, s := range spans {
			if s[0] < end || s[1] <= s[0] || s[1] > len(edited) || !utf8.ValidString(edited[s[0]:s[1]]) {
				t.Fatalf("%q became %q, with the spans %s", marked, edited, value)
			}
			end = s[1]
		}
	}
}
