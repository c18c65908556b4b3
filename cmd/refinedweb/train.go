package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/langid/train"
)

func init() { addVerb(60, trainCommand) }

// training is the command line of the verb train.
type training struct {
	config train.Config
	read   corpus.Config
	model  string
}

func trainCommand() *cobra.Command {
	t := training{config: train.Default(), read: corpus.Default()}
	cmd := &cobra.Command{
		Use:   "train -o MODEL [flags] LABEL=INPUT...",
		Short: "Train a fastText classifier on labelled shards",
		Example: `  refinedweb train -o quality.bin good=textbooks/ good=wiki.jsonl.gz web=crawl/
  refinedweb run -o out --classifier good=quality.bin --top 10% crawl/`,
		RunE: func(cmd *cobra.Command, args []string) error { return t.run(cmd.Context(), args) },
	}
	c, flags := &t.config, cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&t.model, "output", "o", "", "the model's `file`; one that ends in .ftz is quantised, and much smaller")
	flags.Float64Var(&c.HoldOut, "hold-out", c.HoldOut, "the `share` of the texts to score the model on, and not train on")
	flags.IntVar(&c.Epochs, "epochs", c.Epochs, "passes over the texts (default: 5, and up to 25 for a small set)")
	flags.IntVar(&c.Dim, "dim", c.Dim, "length of the vectors (default: 16, and up to 64 for many labels)")
	flags.IntVar(&c.WordNgrams, "word-ngrams", c.WordNgrams, "the longest run of words that is a feature")
	flags.IntVar(&c.MinN, "minn", c.MinN, "the shortest character n-gram")
	flags.IntVar(&c.MaxN, "maxn", c.MaxN, "the longest character n-gram (default: none, but 3 for scripts without spaces)")
	flags.IntVar(&c.Buckets, "buckets", c.Buckets, "rows for the n-grams (default: one for each in the text, up to 2,000,000)")
	flags.IntVar(&c.MinCount, "min-count", c.MinCount, "occurrences that earn a word its own row")
	flags.Float64Var(&c.Rate, "rate", c.Rate, "scales the size of every step")
	flags.Uint64Var(&c.Seed, "seed", c.Seed, "picks the held-out texts, the order and the first weights")
	flags.StringVar(&t.read.TextField, "text-field", t.read.TextField, "the `field` that holds the text (default: text, content or raw_content)")
	flags.IntVar(&c.Workers, "workers", c.Workers, "cores to use (default: all that are allowed)")
	return cmd
}

func (t training) run(ctx context.Context, args []string) error {
	if t.model == "" {
		return cli.Usage(errors.New("name the model's file with -o"))
	}
	if err := t.config.Validate(); err != nil {
		return cli.Usage(err)
	}
	inputs, err := t.inputs(ctx, args)
	if err != nil {
		return cli.Usage(err)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) // so that the copy of the texts is removed
	defer stop()
	progress := cli.NewProgress(os.Stderr)
	t.config.Progress = progress.Show
	t.config.Quantise = strings.EqualFold(filepath.Ext(t.model), ".ftz")
	report, err := t.config.Run(ctx, t.model, inputs...)
	progress.Clear()
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s\nThe model is in %s.\n", report, t.model)
	return err
}

// inputs reads arguments such as good=books/. One without a label, as a shell
// makes them of "good= books/*", has the label of the one before.
func (t training) inputs(ctx context.Context, args []string) ([]train.Input, error) {
	var inputs []train.Input
	var label string
	for _, arg := range args {
		name, path, labelled := strings.Cut(arg, "=")
		if labelled && !strings.ContainsAny(name, `/\`) {
			label = name
		} else {
			path = arg
		}
		if label == "" {
			return nil, fmt.Errorf("%s has no label: write it as LABEL=%[1]s", remote.Redact(path))
		}
		if path == "" {
			continue
		}
		files, err := remote.Default().Expand(ctx, path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, train.Input{Label: label, Source: t.read.Source(files...)})
	}
	if !slices.ContainsFunc(inputs, func(in train.Input) bool { return in.Label != inputs[0].Label }) {
		return nil, errors.New("give inputs under two labels or more, as in good=books/ web=crawl/")
	}
	return inputs, nil
}
