// Crawl turns WARC files into one dataset file, by the whole recipe.
//
//	go run ./examples/crawl dataset.jsonl.zst examples/sample.warc
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/mdr"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: crawl OUTPUT WARC...")
	}
	p := refinedweb.New(mdr.Default().Stage())
	report, err := p.Run(context.Background(), corpus.Read(os.Args[2:]...), corpus.Create(os.Args[1]))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report)
}
