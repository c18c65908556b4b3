package job

import (
	"context"
	"os"
	"path/filepath"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/job/internal/reportpage"
)

const reportVersion = 1

// A Report is the content of a finished job's report.json.
type Report struct {
	Version int `json:"version"`
	refinedweb.Report
	Files []FileReport `json:"files"`
	// Seconds is each stage's work, summed over workers and tasks.
	Seconds map[string]float64 `json:"seconds"`
	About
}

// A FileReport says what became of one input file.
type FileReport struct {
	Input    string `json:"input"`
	Shard    string `json:"shard"` // under data/
	DocsIn   int64  `json:"docs_in"`
	DocsOut  int64  `json:"docs_out"`
	BytesIn  int64  `json:"bytes_in"`
	BytesOut int64  `json:"bytes_out"`
}

// ReadReport reads the report in a finished job's output folder.
func ReadReport(output string) (*Report, error) {
	return readVersioned[Report](filepath.Join(output, reportFile), reportVersion)
}

// stage returns the named stage's part of the report, adding it if need be.
func (r *Report) stage(name string) *refinedweb.StageReport {
	for _, stage := range r.Stages {
		if stage.Name == name {
			return stage
		}
	}
	r.Stages = append(r.Stages, &refinedweb.StageReport{Name: name, Rejected: map[string]int64{}})
	return r.Stages[len(r.Stages)-1]
}

// gather sums the marks of all tasks, in a fixed order.
func (w *workspace) gather(ctx context.Context) (*Report, error) {
	r := &Report{Version: reportVersion, Seconds: map[string]float64{}, About: w.About}
	r.stage("read")
	for _, stage := range w.stages {
		r.stage(stage.Name())
	}
	for _, in := range w.manifest.Inputs {
		r.Files = append(r.Files, FileReport{Input: in.Name, Shard: in.Shard})
	}
	for _, saved := range w.indexes {
		for _, stage := range w.deduplicators() {
			r.stage(stage.Name()).Add(&refinedweb.StageReport{Notes: &refinedweb.Notes{Counts: saved.Counts[stage.Name()]}})
		}
	}
	for _, p := range w.phases[:len(w.phases)-1] {
		for index := 0; index < p.tasks && ctx.Err() == nil; index++ {
			var counted tally
			m, err := w.readMark(doneDir, p.name, index, &counted)
			if err != nil {
				return nil, err
			}
			r.addTally(counted)
			if p.inputs != nil && p.name != protectPhase {
				r.Files[index].add(p.name, m, counted)
			}
		}
	}
	return r, ctx.Err()
}

func (r *Report) addTally(m tally) {
	for _, stage := range m.Report.Stages {
		r.stage(stage.Name).Add(stage)
	}
	for name, spent := range m.Time {
		r.Seconds[name] += spent.Seconds()
	}
	r.Add(&refinedweb.Report{Damaged: m.Report.Damaged, Domains: m.Report.Domains})
}

func (f *FileReport) add(phase string, m *mark, counted tally) {
	for _, stage := range counted.Report.Stages {
		if phase == readPhase && stage.Name == "read" {
			f.DocsIn, f.BytesIn = stage.DocsIn, stage.BytesIn
		}
	}
	f.DocsOut, f.BytesOut = m.Passed, m.PassedBytes
}

func (w *workspace) writeReport(ctx context.Context, t *task) error {
	r, err := w.gather(ctx)
	if err != nil {
		return err
	}
	if w.IndexOnly {
		err = w.saveIndex(t, r)
	} else {
		err = w.alignEmptyShards(ctx, t, r.Files)
	}
	if err != nil {
		return err
	}
	page := reportpage.Page{Report: &r.Report, Seconds: r.Seconds, Config: r.Config, Used: r.Used, Reference: r.Reference}
	for _, file := range r.Files {
		page.Files = append(page.Files, reportpage.File(file))
	}
	html, err := page.HTML()
	if err == nil {
		err = atomicfile.Write(t.stage(w.path(htmlFile)), html)
	}
	if err == nil {
		err = writeJSON(t.stage(w.path(reportFile)), r)
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(w.path(scratchDir))
}

// saveConfig writes the settings that the job started under.
func (w *workspace) saveConfig() error {
	if w.About.Config == "" || !missing(w.path(configFile)) {
		return nil
	}
	return atomicfile.Write(w.path(configFile), []byte(w.About.Config))
}
