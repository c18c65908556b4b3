package main

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/export"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/job"
)

func init() { addVerb(50, exportCommand) }

func exportCommand() *cobra.Command {
	var c job.Command
	config := export.Default()
	cmd := &cobra.Command{
		Use:   "export -o OUT --format FORMAT [flags] INPUT[=WEIGHT]...",
		Short: "Tokenise, shuffle, mix and split text for a trainer",
		Example: `  refinedweb export -o tokens --format megatron --validation 0.1% refined
  refinedweb export -o mix --format nanotron --tokenizer llama3/tokenizer.json --max-tokens 10B web=0.8 code=0.2
  refinedweb export -o shuffled --format parquet --shard-size 256MiB refined`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := configureExport(cmd, &c, &config, args); err != nil {
				return cli.Usage(err)
			}
			loaded, err := config.Load()
			if err != nil {
				return cli.Usage(err)
			}
			c.Stages = []refinedweb.Stage{loaded.Stage()}
			c.About.Used = loaded.Used()
			c.Summary = func(report *job.Report) string { return remote.Redact(export.Table(&report.Report, c.Inputs)) }
			return c.Run(cmd.Context())
		},
	}
	addExportFlags(cmd.Flags(), &config)
	shared := pflag.NewFlagSet("", pflag.ContinueOnError)
	c.AddFlags(shared)
	shared.VisitAll(func(flag *pflag.Flag) {
		switch flag.Name {
		case "format", "split-by", "against", "against-text-field": // they mean nothing here
		default:
			cmd.Flags().AddFlag(flag)
		}
	})
	complete(cmd, "format", export.Formats()...)
	return cmd
}

func addExportFlags(flags *pflag.FlagSet, c *export.Config) {
	flags.SortFlags = false
	flags.StringVar(&c.Format, "format", "", "the shards' `format`: "+strings.Join(export.Formats(), ", "))
	flags.StringVar(&c.Tokenizer, "tokenizer", "", "a Hugging Face tokenizer.json `file`, or its folder (default: GPT-2)")
	flags.StringVar(&c.TokenizerName, "tokenizer-name", "", "the `name` by which nanotron is to load the tokenizer (default: its folder)")
	flags.StringVar(&c.EndToken, "end-token", "", "the `token` that follows each document, or none (default: the tokenizer's end of text)")
	flags.StringVar(&c.StartToken, "start-token", "", "a `token` that precedes each document")
	flags.BoolVar(&c.NoShuffle, "no-shuffle", false, "keep the order of the input")
	flags.Uint64Var(&c.Seed, "seed", 0, "the `number` that decides the shuffle")
	flags.Var(parsedFlag(func(text string) error { return parseShardSize(text, c) }),
		"shard-size", "the `size` of a shard in tokens, such as 100M, or in bytes, such as 1GiB (default 512MiB)")
	flags.Var(parsedFlag(func(text string) (err error) {
		c.Validation, err = parseShare(text)
		return err
	}), "validation", "set this `share` of the documents aside, such as 0.001 or 0.1%")
	flags.Var(parsedFlag(func(text string) (err error) {
		c.MaxTokens, err = parseTokens(text)
		return err
	}), "max-tokens", "stop the training split at this `number` of tokens, such as 350M or 27B")
	flags.StringVar(&c.RepeatBy, "repeat-by", "", "repeat each document by this `field` or expression, such as duplicate_count, or by fineweb2's table")
}

func configureExport(cmd *cobra.Command, c *job.Command, config *export.Config, args []string) (err error) {
	switch {
	case !cmd.Flags().Changed("format"):
		return errors.New("name the format with --format: " + strings.Join(export.Formats(), ", "))
	case c.Output == "-":
		return errors.New("export needs an output folder, not -o -")
	}
	c.Inputs, config.Weights, err = export.SplitWeights(args)
	if err != nil {
		return err
	}
	return errors.Join(config.Validate(), config.CheckInputs(c.Inputs))
}

// A parsedFlag is a flag that hands its text to a function.
type parsedFlag func(string) error

func (f parsedFlag) Set(text string) error { return f(text) }
func (parsedFlag) String() string          { return "" }
func (parsedFlag) Type() string            { return "text" }

func parseShare(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	if isPercent {
		number += "e-2" // so that 0.1% is exactly what 0.001 is
	}
	share, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, errors.New("want a share, such as 0.001 or 0.1%")
	}
	return share, nil
}

var exponents = strings.NewReplacer("_", "", "K", "e3", "M", "e6", "B", "e9", "G", "e9", "T", "e12")

func parseTokens(text string) (int64, error) {
	count, err := strconv.ParseFloat(exponents.Replace(strings.ToUpper(text)), 64)
	if err != nil || !(count >= 1 && count < 1<<62) {
		return 0, errors.New("want a number of tokens, such as 50000, 350M or 27B")
	}
	return int64(math.Round(count)), nil
}

// byteUnit tells a size in bytes from a number of tokens, where a lone B means billions.
var byteUnit = regexp.MustCompile(`(?i)[kmgt]i?b$`)

func parseShardSize(text string, c *export.Config) (err error) {
	if !byteUnit.MatchString(text) {
		c.ShardTokens, err = parseTokens(text)
		c.ShardBytes = 0
		return err
	}
	size, err := humanize.ParseBytes(text)
	if err != nil || size >= 1<<62 {
		return errors.New("want a size, such as 512MiB")
	}
	c.ShardTokens, c.ShardBytes = 0, int64(size)
	return nil
}
