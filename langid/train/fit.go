package train

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fasttext"
	"github.com/refinedweb-go/refinedweb/internal/ordered"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

// Examples are what [Config.Fit] trains on.
type Examples struct {
	Labels []string
	Count  int64 // how many All yields
	// All is read several times. It must mix the labels, and yield the same examples each time.
	All iter.Seq2[Example, error]
}

// An Example is a text and the scores that the model should give it.
type Example struct {
	Text string
	// Target gives labels their probabilities. What those leave of 1 belongs to
	// the other labels, without saying to which.
	Target []Share
}

// A Share is the probability of a label, which is an index into [Examples.Labels].
type Share struct {
	Label       int
	Probability float32
}

const (
	minEpochs = 5
	maxEpochs = 25
	// minExamples is how many examples a small set is repeated to, within maxEpochs.
	minExamples = 20_000

	progressInterval = 200 * time.Millisecond
)

// Fit trains a model on examples of the caller's making, and writes it to path.
// It holds nothing out. Most callers want [Config.Run].
func (c Config) Fit(ctx context.Context, path string, examples Examples) error {
	if err := cmp.Or(c.Validate(), validateLabels(examples.Labels)); err != nil {
		return err
	}
	if examples.Count < 1 {
		return fmt.Errorf("there are %d examples", examples.Count)
	}
	out, err := atomicfile.Create(path) // first, so that a bad path wastes no training
	if err != nil {
		return err
	}
	defer out.Abort()

	if c.Epochs == 0 {
		c.Epochs = min(max(int(minExamples/examples.Count), minEpochs), maxEpochs)
	}
	model, err := c.chooseFeatures(ctx, examples)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(c.Seed, 1))
	net := newNetwork(model, random)
	if err := c.descend(ctx, net, fasttext.NewIndex(model), examples); err != nil {
		return err
	}
	model.Input, model.Output = net.matrices()
	if c.Quantise {
		model.Input = quantise(model.Input, int(model.Args.Dim), random)
	}
	if err := model.Write(out); err != nil {
		return err
	}
	return out.Commit()
}

// descend runs the epochs, at a rate that falls to zero.
func (c Config) descend(ctx context.Context, net *network, index *fasttext.Index, examples Examples) error {
	total := float64(examples.Count) * float64(c.Epochs)
	progress := refinedweb.Progress{Phase: "train"}
	start := time.Now()
	batch := make([]features, 0, batchSize)
	for example, err := range c.scan(ctx, index, examples) {
		if err != nil {
			return err
		}
		batch = append(batch, example)
		progress.Documents++
		progress.Bytes += int64(example.bytes)
		if len(batch) < batchSize {
			continue
		}
		net.step(batch, float32(c.Rate*max(1-progress.Fraction, 0)))
		batch = batch[:0]
		progress.Fraction = float64(progress.Documents) / total
		if now := time.Since(start); c.Progress != nil && now-progress.Elapsed >= progressInterval {
			progress.Elapsed = now
			c.Progress(progress)
		}
	}
	if len(batch) > 0 {
		net.step(batch, float32(c.Rate*max(1-progress.Fraction, 0)))
	}
	return nil
}

// scan yields the examples of every epoch as rows of the model, found on all cores.
func (c Config) scan(ctx context.Context, index *fasttext.Index, examples Examples) iter.Seq2[features, error] {
	return func(yield func(features, error) bool) {
		var failure error
		epochs := func(yield func(Example) bool) {
			for range c.Epochs {
				for example, err := range examples.All {
					failure = cmp.Or(err, example.validate(len(examples.Labels)))
					if failure != nil || !yield(example) {
						return
					}
				}
			}
		}
		cores := c.pool(ctx)
		scanners := make([]*fasttext.Scanner, cores.workers)
		buffers := make([][]uint32, len(scanners))
		for worker := range scanners {
			scanners[worker] = index.NewScanner()
		}
		size := func(example Example) int { return len(example.Text) }
		findRows := func(worker int, example Example) features {
			rows := buffers[worker][:0]
			scanners[worker].Scan(example.Text, func(found []uint32) { rows = append(rows, found...) })
			buffers[worker] = rows
			return features{rows: slices.Clone(rows), target: example.Target, bytes: len(example.Text)}
		}
		for found := range ordered.Map(cores, epochs, size, findRows) {
			if !yield(found, nil) {
				return
			}
		}
		if err := context.Cause(ctx); err != nil {
			yield(features{}, err)
		} else if failure != nil {
			yield(features{}, failure)
		}
	}
}

func (e Example) validate(labels int) error {
	var sum float32
	for _, share := range e.Target {
		if share.Label < 0 || share.Label >= labels || share.Probability < 0 {
			return fmt.Errorf("an example has the share %+v, and there are %d labels", share, labels)
		}
		sum += share.Probability
	}
	if sum <= 1.001 { // false for NaN too
		return nil
	}
	return fmt.Errorf("the shares of an example sum to %v, which is over 1", sum)
}
