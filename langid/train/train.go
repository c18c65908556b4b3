// Package train makes fastText classifiers, which package langid and the
// fastText program both load.
//
//	report, err := train.Default().Run(ctx, "quality.bin",
//		train.Input{Label: "good", Source: corpus.Read("textbooks/")},
//		train.Input{Label: "web", Source: corpus.Read("crawl/")})
//
// The model is fastText's: the mean of a text's word and n-gram vectors, through
// a linear layer and a softmax. It is fitted by minibatch gradient descent, with
// AdaGrad on the vectors, so that rare words learn from few examples. Texts are
// streamed, and the same texts and settings give the same file on any number of cores.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fasttext"
	"github.com/refinedweb-go/refinedweb/internal/machine"
	"github.com/refinedweb-go/refinedweb/langid"
)

// Config holds the size of a model and the length of its training.
type Config struct {
	Dim        int // length of the vectors; 0 fits it to the number of labels
	Epochs     int // passes over the texts; 0 makes 5, and more over a small set
	WordNgrams int // longest run of words that is a feature
	MinN, MaxN int // lengths of the character n-grams that are features; a MaxN of 0 means none, unless the script has no spaces
	Buckets    int // rows that the n-grams are hashed to; 0 fits them to the text
	MinCount   int // occurrences that earn a word its own row
	MaxWords   int // most words with their own rows; the commonest get them

	// Quantise writes the small .ftz format, which keeps only the MaxNgrams commonest buckets.
	Quantise  bool
	MaxNgrams int

	Rate    float64 // scales the size of every step
	HoldOut float64 // share of the texts that [Config.Run] scores the model on, and does not train on
	Seed    uint64

	// The rest does not change the model, and may be left out.
	Workers  int
	TempDir  string // holds a copy of the texts while they are trained on
	Progress func(refinedweb.Progress)
}

// Default trains on words and pairs of words, and holds a tenth of the texts out.
func Default() Config {
	return Config{WordNgrams: 2, MinCount: 1, MaxWords: 1_000_000, MaxNgrams: 200_000, Rate: 1, HoldOut: 0.1}
}

// maxRows keeps the numbers of words and buckets within the file's 32 bits.
const maxRows = 1 << 29

// Validate reports every impossible setting.
func (c Config) Validate() error {
	limits := langid.DefaultLimits()
	errs := []error{
		inRange("dim", c.Dim, 0, limits.MaxDimensions),
		inRange("epochs", c.Epochs, 0, 1_000_000),
		inRange("word n-grams", c.WordNgrams, 1, limits.MaxNgram),
		inRange("maxn", c.MaxN, 0, limits.MaxNgram),
		inRange("minn", c.MinN, 0, c.MaxN),
		inRange("buckets", c.Buckets, 0, maxRows),
		inRange("min count", c.MinCount, 1, math.MaxInt32),
		inRange("max words", c.MaxWords, 1, maxRows),
		inRange("max n-grams", c.MaxNgrams, 0, maxRows),
		inRange("rate", c.Rate, 0.001, 100),
		inRange("hold-out", c.HoldOut, 0, 0.9),
	}
	return errors.Join(errs...)
}

func inRange[T int | float64](name string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be from %v to %v", name, value, least, most)
}

// A pool is the cores on which [ordered.Map] works.
type pool struct {
	ctx     context.Context
	workers int
}

func (c Config) pool(ctx context.Context) pool {
	if c.Workers > 0 {
		return pool{ctx, c.Workers}
	}
	return pool{ctx, machine.Workers()}
}

func (p pool) Context() context.Context { return p.ctx }
func (p pool) Workers() int             { return p.workers }
func (p pool) Limiter() chan struct{}   { return nil }

// An Input is a source of texts that all have one label. Several may share a label.
type Input struct {
	Label  string
	Source refinedweb.Source
}

// Run trains a model on the inputs, writes it to path, and scores it on the
// held-out texts. Copies of one text are all held out, or none is.
func (c Config) Run(ctx context.Context, path string, inputs ...Input) (*Report, error) {
	var labels []string
	for _, input := range inputs {
		if !slices.Contains(labels, input.Label) {
			labels = append(labels, input.Label)
		}
	}
	if err := cmp.Or(c.Validate(), validateLabels(labels)); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder: name a file for the model, such as model.bin", path)
	}
	dir, err := os.MkdirTemp(c.TempDir, "refinedweb-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	set, err := newDataset(dir, labels, c)
	if err != nil {
		return nil, err
	}
	defer set.close()
	for _, input := range inputs {
		if err := set.read(ctx, input, path); err != nil {
			return nil, fmt.Errorf("label %s: %w", input.Label, err)
		}
	}
	examples, err := set.examples()
	if err != nil {
		return nil, err
	}
	if err := c.Fit(ctx, path, examples); err != nil {
		return nil, err
	}
	return set.evaluate(ctx, path)
}

func validateLabels(labels []string) error {
	if len(labels) < 2 {
		return fmt.Errorf("a classifier needs two labels or more, and got %q", labels)
	}
	for _, label := range labels {
		if label == "" || strings.ContainsFunc(label, fasttext.IsSpace) {
			return fmt.Errorf("the label %q must be one word", label)
		}
	}
	return nil
}
