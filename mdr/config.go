// Package mdr is MacroData Refinement, the recipe of the RefinedWeb paper, and
// related recipes: settings that load from TOML and yield stages.
//
//	p := refinedweb.New(mdr.Default().Stage())
package mdr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/langid"
	"github.com/refinedweb-go/refinedweb/linefix"
	"github.com/refinedweb-go/refinedweb/minhash"
	"github.com/refinedweb-go/refinedweb/paragraphs"
	"github.com/refinedweb-go/refinedweb/sample"
	"github.com/refinedweb-go/refinedweb/suffixarray"
	"github.com/refinedweb-go/refinedweb/urlfilter"
)

// Config holds every setting of a recipe.
type Config struct {
	// Stages says which stages run. Their order is that of [StageNames], but for Order.
	Stages []string `toml:"stages"`
	// Order names stages that take each other's places, in this order.
	Order []string `toml:"order" comment:"Stages that take each other's places, in this order."`
	// Limits is a folder of limits for each language, in the form of FineWeb 2's.
	Limits string `toml:"limits" comment:"A folder of limits for each language, such as FineWeb 2's configs. They replace the languages' settings below."`
	// Annotate makes the stages, but for where and top, drop and edit nothing, and
	// write down what they find. See [refinedweb.Annotate].
	Annotate bool `toml:"annotate" comment:"Drop and edit nothing; add the fields signals and verdict, and mark duplicates."`
	// SplitBy is no stage's: give it to a job, or to a pipeline as GroupBy.
	SplitBy string `toml:"split_by" comment:"Write a folder for each value of this field; deduplication and top then work within each."`

	// Read is no stage's: give it to a job, or use its Source method.
	Read corpus.Config `toml:"read"`
	// Remote is no stage's either: give it to a job, or use its Expand method.
	Remote remote.Config `toml:"remote"`

	// Each field from here on is a stage, and they run in this order (see table.go).

	URL        urlfilter.Config   `toml:"url"`
	OptOut     extract.OptOut     `toml:"optout"`
	Extract    extract.Config     `toml:"extract"`
	Language   langid.Config      `toml:"language"`
	Repetition filters.Repetition `toml:"repetition"`
	Quality    filters.Quality    `toml:"quality"`
	// Decontaminate comes before Lines, which removes the lines that choices stand in.
	Decontaminate Decontaminate  `toml:"decontaminate"`
	Lines         linefix.Config `toml:"lines"`
	// Classifiers are fastText models of your own. Each runs, whatever Stages says.
	Classifiers []langid.Classifier `toml:"classifier,omitempty"`
	C4          filters.C4          `toml:"c4"`
	FineWeb     filters.FineWeb     `toml:"fineweb"`
	Copies      minhash.Copies      `toml:"copies"`
	MinHash     minhash.Config      `toml:"minhash"`
	Paragraphs  paragraphs.Config   `toml:"paragraphs"`
	Sentences   filters.Sentences   `toml:"sentences"`
	PII         linefix.PII         `toml:"pii"`
	// No edit may follow Exact, whose spans are offsets into the text.
	Exact  suffixarray.Config `toml:"exact"`
	Tokens Tokens             `toml:"tokens"`
	// Where and Top come last, and so see every field. Each runs if it is set.
	Where sample.Where `toml:"where"`
	Top   sample.Top   `toml:"top"`
}

// Default returns the paper's whole recipe.
func Default() Config {
	c := Config{
		Stages: []string{"url", "extract", "language", "repetition", "quality", "lines", "minhash", "exact"},
		Read:   corpus.Default(),
		Remote: remote.Default(),
	}
	for _, p := range c.parts() {
		p.reset()
	}
	return c
}

// Only narrows the config to the named stages and classifiers.
func (c *Config) Only(names ...string) {
	c.Stages = slices.Clone(names)
	c.Classifiers = slices.DeleteFunc(slices.Clone(c.Classifiers), func(k langid.Classifier) bool { return !slices.Contains(names, k.Name) })
	for _, k := range c.Classifiers {
		c.Stages = slices.DeleteFunc(c.Stages, func(name string) bool { return name == k.Name })
	}
}

// Add makes the named stage run too.
func (c *Config) Add(name string) {
	if !slices.Contains(c.Stages, name) {
		c.Stages = append(slices.Clip(c.Stages), name)
	}
}

// Validate reports every impossible setting, under its key. It reads no file.
func (c Config) Validate() error {
	errs := []error{c.validateOrder()}
	for _, name := range c.Stages {
		if !slices.Contains(StageNames(), name) {
			errs = append(errs, fmt.Errorf("stages: there is no stage %q: choose from %s", name, strings.Join(StageNames(), ", ")))
		}
	}
	check := func(table string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("[%s] %w", table, err))
		}
	}
	check("read", c.Read.Validate())
	check("remote", cmp.Or(c.Remote, remote.Default()).Validate())
	for _, part := range c.parts() {
		check(part.name, part.Validate())
	}
	return errors.Join(errs...)
}
