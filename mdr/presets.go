package mdr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/langid"
	"github.com/refinedweb-go/refinedweb/minhash"
	"github.com/refinedweb-go/refinedweb/paragraphs"
	"github.com/refinedweb-go/refinedweb/sample"
)

// presets say how each recipe differs from the default.
var presets = []struct {
	name   string
	adjust func(*Config)
}{
	{"refinedweb", func(*Config) {}},
	{"raw", func(c *Config) { c.stopBefore("repetition") }},
	{"filtered", func(c *Config) { c.stopBefore("minhash") }},
	{"paper", (*Config).asWritten},
	{"fineweb", (*Config).asFineWeb},
	{"fineweb2", (*Config).asFineWeb2},
	{"c4", (*Config).asC4},
	{"dclm", (*Config).asDCLM},
}

// PresetNames returns the names that [Preset] knows.
func PresetNames() []string {
	var names []string
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

// Preset returns a recipe by name: one of the default's three tiers (raw,
// filtered, refinedweb), the paper's as written, or that of FineWeb, FineWeb 2,
// C4 or DCLM. The last needs a classifier: see [Config.Classify].
//
// The paper's names its blocklist and language model as "ut1" and "lid.176".
// Before you load it, replace those with paths, such as the ones that
// [github.com/refinedweb-go/refinedweb/corpus/remote.Config.Download] returns.
func Preset(name string) (Config, error) {
	for _, p := range presets {
		if p.name == name {
			c := Default()
			p.adjust(&c)
			return c, nil
		}
	}
	return Config{}, fmt.Errorf("there is no preset %q: choose from %s", name, strings.Join(PresetNames(), ", "))
}

func (c *Config) stopBefore(stage string) {
	c.Stages = c.Stages[:slices.Index(c.Stages, stage)]
}

// asFineWeb follows datatrove's examples/fineweb.py.
func (c *Config) asFineWeb() {
	c.judgeAllText()
	c.Stages = []string{"url", "extract", "language", "repetition", "quality", "c4", "fineweb", "minhash", "pii", "tokens"}
	c.URL.Curated = nil
	c.Extract.Engine = extract.Trafilatura
	c.Extract.FavorPrecision = true
	c.Quality.CountPunctuation = true
	c.C4 = filters.FineWebC4()
	c.MinHash.Unit = minhash.Words
	c.MinHash.Bands = 14
	c.MinHash.Rows = 8
	c.MinHash.Verify = 0
	c.MinHash.ZeroNumbers = true
}

// asFineWeb2 follows fineweb-2-pipeline.py, which deduplicates before it filters,
// so that a cluster's size counts the copies that the rules would drop.
func (c *Config) asFineWeb2() {
	c.asFineWeb()
	c.Stages = []string{"url", "extract", "language", "minhash", "repetition", "fineweb", "quality", "pii"}
	c.Order = []string{"minhash", "repetition", "fineweb", "quality"}
	c.SplitBy = "language"
	c.Language.Languages = []string{langid.Any}
	c.MinHash.Counts = true
	c.Repetition.DuplicateParagraphs = 1
	c.Repetition.DuplicateLineChars = 1
	c.Repetition.DuplicateParagraphChars = 1
	c.FineWeb.MaxShortLines = 1
	c.FineWeb.MaxDuplicateLineChars = 0.1
}

// asC4 follows c4_utils.py in tensorflow/datasets.
func (c *Config) asC4() {
	c.judgeAllText()
	c.Stages = []string{"extract", "language", "c4", "paragraphs", "sentences"}
	c.Paragraphs = paragraphs.Config{Unit: paragraphs.Line, Keep: paragraphs.First, Match: paragraphs.Caseless}
	c.Exact.KeepFirst = true // for a caller who adds the stage: C4 keeps one copy
}

// asDCLM follows dclm_baseline_refinedweb.yaml, and then DCLM-Baseline's last steps.
func (c *Config) asDCLM() {
	c.judgeAllText()
	c.Stages = []string{"url", "extract", "language", "quality", "repetition", "lines", "paragraphs"}
	c.Order = []string{"quality", "repetition", "paragraphs", classifierName}
	c.URL.Curated = nil
	c.Paragraphs = paragraphs.Config{Unit: paragraphs.Line, Keep: paragraphs.First, Match: paragraphs.Exact}
	c.Paragraphs.MinChars = 65 // about 13 words, below which its Bloom filter passes a line
	c.Top = sample.Top{Keep: "10%", By: classifierField}
}
