package job

// An upgrade may change what a stage puts out. That does no harm if the stage
// has seen all of the documents, or none. Otherwise the job would mix two
// outputs, so it is refused, or under Redo starts over.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/store/outdir"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
)

// Saved is what an output folder says of the job that it holds.
type Saved struct {
	// Release is the one that began the job, or "" if there is no job.
	Release string
	// Config is the job's [About.Config]. The same command may mean other
	// settings under another release, which should resume the job under these.
	Config string
	// Begun says that some work is done. Until then, anything may change.
	Begun bool
}

// ReadSaved returns what a folder says of its job, if it holds one.
func ReadSaved(output string) (Saved, error) {
	if output == "" || isMissing(filepath.Join(output, manifestFile)) {
		return Saved{}, nil
	}
	m, err := readManifest(output)
	if err != nil {
		return Saved{}, err
	}
	text, err := os.ReadFile(filepath.Join(output, configFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Saved{}, err
	}
	return Saved{Release: m.Release, Config: string(text), Begun: hasBegun(output)}, nil
}

// upgrade pins today's version of each changed stage that has not begun.
// It fails if one is half done.
func (w *workspace) upgrade(plan *schedule.Plan) error {
	now, err := w.settings()
	if err != nil {
		return err
	}
	hasWork := func(p *schedule.Phase) bool { return w.hasWork(p.Name) }
	isPending := func(p *schedule.Phase) bool { return plan.Pending[slices.Index(w.tasks.Phases, p)] != nil }
	var halfDone []*stage
	for _, s := range w.stages {
		switch {
		case s.changes == nil:
		case !slices.ContainsFunc(s.phases, hasWork):
			w.pin(s, now)
		case slices.ContainsFunc(s.phases, isPending):
			halfDone = append(halfDone, s)
		}
	}
	return w.refuseMixing(halfDone)
}

func (w *workspace) pin(s *stage, now settings) {
	w.manifest.Stages[s.Name()] = StageVersion{s.info.Version, Release()}
	w.manifest.Settings[stagePrefix+s.Name()] = now[stagePrefix+s.Name()]
	s.changes = nil
}

// compareRounds notes the stages that now divide their work in another way. Their
// output may be the same, but their old and new scratch files would not fit together.
func (w *workspace) compareRounds() {
	for _, s := range w.stages {
		pinned, ok := w.manifest.Rounds[s.Name()]
		if now := w.describeRounds(s); ok && pinned != now {
			s.changes = append(s.changes, fmt.Sprintf("the stage %s had the tasks %s and now has %s", s.Name(), pinned, now))
		}
	}
}

func (w *workspace) pinRounds() {
	for _, s := range w.stages {
		if w.manifest.Rounds != nil && s.algorithm != nil && s.changes == nil {
			w.manifest.Rounds[s.Name()] = w.describeRounds(s)
		}
	}
}

func (w *workspace) describeRounds(s *stage) string {
	var rounds []string
	if s.algorithm != nil {
		for _, round := range s.algorithm.Plan(w.layout(s)).Rounds {
			rounds = append(rounds, fmt.Sprintf("%s:%d", round.Name, round.Tasks))
		}
	}
	return fmt.Sprint(rounds)
}

// hasWork reports whether a task of the phase has ever finished, or finished an input.
func (w *workspace) hasWork(phase string) bool {
	return !isMissing(filepath.Dir(w.tasks.MarkPath(phase, 0))) || phase == readPhase && !isMissing(w.path(journalDir))
}

var errMixing = errors.New("going on would mix the output of two releases")

// refuseMixing returns the error for running changed stages, or nil if there are none.
func (w *workspace) refuseMixing(changed []*stage) error {
	if len(changed) == 0 {
		return nil
	}
	var changes []string
	for _, s := range changed {
		changes = append(changes, s.changes...)
	}
	inputs := len(w.manifest.Inputs) + len(w.manifest.Protected)
	return fmt.Errorf("%w: release %s began the job in %s, and this is release %s, in which\n  %s\n"+
		"Finish it with the release that began it, or add --redo to start over and read all its inputs (%d) again",
		errMixing, w.saved.Stages[changed[0].Name()].Release, w.Output, Release(), strings.Join(firstFew(changes), "\n  "), inputs)
}

// startOver removes all that the job has made, and plans it anew.
func (w *workspace) startOver(ctx context.Context, forCluster bool) error {
	if slices.ContainsFunc(w.manifest.Inputs, isStream) {
		return errors.New("the job has read a stream, and cannot start over")
	}
	now, err := w.settings()
	if err != nil {
		return err
	}
	var made []string
	for _, shard := range w.recordedShards() {
		made = append(made, w.shardPath(shard.Name))
	}
	for _, name := range []string{reportFile, htmlFile, cardFile, rejectedDir, evidenceDir, outdir.URLs, indexDir, journalDir} {
		made = append(made, w.path(name))
	}
	for _, file := range made {
		if err := os.RemoveAll(file); err != nil {
			return err
		}
	}
	if err := w.tasks.Reset(); err != nil {
		return err
	}
	for _, s := range w.stages {
		w.pin(s, now)
	}
	w.cut(ctx, forCluster)
	w.layOut()
	return nil
}

// recordedShards returns those of all marks and journals, whatever phases the
// job had then. Other files under data/ are not the job's to remove.
func (w *workspace) recordedShards() (shards []Shard) {
	marks, _ := fs.Glob(os.DirFS(w.path(doneDir)), "*/[0-9]*") // the pattern is valid
	for _, name := range marks {
		task, _ := strconv.Atoi(path.Base(name))
		if m, err := w.readMark(path.Dir(name), task, nil); err == nil {
			shards = append(shards, m.Shards...)
		}
	}
	for task := range w.manifest.Batches {
		for _, c := range w.readJournal(task) {
			shards = append(shards, c.Shards...)
		}
	}
	return shards
}

// pastRounds returns the rounds that another version of a stage has run, which
// need not be today's. They serve only to be counted.
func (w *workspace) pastRounds(s *stage) []*schedule.Phase {
	var rounds []*schedule.Phase
	entries, _ := os.ReadDir(w.path(doneDir)) // planning reports a folder that cannot be read
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, s.folder+"-") || name == applyPhase(s) {
			continue
		}
		round := &schedule.Phase{Name: name}
		for w.tasks.IsDone(round, round.Tasks) {
			round.Tasks++
		}
		rounds = append(rounds, round)
	}
	return rounds
}
