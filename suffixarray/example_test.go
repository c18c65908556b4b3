package suffixarray_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/suffixarray"
)

func ExampleBuild() {
	text := []byte("banana")
	sa, err := suffixarray.Build[int32](text)
	if err != nil {
		log.Fatal(err)
	}
	for i, shared := range suffixarray.LCP(text, sa) {
		fmt.Printf("%d %s\n", shared, text[sa[i]:])
	}
	// Output:
	// 0 a
	// 1 ana
	// 3 anana
	// 0 banana
	// 0 na
	// 2 nana
}

func ExampleConfig_Dedup() {
	config := suffixarray.Default()
	config.MinTokens, config.MinSpanChars = 6, 20 // short, for the example's sake
	results, err := config.Dedup(
		"The ferry leaves at noon. Sign up for our weekly newsletter!",
		"Sign up for our WEEKLY newsletter. Plums ripen early in August.",
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Printf("%q %v\n", result.Text, result.Spans)
	}
	// Output:
	// "The ferry leaves at noon." [{26 59 26 59}]
	// "Plums ripen early in August." [{0 33 0 33}]
}

func ExampleConfig_Stage() {
	config := suffixarray.Default()
	config.MinTokens, config.MinSpanChars = 6, 20
	config.Strategy, config.KeepFirst = suffixarray.Mask, true
	docs := slices.Values([]refinedweb.Document{
		{Text: "The ferry leaves at noon. Sign up for our weekly newsletter!"},
		{Text: "Sign up for our WEEKLY newsletter: plums ripen in August."},
	})
	for doc, err := range refinedweb.New(config.Stage()).All(context.Background(), refinedweb.FromSeq(docs)) {
		if err != nil {
			log.Fatal(err)
		}
		spans, _ := doc.Fields.Get("exact_spans")
		fmt.Println(spans)
	}
	// Output:
	// []
	// [[0,33]]
}
