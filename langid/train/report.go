package train

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/internal/ordered"
	"github.com/refinedweb-go/refinedweb/langid"
)

// A Report says how a model does on the texts that were held out.
type Report struct {
	Labels []LabelReport
	// Correct counts the held-out texts whose likeliest label is their own.
	Correct int64
}

// A LabelReport counts the texts of one label.
type LabelReport struct {
	Label            string
	Trained, HeldOut int64
	Skipped          int64 // empty or broken records
	Thresholds       []Threshold
}

// A Threshold counts the held-out texts that score at least Score for a label.
type Threshold struct {
	Score        float64
	Right, Wrong int64 // those that have the label, and those that have another
}

var thresholds = []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}

// evaluate scores the held-out texts with the model as it was written.
func (d *dataset) evaluate(ctx context.Context, path string) (*Report, error) {
	report := &d.report
	if report.HeldOut() == 0 {
		return report, nil
	}
	model, err := langid.Load(path)
	if err != nil {
		return nil, err
	}
	byName := map[string]*LabelReport{}
	for i := range report.Labels {
		label := &report.Labels[i]
		byName[label.Label] = label
		for _, score := range thresholds {
			label.Thresholds = append(label.Thresholds, Threshold{Score: score})
		}
	}

	type scored struct {
		truth       string
		predictions []langid.Prediction
	}
	var failure error
	texts := func(yield func(labelledText) bool) {
		for text, err := range d.heldOut.all {
			failure = err
			if err != nil || !yield(text) {
				return
			}
		}
	}
	size := func(text labelledText) int { return len(text.text) }
	predict := func(_ int, text labelledText) scored {
		return scored{d.labels[text.label], model.Predict(text.text, int(1/thresholds[0]))} // no more can reach a threshold
	}
	for text := range ordered.Map(d.config.pool(ctx), texts, size, predict) {
		if text.predictions[0].Label == text.truth {
			report.Correct++
		}
		for _, p := range text.predictions {
			byName[p.Label].count(p.Score, p.Label == text.truth)
		}
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return report, failure
}

func (l *LabelReport) count(score float64, right bool) {
	for i := range l.Thresholds {
		switch t := &l.Thresholds[i]; {
		case score < t.Score:
			return
		case right:
			t.Right++
		default:
			t.Wrong++
		}
	}
}

// HeldOut returns the number of texts that the model was scored on.
func (r *Report) HeldOut() (n int64) {
	for _, label := range r.Labels {
		n += label.HeldOut
	}
	return n
}

// manyLabels is the number above which String gives each label only a few thresholds.
const manyLabels = 4

// String returns a table of each label's precision and recall by threshold.
func (r *Report) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "label\ttrained on\theld out\tskipped\tthreshold\tprecision\trecall")
	for _, label := range r.Labels {
		counts := fmt.Sprintf("%s\t%s\t%s\t%s", display.Safe(label.Label),
			display.Count(label.Trained), display.Count(label.HeldOut), display.Count(label.Skipped))
		if len(label.Thresholds) == 0 {
			fmt.Fprintf(table, "%s\t-\t-\t-\n", counts)
		}
		for _, t := range label.Thresholds {
			if len(r.Labels) > manyLabels && !slices.Contains([]float64{0.5, 0.9}, t.Score) {
				continue
			}
			fmt.Fprintf(table, "%s\t%.2f\t%s\t%s\n", counts, t.Score, ratio(t.Right, t.Right+t.Wrong), ratio(t.Right, label.HeldOut))
			counts = "\t\t\t"
		}
	}
	_ = table.Flush() // a builder takes all
	if held := r.HeldOut(); held > 0 {
		fmt.Fprintf(&text, "\nThe likeliest label is right for %s of %s (%s).\n",
			display.Count(r.Correct), display.Plural(held, "held-out text"), ratio(r.Correct, held))
	}
	return text.String()
}

func ratio(part, whole int64) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.3f", float64(part)/float64(whole))
}
