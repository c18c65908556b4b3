package refinedweb_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
)

func Example() {
	source := refinedweb.FromSeq(slices.Values([]refinedweb.Document{{Text: " Rivers run. "}, {Text: "BUY NOW"}}))
	p := refinedweb.New(
		refinedweb.Filter("calm", func(doc refinedweb.Document) bool { return doc.Text != strings.ToUpper(doc.Text) }),
		refinedweb.Map("trim", func(doc refinedweb.Document) refinedweb.Document {
			doc.Text = strings.TrimSpace(doc.Text)
			return doc
		}),
	)
	for doc, err := range p.All(context.Background(), source) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %q\n", doc.Origin, doc.Text)
	}
	// Output: document:1 "Rivers run."
}

func ExampleStep() {
	short := refinedweb.Step("length", "v1", func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		words := refinedweb.Measure{Rule: "too_short", Value: float64(len(strings.Fields(doc.Text))), Limit: 3, Min: true}
		if notes.Measure(words); !words.Passes() {
			return refinedweb.Drop(words.Rule)
		}
		return nil
	})
	source := refinedweb.FromSeq(slices.Values([]refinedweb.Document{{Text: "Rivers run downhill."}, {Text: "Hello"}}))
	report, err := refinedweb.New(short).Run(context.Background(), source, refinedweb.SinkFunc(func(doc refinedweb.Document) error {
		fmt.Println(doc.Text)
		return nil
	}))
	fmt.Println(report.Stages[1].Rejected, err)
	// Output:
	// Rivers run downhill.
	// map[too_short:1] <nil>
}
