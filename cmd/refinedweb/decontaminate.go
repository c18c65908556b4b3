package main

import (
	"slices"

	"github.com/refinedweb-go/refinedweb/mdr"
)

func init() {
	addVerb(35, verb{
		name:  "decontaminate",
		short: "Remove documents that hold the items of benchmarks",
		example: `  refinedweb decontaminate -o out --benchmark gsm8k.jsonl --benchmark mmlu/ shards/
  refinedweb decontaminate -o out --benchmark exam.parquet --benchmark-fields frage,antwort --annotate shards/`,
		stages: []string{"decontaminate"},
	}.command)
	addFlagGroup(benchmarkFlags)
}

func benchmarkFlags(s *settings) {
	files := s.flags.StringArray("benchmark", nil, "drop documents that hold an item of this `file` or folder (JSON Lines or Parquet); repeatable")
	s.on("benchmark", func(c *mdr.Config) {
		c.Decontaminate.Files = slices.Concat(c.Decontaminate.Files, *files)
		c.Add("decontaminate")
	}).showWith("decontaminate")

	fields := s.flags.StringSlice("benchmark-fields", nil, "the benchmarks' `fields`, as QUESTION,ANSWER,..., where they are not the usual ones")
	s.on("benchmark-fields", func(c *mdr.Config) { c.Decontaminate.Fields = trimmed(*fields) }).needs("decontaminate")
}
