package train

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
)

// A dataset is the labelled texts, on disk, split for training and scoring.
type dataset struct {
	config            Config
	labels            []string
	training, heldOut *shuffler
	report            Report
}

func newDataset(dir string, labels []string, c Config) (*dataset, error) {
	d := &dataset{config: c, labels: labels}
	for _, label := range labels {
		d.report.Labels = append(d.report.Labels, LabelReport{Label: label})
	}
	var err error
	if d.training, err = newShuffler(dir, c.Seed); err != nil {
		return nil, err
	}
	if d.heldOut, err = newShuffler(dir, c.Seed); err != nil {
		d.training.close()
		return nil, err
	}
	return d, nil
}

func (d *dataset) close() {
	d.training.close()
	d.heldOut.close()
}

// read adds the texts of an input, and counts its empty and broken records.
func (d *dataset) read(ctx context.Context, input Input, modelPath string) error {
	label := slices.Index(d.labels, input.Label)
	counts := &d.report.Labels[label]
	add := func(doc refinedweb.Document) error {
		if d.holdsOut(doc.Text) {
			counts.HeldOut++
			return d.heldOut.add(label, doc.Text)
		}
		counts.Trained++
		return d.training.add(label, doc.Text)
	}
	reader := refinedweb.New(textstage.Step("train", "", dropEmpty))
	reader.Workers = d.config.Workers
	reader.TempDir = d.config.TempDir
	reader.Progress = d.config.Progress
	report, err := reader.Run(ctx, input.Source, modelSink{add, modelPath})
	for _, stage := range report.Stages {
		for _, n := range stage.Rejected {
			counts.Skipped += n
		}
	}
	return err
}

// A modelSink keeps the model from replacing a file that it is trained on.
type modelSink struct {
	refinedweb.SinkFunc
	path string
}

func (s modelSink) Begin(run *refinedweb.Run, _ []refinedweb.Column) error {
	return run.Replaces(s.path)
}

func dropEmpty(doc *refinedweb.Document, _ *refinedweb.Notes) error {
	if strings.TrimSpace(doc.Text) == "" {
		return refinedweb.Drop("empty")
	}
	return nil
}

// holdsOut decides by the text alone, so that no copy of it is trained on.
func (d *dataset) holdsOut(text string) bool {
	return float64(xxh3.HashStringSeed(text, d.config.Seed)) < d.config.HoldOut*(1<<64)
}

// examples returns the training texts, shuffled.
func (d *dataset) examples() (Examples, error) {
	examples := Examples{Labels: d.labels}
	targets := make([][]Share, len(d.labels))
	for label, counts := range d.report.Labels {
		if counts.Trained == 0 {
			return Examples{}, fmt.Errorf("label %s has no text to train on: %d held out, %d empty or broken",
				counts.Label, counts.HeldOut, counts.Skipped)
		}
		examples.Count += counts.Trained
		targets[label] = []Share{{Label: label, Probability: 1}}
	}
	examples.All = func(yield func(Example, error) bool) {
		for text, err := range d.training.all {
			if !yield(Example{Text: text.text, Target: targets[text.label]}, err) {
				return
			}
		}
	}
	return examples, nil
}
