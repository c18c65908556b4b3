// Perdomain keeps at most three documents of each domain. It shows a stage that
// sees the whole corpus (stage.go), in a pipeline and in a job.
//
//	perdomain < in.jsonl > out.jsonl
//	perdomain -o out shards/
//	perdomain -o out --slurm shards/
package main

import (
	"context"
	"log"
	"os"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job"
)

func main() {
	stage := PerDomain(3)
	if len(os.Args) > 1 {
		job.Main(stage)
	}
	_, err := refinedweb.New(stage).Run(context.Background(), corpus.Read("-"), corpus.NewWriter(os.Stdout, corpus.JSONL))
	if err != nil {
		log.Fatal(err)
	}
}
