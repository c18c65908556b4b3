package main

func init() {
	addVerb(10, verb{
		name:  "run",
		short: "Run the whole recipe; text input skips extract",
		example: `  refinedweb run -o out crawl/*.warc.gz
  refinedweb run -o out --extractor fast --lang de --blocklist ut1 crawl/
  refinedweb run -o part1 --part 1/100 --slurm warc.paths.gz
  refinedweb run -o - --stages none shard.parquet`,
	}.command)
}
