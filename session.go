package refinedweb

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/refinedweb-go/refinedweb/internal/machine"
)

// A session is what the stages of one run share.
type session struct {
	config Pipeline // with its defaults, masks and columns filled in
	ctx    context.Context
	cancel context.CancelCauseFunc
	report *Report
	hosts  hostCounter // of the documents that are written
	mu     sync.Mutex  // guards the report and the side sinks

	outputs  []string    // absolute paths of the files that the sinks replace
	compared atomic.Bool // a stage has asked for the protected corpus
}

func newSession(ctx context.Context, config Pipeline) *session {
	if config.Workers <= 0 {
		config.Workers = machine.Workers()
	}
	if config.Memory <= 0 {
		config.Memory = machine.Memory()
	}
	all := Describe(Chain(config.Stages...))
	config.Mask = bothMasks(config.Mask, all.Mask)
	config.Columns = mergeColumns(config.Columns, all.Columns)

	s := &session{config: config, report: &Report{}, hosts: hostCounter{}}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s
}

// newRuns returns a run for the source, and one for each stage. Each one's
// context derives from that of the next, so a stage can stop all before it.
func (s *session) newRuns(stages []Stage) []*Run {
	runs := []*Run{s.newRun("read")}
	for _, stage := range stages {
		runs = append(runs, s.newRun(stage.Name()))
	}
	for i := len(runs) - 1; i > 0; i-- {
		earlier, later := runs[i-1], runs[i]
		earlier.next = later
		earlier.stageCtx, later.stopEarlier = context.WithCancelCause(later.stageCtx)
	}
	return runs
}

func (s *session) newRun(name string) *Run {
	report := &StageReport{Name: name, Rejected: map[string]int64{}, Notes: &Notes{mask: s.config.Mask}}
	s.report.Stages = append(s.report.Stages, report)
	run := &Run{session: s, link: &link{stage: report, stageCtx: s.ctx}}
	report.Notes.record = run.Record
	return run
}

// begin checks the stages and prepares the sinks. The main one is the last.
func (s *session) begin(run *Run, sinks []Sink, hasMain bool) error {
	if err := s.config.Validate(); err != nil {
		return err
	}
	for i, sink := range sinks {
		beginner, ok := sink.(Beginner)
		if !ok {
			continue
		}
		var columns []Column
		if hasMain && i == len(sinks)-1 {
			columns = s.config.Columns
		}
		if err := beginner.Begin(run, columns); err != nil {
			return stageError("write", err)
		}
	}
	return nil
}

// deliver writes a document, and reports whether the run goes on. A sink's panic
// ends it too, and would otherwise wait for the stages as it unwinds.
func (s *session) deliver(doc Document, sink Sink) bool {
	err := errStopped
	defer func() {
		if err != nil {
			s.cancel(err)
		}
	}()
	err = s.write(doc, sink)
	return err == nil
}

func (s *session) write(doc Document, sink Sink) error {
	if s.config.Protected != nil && !s.compared.Load() {
		return errors.New("a protected corpus needs a deduplicating stage, and the pipeline has none")
	}
	if sink != nil {
		if err := sink.Write(doc); err != nil {
			return stageError("write", err)
		}
	}
	s.hosts.count(doc.URL)
	return nil
}

// closeReport derives each stage's input from the output of the one before,
// and accounts for the documents of which no stage said anything.
func (s *session) closeReport(runs []*Run, failed bool) {
	read := runs[0].stage
	read.DocsIn = read.DocsOut + read.rejected()
	read.BytesIn = read.BytesOut
	for i, run := range runs[1:] {
		stage, before := run.stage, runs[i].stage
		stage.DocsIn = before.DocsOut
		stage.BytesIn = before.BytesOut
		missing := stage.DocsIn - stage.DocsOut - stage.rejected()
		if missing < 0 {
			stage.Added = -missing
		} else if missing > 0 {
			run.explainMissing(missing, failed)
		}
	}
	for _, run := range runs {
		run.stage.TokensOut = run.stage.TokenSample.estimate(run.stage.BytesOut)
		run.stage.Notes.record = nil // the report must not keep the run alive
		run.stage.Notes.mask = nil
	}
	s.report.Domains = s.hosts.commonest()
}

func (r *Run) explainMissing(missing int64, failed bool) {
	switch {
	case failed:
		r.stage.Rejected["unfinished"] += missing
		return
	case r.unwanted():
		r.stage.Unread = missing
	case r.stopped.Load():
		r.stage.Unread = 1 // the one at which it stopped
	}
	if dropped := missing - r.stage.Unread; dropped > 0 {
		r.stage.Rejected["dropped"] += dropped
	}
}
