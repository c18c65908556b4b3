package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/mdr"
)

// settings are the flags that choose and adjust a recipe.
type settings struct {
	cmd          *cobra.Command
	flags        *pflag.FlagSet
	preset, file string
	stages       []string
	overrides    []*flagOverride
	saved        string // the config.toml of a job that another release began
}

// flagGroups define the flags that adjust a recipe. Each file flags_NAME.go adds one.
var flagGroups []func(*settings)

func addFlagGroup(define func(*settings)) { flagGroups = append(flagGroups, define) }

func (s *settings) addFlags(cmd *cobra.Command) {
	s.cmd = cmd
	s.flags = cmd.Flags()
	s.flags.SortFlags = false
	s.flags.StringVar(&s.preset, "preset", "refinedweb", "the `recipe` to start from: "+strings.Join(mdr.PresetNames(), ", "))
	s.flags.StringVar(&s.file, "config", "", "a TOML `file` of settings, as the config verb prints them")
	s.flags.StringSliceVar(&s.stages, "stages", nil, "run only these `stages`; none just converts")
	complete(cmd, "preset", mdr.PresetNames()...)
	complete(cmd, "stages", append(mdr.StageNames(), "none")...)
	for _, define := range flagGroups {
		define(s)
	}
}

// A flagOverride is what a flag does to the config, if it is given.
type flagOverride struct {
	cmd    *cobra.Command
	flag   string
	apply  func(*mdr.Config)
	stages []string // without any of which the flag means nothing
	shown  []string // without any of which the help leaves it out
	// check, if set, may refuse the config once all flags have been applied.
	check func(mdr.Config) error
}

// on gives a flag that is already defined its effect.
func (s *settings) on(flag string, apply func(*mdr.Config)) *flagOverride {
	o := &flagOverride{cmd: s.cmd, flag: flag, apply: apply}
	s.overrides = append(s.overrides, o)
	return o
}

// override defines a flag that replaces one setting.
func override[T any](s *settings, define func(string, T, string) *T, name, usage string, setting func(*mdr.Config) *T) *flagOverride {
	var unset T
	value := define(name, unset, usage)
	return s.on(name, func(c *mdr.Config) { *setting(c) = *value })
}

// needs names stages, without any of which the flag gets a note that it has no effect.
func (o *flagOverride) needs(stages ...string) *flagOverride {
	o.stages = stages
	return o.showWith(stages...)
}

// showWith names stages, without any of which a verb's help leaves the flag out.
func (o *flagOverride) showWith(stages ...string) *flagOverride {
	o.shown = stages
	return o
}

// hideIdleFlags keeps out of a verb's help the flags for stages that it does not
// run. They still work, for use with --stages.
func (s *settings) hideIdleFlags(v verb) {
	for _, o := range s.overrides {
		runs := func(stage string) bool { return slices.Contains(v.stages, stage) }
		if v.stages != nil && o.shown != nil && !slices.ContainsFunc(o.shown, runs) {
			cobra.CheckErr(s.flags.MarkHidden(o.flag))
		}
	}
}

// oneOf gives the values that a shell offers for the flag.
func (o *flagOverride) oneOf(values ...string) { complete(o.cmd, o.flag, values...) }

func complete(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// config layers the preset, the file, the verb's stages and the flags.
func (s *settings) config(v verb) (mdr.Config, error) {
	config, err := s.base()
	presetTop := config.Top.Keep
	if err == nil {
		err = s.readFile(&config)
	}
	if err == nil {
		err = s.chooseStages(&config, v)
	}
	if err == nil {
		err = s.applyFlags(&config)
	}
	if err == nil {
		// A preset's own ranking is one more way to drop, which annotating rules out.
		if config.Annotate && presetTop != "" && config.Top.Keep == presetTop && !s.flags.Changed("top") && s.saved == "" {
			config.Top = mdr.Default().Top
		}
		err = config.Validate()
	}
	return config, cli.Usage(err)
}

// base returns the preset's settings, or those that stand in for them.
func (s *settings) base() (mdr.Config, error) {
	if s.saved == "" {
		return mdr.Preset(s.preset)
	}
	config, err := mdr.ReadSaved(s.saved)
	if err != nil {
		return config, fmt.Errorf("the job's config.toml: %w", err)
	}
	return config.UnderPreset(s.preset)
}

func (s *settings) readFile(config *mdr.Config) error {
	if s.file == "" {
		return nil
	}
	file, err := os.Open(s.file)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := config.ReadTOML(file); err != nil {
		return fmt.Errorf("%s: %w", s.file, err)
	}
	return nil
}

// chooseStages narrows the config to --stages or to the verb's own. It never
// drops a classifier, which the user can only have asked for.
func (s *settings) chooseStages(config *mdr.Config, v verb) error {
	names := slices.Clone(v.stages)
	given := s.flags.Changed("stages")
	switch {
	case slices.Equal(s.stages, []string{"none"}):
		names = nil
	case given && len(s.stages) == 0:
		return errors.New("--stages is empty: name some, or none")
	case given:
		names = trimmed(s.stages)
	case v.stages == nil:
		return nil
	}
	for _, classifier := range config.Classifiers {
		if v.classifiers && !given {
			names = append(names, classifier.Name)
		}
		if !slices.Contains(names, classifier.Name) {
			return fmt.Errorf("the classifier %s of the config would not run: name it in --stages, or take it out of the config", classifier.Name)
		}
	}
	config.Only(names...)
	return nil
}

func (s *settings) applyFlags(config *mdr.Config) error {
	given := slices.DeleteFunc(slices.Clone(s.overrides), func(o *flagOverride) bool { return !s.flags.Changed(o.flag) })
	for _, o := range given {
		o.apply(config)
	}
	var errs []error
	for _, o := range given {
		runs := func(stage string) bool { return slices.Contains(config.Stages, stage) }
		if o.stages != nil && !slices.ContainsFunc(o.stages, runs) {
			fmt.Fprintf(os.Stderr, "--%s has no effect, as the stage %s does not run\n", o.flag, o.stages[0])
		}
		if o.check != nil {
			errs = append(errs, o.check(*config))
		}
	}
	return errors.Join(errs...)
}

func trimmed(list []string) []string {
	for i, item := range list {
		list[i] = strings.TrimSpace(item)
	}
	return list
}
