// Package tally sums what the pipelines of a job's tasks have counted.
package tally

import (
	"time"

	"github.com/refinedweb-go/refinedweb"
)

// A Tally is what a task counted. Only the report reads it.
type Tally struct {
	Report refinedweb.Report `json:"report"`
	// Time holds what the stages' notes leave out of JSON.
	Time map[string]time.Duration `json:"time,omitempty"`
}

// Stage returns the named stage's counts, adding them if need be.
func (t *Tally) Stage(name string) *refinedweb.StageReport {
	for _, stage := range t.Report.Stages {
		if stage.Name == name {
			return stage
		}
	}
	stage := &refinedweb.StageReport{Name: name, Rejected: map[string]int64{}}
	t.Report.Stages = append(t.Report.Stages, stage)
	return stage
}

// Add adds another tally, matching the stages by name.
func (t *Tally) Add(other Tally) {
	for _, stage := range other.Report.Stages {
		t.Stage(stage.Name).Add(stage)
	}
	t.Report.Add(&refinedweb.Report{Damaged: other.Report.Damaged, Domains: other.Report.Domains})
	for name, spent := range other.Time {
		if t.Time == nil {
			t.Time = map[string]time.Duration{}
		}
		t.Time[name] += spent
	}
}

// Of returns the tally of a pipeline's run.
func Of(report refinedweb.Report) Tally {
	t := Tally{Report: report, Time: map[string]time.Duration{}}
	for _, stage := range report.Stages {
		t.Time[stage.Name] += stage.Notes.Time
	}
	return t
}

// OfNotes returns the tally of a stage that saw documents without deciding on them.
func OfNotes(stage *refinedweb.StageReport) Tally {
	return Of(refinedweb.Report{Stages: []*refinedweb.StageReport{{Name: stage.Name, Notes: stage.Notes}}})
}
