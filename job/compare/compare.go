// Package compare sets two finished jobs side by side: the settings that differ,
// their funnels, and the documents that only one of them kept.
//
// It reads the output folders of any release, and changes nothing in them.
package compare

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/linefix"
)

// Config says how runs are compared. Start from [Default].
type Config struct {
	// Samples is how many documents to show of each kind of difference. With 0
	// only the reports are read, which is quick for runs of any size.
	Samples int
	// Mask, if set, rewrites the text of the samples. If either run has the stage
	// "pii", addresses are masked in the samples of both without it.
	Mask func(string) string

	Workers int    // shards that are read at once; by default, the usable cores
	Memory  int64  // bytes that are held before the list of documents spills to disk
	TempDir string // where it spills; by default, the system's temporary folder

	// Progress is called after each shard that is read.
	Progress func(refinedweb.Progress)
}

// Default returns the settings of the command.
func Default() Config { return Config{Samples: 10, Memory: 256 << 20} }

// Validate reports a setting that is out of range.
func (c Config) Validate() error {
	const mostSamples = 1000
	if c.Samples < 0 || c.Samples > mostSamples {
		return fmt.Errorf("samples is %d: it must be from 0 to %d", c.Samples, mostSamples)
	}
	return nil
}

// A Comparison is how two runs differ. Each pair in it is in the order of Runs.
type Comparison struct {
	Runs     [2]Run
	Settings []Setting // those that differ
	// Funnel has each stage of either run, and nil for a run that lacks it.
	Funnel [][2]*refinedweb.StageReport
	// Documents is nil if they were not compared. Skipped then says why, unless
	// no samples were asked for.
	Documents *Documents
	Skipped   string
}

// A Run is a finished job.
type Run struct {
	Output string
	Report *job.Report

	settings settings
}

// Compare compares the jobs in two output folders.
func (c Config) Compare(ctx context.Context, a, b string) (*Comparison, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	var runs [2]Run
	for i, output := range []string{a, b} {
		run, err := open(output)
		if err != nil {
			return nil, err
		}
		runs[i] = run
	}
	result := &Comparison{
		Runs:     runs,
		Settings: differentSettings(runs),
		Funnel:   alignStages(runs[0].Report.Stages, runs[1].Report.Stages),
	}
	if c.Samples == 0 {
		return result, nil
	}
	documents, err := c.compareDocuments(ctx, runs)
	if skipped, ok := errors.AsType[incomparable](err); ok {
		result.Skipped = string(skipped)
	} else if err != nil {
		return nil, err
	}
	result.Documents = documents
	return result, nil
}

func open(output string) (Run, error) {
	report, err := job.ReadReport(output)
	if errors.Is(err, fs.ErrNotExist) {
		return Run{}, fmt.Errorf("%s has no report.json: name the output folder of a finished job", output)
	}
	if err != nil {
		return Run{}, err
	}
	if len(report.Stages) == 0 || slices.Contains(report.Stages, nil) {
		return Run{}, fmt.Errorf("the report in %s has no funnel", output)
	}
	settings, err := readSettings(report)
	if err != nil {
		return Run{}, fmt.Errorf("the settings in the report in %s: %w", output, err)
	}
	return Run{output, report, settings}, nil
}

func (r Run) hasStage(name string) bool { return hasStage(r.Report.Stages, name) }

func hasStage(stages []*refinedweb.StageReport, name string) bool {
	return slices.ContainsFunc(stages, func(s *refinedweb.StageReport) bool { return s.Name == name })
}

// alignStages pairs stages of the same name, and keeps the order of both runs.
// So a stage that has moved gets a row for each run.
func alignStages(a, b []*refinedweb.StageReport) (rows [][2]*refinedweb.StageReport) {
	for len(a) > 0 || len(b) > 0 {
		var row [2]*refinedweb.StageReport
		switch {
		case len(a) > 0 && len(b) > 0 && a[0].Name == b[0].Name:
			row[0], a = a[0], a[1:]
			row[1], b = b[0], b[1:]
		case len(a) > 0 && (!hasStage(b, a[0].Name) || hasStage(a, b[0].Name)):
			row[0], a = a[0], a[1:]
		default:
			row[1], b = b[0], b[1:]
		}
		rows = append(rows, row)
	}
	return rows
}

// mask returns what hides personal data in samples. A document that one run
// dropped and the other kept unmasked is the first run's data too.
func (c Config) mask(runs [2]Run) func(string) string {
	const stage = "pii"
	masksAddresses := runs[0].hasStage(stage) || runs[1].hasStage(stage)
	return func(text string) string {
		if masksAddresses {
			text = linefix.DefaultPII().Mask(text)
		}
		if c.Mask != nil {
			text = c.Mask(text)
		}
		return text
	}
}

// A Reason is one for which a stage drops documents.
type Reason struct {
	Name    string // such as "quality: too_few_words"
	Dropped [2]int64
}

// Reasons returns those for which the runs dropped different numbers of
// documents, with the largest difference first.
func (c *Comparison) Reasons() (reasons []Reason) {
	dropped := map[string][2]int64{}
	for i, run := range c.Runs {
		for _, stage := range run.Report.Stages {
			for reason, count := range stage.Rejected {
				name := stage.Name + ": " + reason
				pair := dropped[name]
				pair[i] += count
				dropped[name] = pair
			}
		}
	}
	gaps := map[string]int64{}
	for name, pair := range dropped {
		if pair[0] != pair[1] {
			gaps[name] = max(pair[0]-pair[1], pair[1]-pair[0])
		}
	}
	for _, name := range display.Commonest(gaps, len(gaps)) {
		reasons = append(reasons, Reason{name, dropped[name]})
	}
	return reasons
}
