package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/mdr"
)

// settings are the flags that choose and adjust a recipe.
type settings struct {
	flags        *pflag.FlagSet
	preset, file string
	stages       []string
	overrides    map[string]func(*mdr.Config) // by flag
}

func (s *settings) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.SortFlags = false
	s.flags, s.overrides = f, map[string]func(*mdr.Config){}
	f.StringVar(&s.preset, "preset", "refinedweb", "the `recipe` to start from: "+strings.Join(mdr.PresetNames(), ", "))
	f.StringVar(&s.file, "config", "", "a TOML `file` of settings, as the config verb prints them")
	f.StringSliceVar(&s.stages, "stages", nil, "run only these `stages`; none just converts")

	override(s, f.String, "extractor", "the `engine`: fast (default) or trafilatura", func(c *mdr.Config) *string { return &c.Extract.Engine })
	override(s, f.StringSlice, "lang", "the `languages` to keep: en (default), a list, or any", func(c *mdr.Config) *[]string { return &c.Language.Languages })
	override(s, f.String, "lang-model", "a fastText `model`, or lid.176 to download it (default: embedded)", func(c *mdr.Config) *string { return &c.Language.Model })
	override(s, f.String, "blocklist", "a UT1 archive or folder, a `list` of domains, or ut1 to download it", func(c *mdr.Config) *string { return &c.URL.Blocklist })
	override(s, f.String, "keep", "the `member` of a cluster that stays: first (default), longest or random", func(c *mdr.Config) *string { return (*string)(&c.MinHash.Keep) })
	override(s, f.String, "exact", "the `strategy` for repeated passages: cut (default), mask, drop-partial or drop-any", func(c *mdr.Config) *string { return (*string)(&c.Exact.Strategy) })
	minTokens := f.Int("min-tokens", 0, "the shortest repeated passage, in tokens (default 50)")
	s.overrides["min-tokens"] = func(c *mdr.Config) {
		// The floor in characters follows, or it would spare the short passages that were asked for.
		if *minTokens > 0 && *minTokens < c.Exact.MinTokens {
			c.Exact.MinSpanChars = c.Exact.MinSpanChars * *minTokens / c.Exact.MinTokens
		}
		c.Exact.MinTokens = *minTokens
	}
	override(s, f.Bool, "keep-first", "spare the first copy of a repeated passage", func(c *mdr.Config) *bool { return &c.Exact.KeepFirst })
	annotate := f.Bool("annotate", false, "mark duplicates in new fields, rather than remove them")
	s.overrides["annotate"] = func(c *mdr.Config) {
		c.Copies.Annotate, c.MinHash.Annotate, c.Exact.Annotate = *annotate, *annotate, *annotate
	}

	complete(cmd, "preset", mdr.PresetNames()...)
	complete(cmd, "stages", append(mdr.StageNames(), "none")...)
	complete(cmd, "extractor", extract.Engines()...)
	complete(cmd, "keep", "first", "longest", "random")
	complete(cmd, "exact", "cut", "mask", "drop-partial", "drop-any")
}

// stageOf gives the stage without which a flag means nothing.
var stageOf = map[string]string{
	"extractor": "extract", "lang-model": "language", "keep": "minhash", "exact": "exact", "min-tokens": "exact", "keep-first": "exact",
}

// override defines a flag that, if given, replaces one setting.
func override[T any](s *settings, define func(string, T, string) *T, name, usage string, setting func(*mdr.Config) *T) {
	var unset T
	value := define(name, unset, usage)
	s.overrides[name] = func(c *mdr.Config) { *setting(c) = *value }
}

func complete(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// config layers the preset, the file, the verb's stages and the flags.
func (s *settings) config(verbStages []string) (mdr.Config, error) {
	config, err := mdr.Preset(s.preset)
	if err != nil {
		return config, cli.Usage(err)
	}
	if s.file != "" {
		file, err := os.Open(s.file)
		if err != nil {
			return config, cli.Usage(err)
		}
		defer file.Close()
		if err := config.ReadTOML(file); err != nil {
			return config, cli.Usage(fmt.Errorf("%s: %w", s.file, err))
		}
	}
	switch {
	case slices.Equal(s.stages, []string{"none"}):
		config.Only()
	case s.flags.Changed("stages") && len(s.stages) == 0:
		return config, cli.Usage(errors.New("--stages is empty: name some, or none"))
	case s.flags.Changed("stages"):
		config.Only(trimmed(s.stages)...)
	case verbStages != nil:
		config.Only(verbStages...)
	}
	s.flags.Visit(func(flag *pflag.Flag) {
		if override := s.overrides[flag.Name]; override != nil {
			override(&config)
		}
		if stage := stageOf[flag.Name]; stage != "" && !slices.Contains(config.Stages, stage) {
			fmt.Fprintf(os.Stderr, "--%s has no effect, as the stage %s does not run\n", flag.Name, stage)
		}
	})
	config.Language.Languages = trimmed(config.Language.Languages)
	if s.flags.Changed("blocklist") && !slices.Contains(config.Stages, "url") { // too dangerous for a mere note
		return config, cli.Usage(errors.New("--blocklist would block nothing, as the stage url does not run: add it with --stages"))
	}
	return config, cli.Usage(config.Validate())
}

func trimmed(list []string) []string {
	for i, item := range list {
		list[i] = strings.TrimSpace(item)
	}
	return list
}

// load fetches the downloads that the stages in use name, and loads the recipe.
func load(ctx context.Context, config mdr.Config) (recipe *mdr.Recipe, err error) {
	for _, download := range []struct {
		stage, name string
		path        *string
	}{{"url", "ut1", &config.URL.Blocklist}, {"language", "lid.176", &config.Language.Model}} {
		if *download.path == download.name && slices.Contains(config.Stages, download.stage) {
			if *download.path, err = remote.Default().Download(ctx, download.name); err != nil {
				return nil, err
			}
		}
	}
	recipe, err = config.Load()
	return recipe, cli.Usage(err)
}
