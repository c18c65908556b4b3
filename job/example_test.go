package job_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/minhash"
)

func Example() {
	output, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(output)

	j := job.Job{
		Stages: []refinedweb.Stage{extract.Default().Stage(), minhash.Default().Stage()},
		Inputs: []string{"../examples/sample.warc"},
		Output: output,
	}
	report, err := j.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Files[0].Shard, report.Stages[2].Rejected)
	// Output: sample.jsonl.gz map[near_duplicate:1]
}
