package main

func init() {
	addVerb(20, verb{
		name:  "filter",
		short: "Apply the repetition, quality and line rules",
		example: `  refinedweb filter -o out --rejected shards/
  zcat shard.jsonl.gz | refinedweb filter -o - -`,
		stages:      []string{"repetition", "quality", "lines"},
		classifiers: true,
	}.command)
}
