// Refinedweb turns web crawls into text for training language models.
//
//	refinedweb run -o out crawl/*.warc.gz
//
// Run it with --help for the rest.
package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/job"
)

// verbs holds the commands by their place in the help. Each verb's file adds its own.
var verbs = map[int]func() *cobra.Command{}

func addVerb(place int, command func() *cobra.Command) {
	for verbs[place] != nil {
		place++
	}
	verbs[place] = command
}

func main() {
	root := &cobra.Command{
		Use:   "refinedweb",
		Short: "Turn web crawls into text for training language models",
		Long: `refinedweb filters and deduplicates web text by the recipe of the RefinedWeb paper.

An input is a WARC, WET, JSON Lines or Parquet file; a folder or glob of them; an
https:// or s3:// URL; a warc.paths.gz listing; or - for standard input.
The same command again resumes. Exit status: 0 done, 1 failed, 2 bad usage.`,
		Example: `  refinedweb run -o out crawl/*.warc.gz
  refinedweb dedup -o c4-dedup c4/en
  refinedweb explain page.html`,
		Version:       job.Release(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("plainSwitches", cli.PlainSwitches)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages |", ".FlagUsages | plainSwitches |"))
	for _, place := range slices.Sorted(maps.Keys(verbs)) {
		root.AddCommand(verbs[place]())
	}

	// Whatever fails before a verb starts is the fault of the command line.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteContextC(context.Background())
	if err != nil && !started {
		err = cli.Usage(errors.Join(err, errors.New("See "+cmd.CommandPath()+" --help")))
	}
	cli.Exit(err)
}
