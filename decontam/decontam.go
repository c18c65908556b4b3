// Package decontam finds the items of benchmarks in documents, so that a model
// is not trained on its tests.
//
// Items and documents are folded to their letters and digits, so case,
// punctuation and spacing do not count, in any script (fold.go). Short runs of
// each item, its anchors, go into a hash table (anchors.go) behind a Bloom
// filter (filter.go). Where a document has enough anchors of one item, the
// item's question and answers are aligned with that place by edit distance
// (align.go), and the rules in match.go decide. Benchmarks are read as they are
// published by records.go.
//
// A document is compared with the benchmarks alone, never with other documents.
package decontam

import (
	"context"
	"errors"
	"fmt"

	"github.com/refinedweb-go/refinedweb"
)

// An Item is one question of a benchmark.
type Item struct {
	ID       string // names the item in the evidence; if empty, its number does
	Question string
	Answers  []string // the answer, its other spellings, and all choices
	Passage  string   // the text that the question is about, if any
}

// A Benchmark is a named set of items, given as values, as records, or both.
type Benchmark struct {
	Name  string
	Items []Item
	// Records yields the rows of the benchmark as it is published. Their fields
	// are found by their usual names, or by [Config.Fields].
	Records refinedweb.Source
}

// Config holds the settings of decontamination. Start from [Default].
type Config struct {
	Benchmarks []Benchmark `toml:"-" json:"-"`

	Fields      []string `toml:"fields" json:"-" comment:"The field of the question, then those of answers and choices, where they are not the usual ones. Dots lead into nested fields."`
	Threshold   float64  `toml:"threshold" json:"threshold" comment:"The least share of a long item's letters that a document must hold. Shorter items must match more closely."`
	MinQuestion int      `toml:"min_question" json:"min_question" comment:"A question of fewer letters and digits counts only with an answer nearby. A Chinese character counts as three."`
	Annotate    bool     `toml:"annotate" json:"annotate" comment:"Remove nothing; add fields that say which documents would go."`
}

// Default returns settings under which a question of about twelve words counts
// by itself, and a fifth of a long item may differ. It names no benchmark.
func Default() Config { return Config{Threshold: 0.8, MinQuestion: 56} }

// Validate returns an error that names the first impossible setting.
func (c Config) Validate() error {
	switch {
	case !(c.Threshold >= minThreshold && c.Threshold <= 1):
		return fmt.Errorf("threshold is %v; it must be from %v to 1", c.Threshold, minThreshold)
	case c.MinQuestion < minItem:
		return fmt.Errorf("min_question is %d; it must be at least %d", c.MinQuestion, minItem)
	}
	return nil
}

// Stage loads the benchmarks and returns [Index.Stage]. If they cannot be
// loaded, the stage fails a run before it reads anything.
func (c Config) Stage() refinedweb.Stage {
	index, err := c.Load(context.Background())
	if err != nil {
		return refinedweb.Invalid(stageName, err)
	}
	return index.Stage()
}

// Load reads the benchmarks and indexes their items. A record that cannot be
// read is an error, since its item would go unsought.
func (c Config) Load(ctx context.Context) (*Index, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if len(c.Benchmarks) == 0 {
		return nil, errors.New("there is no benchmark to look for")
	}
	build := newBuilder(c)
	records := newRecordReader(c.Fields)
	for _, benchmark := range c.Benchmarks {
		if err := build.addBenchmark(ctx, benchmark, records); err != nil {
			return nil, fmt.Errorf("benchmark %s: %w", benchmark.Name, err)
		}
	}
	if err := records.checkFieldsWereSeen(); err != nil {
		return nil, err
	}
	return build.finish(), nil
}
