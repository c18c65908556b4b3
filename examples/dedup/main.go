// Dedup deduplicates C4 or Pile shards against each other in 256 MiB. Each shard
// keeps its name, format and other fields, and a second run resumes the first.
//
//	go run ./examples/dedup out c4/en/*.json.gz
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/minhash"
	"github.com/refinedweb-go/refinedweb/suffixarray"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: dedup OUTPUT SHARD...")
	}
	j := job.Job{
		Stages: []refinedweb.Stage{minhash.Default().Stage(), suffixarray.Default().Stage()},
		Output: os.Args[1],
		Inputs: os.Args[2:],
		Memory: 256 << 20,
	}
	report, err := j.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range report.Files {
		fmt.Printf("%s: kept %d of %d documents\n", file.Shard, file.DocsOut, file.DocsIn)
	}
}
