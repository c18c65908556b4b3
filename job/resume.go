package job

// A job resumes only if it is the job that the folder holds: the same settings
// and inputs. What an upgrade may change is in upgrade.go.

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
)

// hasBegun reports whether the job in a folder has done any work.
// Until then, anything about it may change.
func hasBegun(output string) bool {
	return slices.ContainsFunc([]string{doneDir, journalDir, dataDir}, func(name string) bool {
		return !isMissing(filepath.Join(output, name))
	})
}

// resume replaces the manifest that the job would start with by the saved one,
// with the inputs as they are now. It fails if the two are different jobs.
func (w *workspace) resume() error {
	fresh := w.manifest
	changes := slices.Concat(
		w.compareSettings(fresh.Settings),
		w.compareInputs("input", readPhase, w.saved.Batches, w.saved.Inputs, fresh.Inputs),
		w.compareInputs("protected file", protectPhase, w.saved.ProtectedBatches, w.saved.Protected, fresh.Protected),
		compareIndexes(w.saved.Indexes, fresh.Indexes),
	)
	resumed := *w.saved
	resumed.Settings = maps.Clone(w.saved.Settings)
	resumed.Stages = maps.Clone(w.saved.Stages)
	resumed.Rounds = maps.Clone(w.saved.Rounds)
	resumed.Inputs = fresh.Inputs
	resumed.Protected = fresh.Protected
	resumed.Indexes = fresh.Indexes
	w.manifest = &resumed
	return w.refuse(changes)
}

// refuse returns the error for a resume under changes, or nil if there are none.
func (w *workspace) refuse(changes []string) error {
	if len(changes) == 0 {
		return nil
	}
	return fmt.Errorf("%s holds a job that differs from this one:\n  %s\nUndo the change to resume it, or name a new output folder",
		w.Output, strings.Join(firstFew(changes), "\n  "))
}

// compareSettings returns the changes that the user has made. Those that may
// be an upgrade's doing are noted in their stages.
func (w *workspace) compareSettings(now settings) (changes []string) {
	for _, key := range slices.Sorted(maps.Keys(now)) {
		if strings.HasPrefix(key, stagePrefix) {
			continue
		}
		for _, d := range fingerprint.Compare(key, w.saved.Settings[key], now[key]) {
			if key != readingKey || d.Old != "" { // a limit that is new changes no record that was read
				changes = append(changes, d.String())
			}
		}
	}
	for _, s := range w.stages {
		pinned, known := w.saved.Stages[s.Name()]
		if !known {
			continue // it shows under "stages"
		}
		if pinned.Version != s.info.Version {
			s.changes = []string{fmt.Sprintf("the output of the stage %s had version %d and now has version %d", s.Name(), pinned.Version, s.info.Version)}
			continue
		}
		key := stagePrefix + s.Name()
		for _, d := range fingerprint.Compare(key, w.saved.Settings[key], now[key]) {
			if pinned.Release == Release() {
				changes = append(changes, d.String())
			} else if !d.IsNewAndOff() {
				s.changes = append(s.changes, d.String())
			}
		}
	}
	return changes
}

// compareInputs compares listings. A file that no task has finished reading may
// change, so that a damaged one can be replaced; and the files of a listing may
// move to a mirror. The new listing takes over the old names, which the output
// already uses.
func (w *workspace) compareInputs(what, reader string, batches []batch, old, now []input) (changes []string) {
	suspect := make([]bool, len(now))
	for i := range max(len(old), len(now)) {
		switch {
		case i == len(old):
			return []string{fmt.Sprintf("the %s %s is new", what, now[i].Name)}
		case i == len(now):
			return []string{fmt.Sprintf("the %s %s is gone", what, old[i].Name)}
		case now[i].isAt(old[i]):
			suspect[i] = now[i].Stream || now[i].state != old[i].state
		case !now[i].mirrors(old[i]):
			return []string{fmt.Sprintf("%s %d was %s and is now %s", what, i+1, old[i].Name, now[i].Name)}
		}
		if w.final() != nil && now[i].Argument != old[i].Argument { // such a stage may weigh the arguments
			return []string{fmt.Sprintf("the %s %s came from argument %d and now comes from argument %d", what, old[i].Name, old[i].Argument+1, now[i].Argument+1)}
		}
		if now[i].Name != old[i].Name && now[i].Path == "" {
			now[i].URL = now[i].Name
		}
		now[i].Name = old[i].Name
		now[i].Shard = old[i].Shard
	}
	for index, b := range batches {
		if b.Piece > 0 || !slices.Contains(suspect[b.First:b.end()], true) {
			continue
		}
		readings, err := w.readings(reader, batches, index)
		if err != nil {
			return append(changes, err.Error())
		}
		for i := b.First; i < b.end(); i++ {
			if !suspect[i] {
				continue
			}
			if err := readings[i-b.First].check(now[i]); err != nil {
				changes = append(changes, err.Error())
			}
		}
	}
	return changes
}
