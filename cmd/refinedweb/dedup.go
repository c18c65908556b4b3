package main

func init() {
	addVerb(30, verb{
		name:  "dedup",
		short: "Remove near-duplicate documents and repeated passages",
		example: `  refinedweb dedup -o out --memory 256MiB c4/en
  refinedweb dedup -o out --against old-corpus/ --keep newest --counts new-crawl/`,
		stages: []string{"minhash", "exact"},
	}.command)
}
