package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/mdr"
)

// A verb runs some stages of the recipe as a job.
type verb struct {
	name, short, example string
	// stages are those that it runs; if nil, those of the preset or config.
	stages []string
	// classifiers says that it runs the config's classifiers beside its stages.
	classifiers bool
	// prepare, if set, checks or adjusts the job and the settings before they load.
	prepare func(*job.Command, *mdr.Config) error
}

func (v verb) command() *cobra.Command {
	var c job.Command
	var s settings
	cmd := &cobra.Command{
		Use:     v.name + " -o OUT [flags] INPUT...",
		Short:   v.short,
		Example: v.example,
		RunE: func(cmd *cobra.Command, args []string) error {
			c.Inputs = args
			return v.run(cmd, &s, &c)
		},
	}
	s.addFlags(cmd)
	s.hideIdleFlags(v)
	c.AddFlags(cmd.Flags())
	complete(cmd, "format", formatNames()...)
	return cmd
}

func (v verb) run(cmd *cobra.Command, s *settings, c *job.Command) error {
	config, err := v.configure(cmd.Context(), s, c)
	if err != nil {
		return err
	}
	if err := checkCombination(cmd, c, config); err != nil {
		return cli.Usage(err)
	}
	text, err := config.TOML()
	if err != nil {
		return err
	}
	recipe, err := load(cmd.Context(), config)
	if err != nil {
		return err
	}
	c.Stages = recipe.Stages
	c.Read = config.Read
	c.Read.LendPages = true // none of our stages keeps a page
	c.SplitBy = config.SplitBy
	c.About = job.About{Config: text, Used: recipe.Used, Unsought: recipe.Unsought, Reference: mdr.PaperRates()}
	c.About.CountTokens = countTokens
	return c.Run(cmd.Context())
}

// checkCombination refuses settings that the job's own flags would defeat.
func checkCombination(cmd *cobra.Command, c *job.Command, config mdr.Config) error {
	switch {
	case config.Annotate && strings.HasPrefix(string(c.Format), string(corpus.Text)):
		return errors.New("--annotate only adds fields, and plain text holds none: choose another --format")
	case cmd.Flags().Changed("against-only") && config.MinHash.AgainstOnly && len(c.Against) == 0:
		return errors.New("--against-only needs a protected corpus: name one with --against")
	}
	return nil
}
