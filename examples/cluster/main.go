// Cluster is a whole command around the recipe and a stage of its own. It
// resumes, reads remote input, and moves to a cluster by one flag.
//
//	go build ./examples/cluster
//	./cluster -o out examples/sample.warc
//	./cluster -o out --slurm warc.paths.gz
package main

import (
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/mdr"
)

func main() {
	secure := refinedweb.Filter("https", func(doc refinedweb.Document) bool { return strings.HasPrefix(doc.URL, "https:") })
	job.Main(secure, mdr.Default().Stage())
}
