package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/job/internal/reportpage"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/job/internal/tally"
)

const reportVersion = 1

// A Report is the content of a finished job's report.json.
type Report struct {
	Version int `json:"version"`
	// Release is the one that finished the job. Versions says which ran each stage.
	Release  string                  `json:"release,omitempty"`
	Versions map[string]StageVersion `json:"versions,omitempty"`
	refinedweb.Report
	Files []FileReport `json:"files"`
	// Shards lists the files under data/, where they are not one for each input.
	Shards  []Shard  `json:"shards,omitempty"`
	SplitBy string   `json:"split_by,omitempty"`
	LeftOut *LeftOut `json:"left_out,omitempty"`
	// Seconds is each stage's work, summed over workers and tasks.
	Seconds map[string]float64 `json:"seconds"`
	About
}

// A FileReport says what became of one input file.
type FileReport struct {
	Input    string `json:"input"`
	Shard    string `json:"shard"` // under data/, or under each value's folder there
	DocsIn   int64  `json:"docs_in"`
	DocsOut  int64  `json:"docs_out"`
	BytesIn  int64  `json:"bytes_in"`
	BytesOut int64  `json:"bytes_out"`
}

// LeftOut counts what the folders and patterns among the inputs held that is no
// data, such as hidden files and READMEs.
type LeftOut struct {
	Count int      `json:"count"`
	First []string `json:"first"` // a few of their names
}

// with returns l, which may be nil, with one more file.
func (l *LeftOut) with(name string) *LeftOut {
	const named = 3
	if l == nil {
		l = new(LeftOut)
	}
	l.Count++
	if len(l.First) < named {
		l.First = append(l.First, name)
	}
	return l
}

// ReadReport reads the report in a finished job's output folder.
func ReadReport(output string) (*Report, error) {
	return readVersioned[Report](filepath.Join(output, reportFile), reportVersion)
}

func (w *workspace) reportPhase() *schedule.Phase {
	return &schedule.Phase{
		Name:    reportPhase,
		Tasks:   1,
		Run:     w.runner(func(ctx context.Context, t *task) error { return t.report(ctx) }),
		Results: func(int) ([]schedule.Result, error) { return []schedule.Result{{Path: w.path(reportFile)}}, nil },
	}
}

// report writes the files that describe the output, and removes the scratch files.
func (t *task) report(ctx context.Context) error {
	w := t.w
	r, counted, err := w.gather(ctx)
	if err != nil {
		return err
	}
	if w.IndexOnly {
		err = errors.Join(schedule.SweepPartial(w.path(indexDir)), t.saveIndex(counted))
	} else {
		err = errors.Join(t.alignEmptyShards(ctx, r.Shards), atomicfile.Write(t.Stage(w.path(cardFile)), w.card(ctx, r)))
	}
	if err != nil {
		return err
	}
	if w.SplitBy == "" && w.final() == nil {
		r.Shards = nil
	}
	html, err := r.page().HTML()
	if err != nil {
		return err
	}
	if err := atomicfile.Write(t.Stage(w.path(htmlFile)), html); err != nil {
		return err
	}
	if err := writeJSON(t.Stage(w.path(reportFile)), r); err != nil {
		return err
	}
	if len(w.passes) > 0 && w.passes[0].scan != nil { // a journal of shards still serves to remake one
		err = os.RemoveAll(w.path(journalDir))
	}
	return errors.Join(err, os.RemoveAll(w.tasks.Scratch()))
}

func (r *Report) page() reportpage.Page {
	page := reportpage.Page{Report: &r.Report, Seconds: r.Seconds, Config: r.Config, Used: r.Used, Reference: r.Reference}
	for _, file := range r.Files {
		page.Files = append(page.Files, reportpage.File(file))
	}
	return page
}

// gather sums the marks of all tasks, in a fixed order.
func (w *workspace) gather(ctx context.Context) (*Report, *tally.Tally, error) {
	r := &Report{
		Version:  reportVersion,
		Release:  Release(),
		Versions: w.manifest.Stages,
		SplitBy:  w.SplitBy,
		LeftOut:  w.manifest.LeftOut,
		About:    w.About,
	}
	for _, in := range w.manifest.Inputs {
		if w.final() != nil {
			in.Shard = ""
		}
		r.Files = append(r.Files, FileReport{Input: in.Name, Shard: in.Shard})
	}
	total := w.startingTally()
	for _, p := range w.tasks.Phases[:len(w.tasks.Phases)-1] {
		for task := range p.Tasks {
			var counted tally.Tally
			m, err := w.readMark(p.Name, task, &counted)
			if err := errors.Join(err, ctx.Err()); err != nil {
				return nil, nil, err
			}
			total.Add(counted)
			r.Shards = append(r.Shards, m.Shards...)
			w.countFiles(r.Files, p.Name, task, m)
		}
	}
	slices.SortFunc(r.Shards, compareShards)
	r.Report = total.Report
	if slices.Equal(r.Groups(), []string{""}) {
		return nil, nil, fmt.Errorf("no document has a value in the field %q, by which they were to be split: check its spelling", w.SplitBy)
	}
	r.Seconds = map[string]float64{}
	for name, spent := range total.Time {
		r.Seconds[name] = spent.Seconds()
	}
	if final := w.final(); final != nil { // it takes all that comes, and has no pass to count that
		before := r.Stages[len(r.Stages)-2]
		taken := total.Stage(final.Name())
		taken.DocsIn = before.DocsOut
		taken.DocsOut = before.DocsOut
		taken.BytesIn = before.BytesOut
		taken.BytesOut = before.BytesOut
	}
	return r, total, nil
}

// startingTally has the stages in their order, and what saved indexes counted.
func (w *workspace) startingTally() *tally.Tally {
	total := new(tally.Tally)
	total.Stage(sourceName)
	for _, s := range w.stages {
		total.Stage(s.Name())
	}
	for _, saved := range w.indexes {
		for _, s := range w.deduplicators() {
			total.Stage(s.Name()).Add(&refinedweb.StageReport{Notes: &refinedweb.Notes{Counts: saved.Counts[s.Name()]}})
		}
	}
	return total
}

// countFiles adds what a task's mark says of its inputs.
func (w *workspace) countFiles(files []FileReport, phase string, task int, m *mark) {
	if phase == splitPhase {
		task = w.splitInputs()[task]
	} else if !slices.ContainsFunc(w.passes, func(p *pass) bool { return p.name == phase }) {
		return
	}
	for i, counts := range m.Inputs {
		file := &files[w.manifest.Batches[task].First+i]
		file.DocsIn += counts.DocsIn
		file.BytesIn += counts.BytesIn
		if w.isLastPass(phase) {
			file.DocsOut += counts.Passed
			file.BytesOut += counts.PassedBytes
		}
	}
}
