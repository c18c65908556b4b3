package minhash_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/minhash"
)

const notice = "The ferry to the island leaves the north pier every hour from six in the morning until ten at night, and takes bicycles for free."

func Example() {
	docs := []refinedweb.Document{
		{URL: "https://harbour.example/ferry", Text: notice},
		{URL: "https://mirror.example/ferry", Text: notice + " Share!"},
		{URL: "https://harbour.example/tides", Text: "High water is at noon today, and an hour later tomorrow."},
	}
	pipeline := refinedweb.New(minhash.Default().Stage())
	for doc, err := range pipeline.All(context.Background(), refinedweb.FromSeq(slices.Values(docs))) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(doc.URL)
	}
	// Output:
	// https://harbour.example/ferry
	// https://harbour.example/tides
}

func ExampleIndex() {
	index, err := minhash.NewIndex(minhash.Default())
	if err != nil {
		log.Fatal(err)
	}
	index.Add("High water is at noon today, and an hour later tomorrow.")
	index.Add(notice)
	fmt.Println(index.Query("Timetable: " + notice))
	fmt.Println(index.Query("The museum is closed on Mondays and on public holidays."))
	// Output:
	// [1]
	// []
}

func ExampleSignature_Similarity() {
	config := minhash.Default()
	a, _ := config.Signature(notice)
	b, _ := config.Signature(notice + " Dogs must stay on deck, and on a lead.")
	fmt.Printf("%.1f\n", a.Similarity(b))
	// Output: 0.7
}
