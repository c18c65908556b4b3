// Pipeline mixes a stage of its own with the recipe's, and loops over the result.
//
//	go run ./examples/pipeline examples/sample.warc
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/minhash"
)

func main() {
	aboutBees := refinedweb.Filter("bees", func(doc refinedweb.Document) bool { return strings.Contains(doc.Text, "bees") })
	p := refinedweb.New(extract.Default().Stage(), filters.DefaultQuality().Stage(), aboutBees, minhash.Default().Stage())
	for doc, err := range p.All(context.Background(), corpus.Read(os.Args[1:]...)) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(doc.URL)
	}
}
