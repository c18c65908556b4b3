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
	"errors"
	"flag"
	"log"
	"math/rand/v2"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/langid"
)

// settings are the size of the model and the length of its training.
type settings struct {
	dim, buckets  int
	words, ngrams int
	samples       int
	rate          float64
}

func main() {
	s := settings{dim: 16, buckets: 1_000_000}
	text := flag.String("text", "", "`folder` of training text")
	reference := flag.String("reference", "", "`path` of lid.176.ftz")
	out := flag.String("o", "", "`path` of the model to write")
	flag.IntVar(&s.words, "words", 16_000, "whole words to keep")
	flag.IntVar(&s.ngrams, "ngrams", 125_000, "character n-grams to keep")
	flag.IntVar(&s.samples, "samples", 3_000_000, "texts to train on")
	flag.Float64Var(&s.rate, "rate", 1, "learning rate of the input rows")
	flag.Parse()
	if err := run(*text, *reference, *out, s); err != nil {
		log.Fatal(err)
	}
}

func run(text, referencePath, out string, s settings) error {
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
	return atomicfile.Write(out, train(languages, reference, s))
}

// train returns the model's file. The same text and settings give the same file.
func train(languages []*language, reference *langid.Model, s settings) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	samples := newSampler(languages, reference, random)
	file := chooseFeatures(samples, s)
	log.Printf("%d labels, %d words, %d n-grams", len(file.Labels), len(file.Words), len(file.Kept))
	net := newNetwork(file, random)
	net.fit(samples, s)
	file.Input, file.Output = quantise(net.input, s.dim, random), net.outputMatrix()
	return file.Bytes()
}
