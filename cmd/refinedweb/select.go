package main

import (
	"errors"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/mdr"
)

func init() {
	addVerb(25, verb{
		name:  "select",
		short: "Keep the documents that meet a condition or rank highest, or split them by a field",
		example: `  refinedweb select -o kept --where 'verdict == ""' measured/
  refinedweb select -o best --top 10% --by quality_score scored/
  refinedweb select -o languages --split-by language shards/`,
		stages:      []string{},
		classifiers: true,
		prepare:     checkSelection,
	}.command)
	addFlagGroup(selectFlags)
}

func checkSelection(_ *job.Command, config *mdr.Config) error {
	if config.Where.Expression == "" && config.Top.Keep == "" && config.SplitBy == "" && len(config.Classifiers) == 0 {
		return cli.Usage(errors.New("say what to select, with --where, --top or --split-by"))
	}
	return nil
}

func selectFlags(s *settings) {
	override(s, s.flags.Bool, "annotate", "drop and edit nothing: add each rule's measure and the verdict, and mark duplicates",
		func(c *mdr.Config) *bool { return &c.Annotate }).showWith("quality", "minhash", "decontaminate")
	where := s.flags.String("where", "", "keep the documents for which this `expression` is true, such as 'language_score > 0.9'")
	s.on("where", func(c *mdr.Config) {
		c.Where.Expression = *where
		c.Add("where") // so that an empty one is refused
	})
	override(s, s.flags.String, "top", "keep this `share` (10%) or number of the documents: the highest by --by",
		func(c *mdr.Config) *string { return &c.Top.Keep })
	override(s, s.flags.String, "by", "the `field` or expression that --top ranks by",
		func(c *mdr.Config) *string { return &c.Top.By }).check = func(c mdr.Config) error {
		if c.Top.Keep == "" {
			return errors.New("--by needs --top, such as --top 10%")
		}
		return nil
	}

	// This comes after --top and --by, as it supplies what to rank by.
	var label, model string
	s.flags.Func("classifier", "add a fastText model's score as LABEL_score, which --top then ranks by; give `LABEL=MODEL`", func(value string) error {
		if model != "" {
			return errors.New("give it once; for more classifiers, use --config")
		}
		label, model, _ = strings.Cut(value, "=")
		if label == "" || model == "" {
			return errors.New("give a label and a model, as in good=quality.bin")
		}
		label = strings.TrimPrefix(label, "__label__")
		return nil
	})
	s.on("classifier", func(c *mdr.Config) { c.Classify(label, model) })
}
