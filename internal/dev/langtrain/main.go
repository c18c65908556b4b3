// Langtrain trains the language model that package langid embeds.
//
//	langtrain -text DIR -reference lid.176.ftz -o langid/model.ftz
//
// The model is a fastText classifier with a softmax over lid.176's labels.
// Text in other languages is learnt under its own label. For text that is
// partly or wholly English, the target for "en" is the score that the
// reference model gives, so that a threshold means the same under both.
// docs/language-model.md says what DIR holds.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"math/rand/v2"

	"github.com/refinedweb-go/refinedweb/langid"
	"github.com/refinedweb-go/refinedweb/langid/train"
)

func main() {
	config := modelConfig()
	text := flag.String("text", "", "`folder` of training text")
	reference := flag.String("reference", "", "`path` of lid.176.ftz")
	out := flag.String("o", "", "`path` of the model to write")
	samples := flag.Int64("samples", 3_000_000, "texts to train on")
	flag.IntVar(&config.MaxWords, "words", config.MaxWords, "whole words to keep")
	flag.IntVar(&config.MaxNgrams, "ngrams", config.MaxNgrams, "character n-grams to keep")
	flag.Float64Var(&config.Rate, "rate", config.Rate, "learning rate")
	flag.Parse()
	if err := run(*text, *reference, *out, *samples, config); err != nil {
		log.Fatal(err)
	}
}

func modelConfig() train.Config {
	return train.Config{
		Dim: 16, Epochs: 1, WordNgrams: 1, MinN: 1, MaxN: 4, Buckets: 1_000_000,
		MinCount: 2, MaxWords: 16_000, Quantise: true, MaxNgrams: 125_000, Rate: 1,
	}
}

func run(text, referencePath, out string, samples int64, config train.Config) error {
	if text == "" || referencePath == "" || out == "" {
		return errors.New("-text, -reference and -o are required")
	}
	reference, err := langid.Load(referencePath)
	if err != nil {
		return err
	}
	languages, err := readText(text, reference)
	if err != nil {
		return err
	}
	return config.Fit(context.Background(), out, examples(languages, reference, samples))
}

// examples returns so many samples of the languages, the same ones each time.
func examples(languages []*language, reference *langid.Model, count int64) train.Examples {
	var labels []string
	for _, l := range languages {
		if l.label != unlisted {
			labels = append(labels, l.label)
		}
	}
	all := func(yield func(train.Example, error) bool) {
		samples := newSampler(languages, reference, rand.New(rand.NewPCG(1, 2)))
		for range count {
			if !yield(samples.next().example(), nil) {
				return
			}
		}
	}
	return train.Examples{Labels: labels, Count: count, All: all}
}
