package main

import (
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/mdr"
)

func init() {
	addVerb(40, verb{
		name:  "index",
		short: "Save an index of a protected corpus, for --against",
		example: `  refinedweb index -o old-index old-corpus/
  refinedweb dedup -o out --against old-index new-crawl/`,
		stages: []string{"minhash", "exact"},
		prepare: func(c *job.Command, _ *mdr.Config) error {
			c.IndexOnly = true
			return nil
		},
	}.command)
}
