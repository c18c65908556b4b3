package job

import (
	"context"
	"fmt"

	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/phase"
)

// The phases that are not named after a stage.
const (
	protectPhase = "protect"
	splitPhase   = "split"
	readPhase    = "read"
	joinPhase    = "join"
	urlsPhase    = "urls"
	reportPhase  = "report"
)

func applyPhase(s *stage) string { return s.folder + "-apply" }

// layOut makes the phases, from the manifest and the stages alone.
func (w *workspace) layOut() {
	w.tasks.Phases = nil
	w.passes = nil
	for _, s := range w.stages {
		s.phases = nil
	}
	if len(w.manifest.Protected) > 0 {
		w.add(w.protectPhase(), w.deduplicators()...)
	}
	if !w.IndexOnly {
		w.layOutStages()
	}
	w.add(w.reportPhase())
}

// checkPhaseNames refuses phases of one name, as the marks of one would count for the other.
func (w *workspace) checkPhaseNames() error {
	taken := map[string]bool{}
	for _, p := range w.tasks.Phases {
		if taken[p.Name] {
			return fmt.Errorf(`two phases would be called %s: give each round of the stage a name of its own, other than "apply"`, p.Name)
		}
		taken[p.Name] = true
	}
	return nil
}

// layOutStages cuts the stages at each whole-corpus one. Between two cuts the
// documents make one pass; at a cut, the stage's rounds run.
func (w *workspace) layOutStages() {
	w.add(w.splitPhase())
	current := &pass{w: w, name: readPhase}
	for _, s := range w.stages {
		if s.algorithm == nil {
			current.stages = append(current.stages, s)
			continue
		}
		current.scan = s
		w.addPass(current)
		for _, round := range w.rounds(s) {
			w.add(round, s)
		}
		current = &pass{w: w, name: applyPhase(s), previous: current, apply: s}
	}
	if w.final() != nil {
		w.add(w.joinPhase())
		return
	}
	w.addPass(current)
	w.add(w.joinPhase())
	w.add(w.urlsPhase())
}

// add appends a phase in which the given stages run, unless it has no tasks.
func (w *workspace) add(p *schedule.Phase, stages ...*stage) {
	if p.Tasks == 0 {
		return
	}
	if p.Limit == 0 {
		p.Limit = w.MaxTasks
	}
	w.tasks.Phases = append(w.tasks.Phases, p)
	for _, s := range stages {
		if s != nil {
			s.phases = append(s.phases, p)
		}
	}
}

func (w *workspace) addPass(p *pass) {
	w.passes = append(w.passes, p)
	w.add(p.phase(), append([]*stage{p.apply, p.scan}, p.stages...)...)
}

func (w *workspace) isLastPass(phase string) bool {
	return len(w.passes) > 0 && w.passes[len(w.passes)-1].name == phase
}

// rounds returns the phases between a stage's scan and its apply.
func (w *workspace) rounds(s *stage) []*schedule.Phase {
	if s.changes != nil && (w.hasWork(applyPhase(s)) || w.hasWork(reportPhase)) {
		return w.pastRounds(s)
	}
	var rounds []*schedule.Phase
	for i, round := range s.algorithm.Plan(w.layout(s)).Rounds {
		p := &schedule.Phase{
			Name:   s.folder + "-" + round.Name,
			Tasks:  round.Tasks,
			Run:    w.runner(func(ctx context.Context, t *task) error { return t.reduce(ctx, s, i) }),
			Reads:  w.kindFolders(s, round.Reads),
			Writes: func(task int) []string { return w.kindFiles(s, round.Writes, task) },
		}
		if s.isFinal() {
			p.Results = w.shardsOf(p.Name)
		}
		rounds = append(rounds, p)
	}
	return rounds
}

// kindFolders returns the scratch folders of a stage's kinds of file, those of
// the protected corpus too.
func (w *workspace) kindFolders(s *stage, kinds []string) (folders []string) {
	for _, kind := range kinds {
		folders = append(folders, w.tasks.Scratch(s.folder, kind), w.tasks.Scratch(protectedFolder(s), kind))
	}
	return folders
}

// kindFiles returns the scratch files of a stage's kinds that one task writes.
func (w *workspace) kindFiles(s *stage, kinds []string, task int) (files []string) {
	for _, kind := range kinds {
		files = append(files, phase.FilePath(w.tasks.Scratch(s.folder), kind, task))
	}
	return files
}
