package job

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job/internal/filename"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/phase"
)

// sourceName is the name under which a pipeline reports on its source.
const sourceName = "read"

// A stage is one of the job's stages, and what the job knows of it.
type stage struct {
	refinedweb.Stage
	info      refinedweb.Info
	folder    string          // its name, as files and phases bear it
	algorithm phase.Algorithm // nil unless it sees the whole corpus

	phases []*schedule.Phase // in which it runs
	// changes says how it differs from the stage with which another release began.
	changes []string
}

// describe gives each stage a name of its own: a second NAME is NAME_2.
func describe(all []refinedweb.Stage) []*stage {
	var stages []*stage
	taken := map[string]bool{sourceName: true}
	for _, s := range all {
		name := s.Name()
		for n := 2; taken[filename.Slug(name)]; n++ {
			name = fmt.Sprintf("%s_%d", s.Name(), n)
		}
		taken[filename.Slug(name)] = true
		if name != s.Name() {
			s = refinedweb.Rename(s, name)
		}
		algorithm, _ := phase.Of(s)
		stages = append(stages, &stage{Stage: s, info: refinedweb.Describe(s), folder: filename.Slug(name), algorithm: algorithm})
	}
	return stages
}

// isFinal reports whether the stage writes the job's output itself.
func (s *stage) isFinal() bool {
	return s != nil && s.algorithm != nil && s.algorithm.Plan(phase.Layout{}).Final
}

// final returns the stage that writes the job's output itself, or nil.
func (w *workspace) final() *stage {
	if at := slices.IndexFunc(w.stages, (*stage).isFinal); at >= 0 {
		return w.stages[at]
	}
	return nil
}

// deduplicators returns the stages that take a protected corpus.
func (w *workspace) deduplicators() []*stage {
	return slices.DeleteFunc(slices.Clone(w.stages), func(s *stage) bool { return s.algorithm == nil || s.info.Index == "" })
}

func (w *workspace) checkScopes() error {
	for i, s := range w.stages {
		switch {
		case w.IndexOnly && s.info.Index == "":
			return fmt.Errorf("the stage %q has no index to save: only deduplicating stages do", s.Name())
		case s.isFinal() && (i < len(w.stages)-1 || w.SplitBy != ""):
			return fmt.Errorf("the stage %q writes the output itself, so no stage or split can follow it", s.Name())
		case s.algorithm != nil:
		case s.info.Scope == refinedweb.WholeCorpus:
			return fmt.Errorf("the stage %q must see the whole corpus, so a job needs it to be one stage made by phase.New", s.Name())
		case s.info.Scope == refinedweb.Undeclared:
			return fmt.Errorf("the stage %q would see each file apart from the others. If that is right, wrap it in job.PerShard; "+
				"if it wraps another stage, give it a Describe method that returns that stage's description", s.Name())
		}
	}
	return nil
}

func (w *workspace) checkProtection() error {
	protects := w.IndexOnly || len(w.Against) > 0
	switch {
	case w.IndexOnly && len(w.Against) > 0:
		return errors.New("an index holds its inputs alone, and cannot be made against a protected corpus")
	case protects && len(w.deduplicators()) == 0:
		return errors.New("a protected corpus needs a deduplicating stage, and the job has none")
	case protects && w.SplitBy != "":
		return phase.ErrGrouped
	}
	return nil
}

type documents = iter.Seq[refinedweb.Document]

// A funcStage is a stage made of a function.
type funcStage struct {
	name    string
	process func(*refinedweb.Run, documents) documents
}

func (s funcStage) Name() string { return s.name }

func (s funcStage) Process(run *refinedweb.Run, in documents) documents { return s.process(run, in) }

// consumer returns a stage that emits nothing.
func consumer(name string, consume func(*refinedweb.Run, documents) error) refinedweb.Stage {
	return funcStage{name, func(run *refinedweb.Run, in documents) documents {
		return func(func(refinedweb.Document) bool) {
			if err := consume(run, in); err != nil {
				run.Fail(err)
			}
		}
	}}
}

// noDocuments is an empty source.
func noDocuments(*refinedweb.Run) documents { return func(func(refinedweb.Document) bool) {} }
