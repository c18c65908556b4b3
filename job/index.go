package job

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/store/outdir"
	"github.com/refinedweb-go/refinedweb/job/internal/tally"
)

// indexVersion covers index.json. The files beside it carry their own.
// In version 1, each input was one shard.
const indexVersion = 2

const indexFile = outdir.Index

// An index describes the saved scans of a protected corpus. They are in the
// same folder, as protected-STAGE/KIND/SHARD.
type index struct {
	Version int     `json:"version"`
	Inputs  []input `json:"inputs"`
	Shards  int     `json:"shards,omitempty"`
	// Settings pins each stage's fingerprint of its scan.
	Settings settings `json:"settings"`
	// Counts are what each stage counted while scanning.
	Counts map[string]map[string]int64 `json:"counts"`

	dir string
}

// An indexRef is a manifest's hold on an index.
type indexRef struct {
	Path string `json:"path"`
	Hash string `json:"hash"`
}

func readIndex(output string) (*index, error) {
	saved, err := readVersioned[index](filepath.Join(output, indexFile), indexVersion)
	if err != nil {
		return nil, err
	}
	saved.dir = filepath.Join(output, indexDir)
	return saved, nil
}

func (x *index) shards() int { return cmp.Or(x.Shards, len(x.Inputs)) }

func (x *index) ref() indexRef {
	return indexRef{filepath.Dir(x.dir), fmt.Sprintf("%016x", xxh3.HashString(fingerprint.Of(x)))}
}

func compareIndexes(old, now []indexRef) []string {
	if slices.EqualFunc(old, now, func(a, b indexRef) bool { return a.Hash == b.Hash }) {
		return nil
	}
	return []string{fmt.Sprintf("the saved indexes were %v and are now %v", old, now)}
}

// sortAgainst sorts the protected corpus into saved indexes and plain inputs.
func (w *workspace) sortAgainst() (indexes []*index, args []string, _ error) {
	for _, arg := range w.Against {
		dir, err := realPath(arg)
		has := func(name string) bool { return err == nil && !isMissing(filepath.Join(dir, name)) }
		switch {
		case has(indexFile):
			saved, err := readIndex(dir)
			if err != nil {
				return nil, nil, err
			}
			if err := w.checkIndex(saved); err != nil {
				return nil, nil, err
			}
			indexes = append(indexes, saved)
		case has(manifestFile) && !has(reportFile):
			return nil, nil, fmt.Errorf("the job in %s is not finished, so it cannot be protected", arg)
		default:
			args = append(args, arg)
		}
	}
	return indexes, args, nil
}

// checkIndex makes sure that an index holds what the job's stages would have scanned.
func (w *workspace) checkIndex(saved *index) error {
	var changes []string
	for _, s := range w.deduplicators() {
		pinned, ok := saved.Settings[s.Name()]
		if !ok {
			changes = append(changes, "it has no part for the stage "+s.Name())
			continue
		}
		for _, d := range fingerprint.Compare(s.Name(), pinned, s.info.Index) {
			changes = append(changes, d.String())
		}
	}
	if changes != nil {
		return fmt.Errorf("the index %s was made under other settings: %s", filepath.Dir(saved.dir), strings.Join(changes, "; "))
	}
	return nil
}

// loadIndexes opens the indexes that the manifest holds.
func (w *workspace) loadIndexes() error {
	w.indexes = nil
	for _, ref := range w.manifest.Indexes {
		saved, err := readIndex(ref.Path)
		if err != nil {
			return err
		}
		if saved.ref() != ref {
			return fmt.Errorf("the index %s has changed since the job was planned", ref.Path)
		}
		w.indexes = append(w.indexes, saved)
	}
	return nil
}

// saveIndex writes the file that makes an index usable.
func (t *task) saveIndex(counted *tally.Tally) error {
	m := t.w.manifest
	saved := index{
		Version:  indexVersion,
		Inputs:   m.Protected,
		Shards:   len(m.ProtectedBatches),
		Settings: settings{},
		Counts:   map[string]map[string]int64{},
	}
	for _, s := range t.w.deduplicators() {
		saved.Settings[s.Name()] = s.info.Index
		saved.Counts[s.Name()] = counted.Stage(s.Name()).Notes.Counts
	}
	return writeJSON(t.Stage(t.w.path(indexFile)), saved)
}
