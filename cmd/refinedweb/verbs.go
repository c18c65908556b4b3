package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/mdr"
)

// A verb runs some stages of the recipe as a job.
type verb struct {
	name, short, example string
	stages               []string // if nil, those of the preset or config
	index                bool
}

var verbs = []verb{
	{
		name: "run", short: "Run the whole recipe; text input skips extract",
		example: `  refinedweb run -o out crawl/*.warc.gz
  refinedweb run -o out --extractor fast --lang de --blocklist ut1 crawl/
  refinedweb run -o part1 --part 1/100 --slurm warc.paths.gz
  refinedweb run -o - --stages none shard.parquet`,
	},
	{
		name: "filter", short: "Apply the repetition, quality and line rules", stages: []string{"repetition", "quality", "lines"},
		example: `  refinedweb filter -o out --rejected shards/
  zcat shard.jsonl.gz | refinedweb filter -o - -`,
	},
	{
		name: "dedup", short: "Remove near-duplicate documents and repeated passages", stages: []string{"minhash", "exact"},
		example: `  refinedweb dedup -o out --memory 256MiB c4/en
  refinedweb dedup -o out --against test-sets/ --exact drop-any new-crawl/`,
	},
	{
		name: "index", short: "Save an index of a protected corpus, for --against", stages: []string{"minhash", "exact"}, index: true,
		example: `  refinedweb index -o old-index old-corpus/
  refinedweb dedup -o out --against old-index new-crawl/`,
	},
}

func (v verb) command() *cobra.Command {
	var c job.Command
	var s settings
	cmd := &cobra.Command{
		Use: v.name + " -o OUT [flags] INPUT...", Short: v.short, Example: v.example,
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := s.config(v.stages)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("text-field") {
				config.Read.TextField = c.Read.TextField
			}
			text, err := config.TOML()
			if err != nil {
				return err
			}
			recipe, err := load(cmd.Context(), config)
			if err != nil {
				return err
			}
			c.Inputs, c.Stages, c.Read, c.IndexOnly = args, recipe.Stages, config.Read, v.index
			c.About = job.About{Config: text, Used: recipe.Used, Reference: mdr.PaperRates()}
			if slices.Contains(config.Stages, "pii") {
				c.About.Mask = config.PII.Mask
			}
			return c.Run(cmd.Context())
		},
	}
	s.addFlags(cmd)
	c.AddFlags(cmd.Flags())
	complete(cmd, "format", "jsonl", "jsonl.gz", "jsonl.zst", "parquet")
	return cmd
}

func configCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use: "config [flags]", Short: "Print the settings in force, as TOML that --config reads", Args: cobra.NoArgs,
		Example: `  refinedweb config --preset fineweb > my.toml
  refinedweb run -o out --config my.toml crawl/`,
		RunE: func(*cobra.Command, []string) error {
			config, err := s.config(nil)
			if err != nil {
				return err
			}
			text, err := config.TOML()
			if err == nil {
				_, err = fmt.Print(text)
			}
			return err
		},
	}
	s.addFlags(cmd)
	return cmd
}
