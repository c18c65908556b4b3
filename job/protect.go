package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/phase"
)

// indexVersion covers index.json. The files beside it carry their own.
const indexVersion = 1

const indexFile = "index/index.json"

// An index describes the saved scans of a protected corpus. They are in the
// same folder, as protected-STAGE/KIND/SHARD.
type index struct {
	Version int     `json:"version"`
	Inputs  []input `json:"inputs"`
	// Settings pins each stage's scan fingerprint.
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
	if err == nil {
		saved.dir = filepath.Join(output, indexDir)
	}
	return saved, err
}

func (x *index) ref() indexRef {
	return indexRef{filepath.Dir(x.dir), fmt.Sprintf("%016x", xxh3.HashString(fingerprint.Of(x)))}
}

func indexChanges(old, now []indexRef) []string {
	if slices.EqualFunc(old, now, func(a, b indexRef) bool { return a.Hash == b.Hash }) {
		return nil
	}
	return []string{fmt.Sprintf("the saved indexes were %v and are now %v", old, now)}
}

// checkIndex makes sure that an index holds what the job's stages would have scanned.
func (w *workspace) checkIndex(saved *index) error {
	var changes []string
	for _, stage := range w.deduplicators() {
		if pinned, ok := saved.Settings[stage.Name()]; ok {
			changes = append(changes, differences(stage.Name(), pinned, refinedweb.Describe(stage).Index)...)
		} else {
			changes = append(changes, fmt.Sprintf("it has no part for the stage %s", stage.Name()))
		}
	}
	if changes != nil {
		return fmt.Errorf("the index %s was made under other settings: %s", filepath.Dir(saved.dir), strings.Join(changes, "; "))
	}
	return nil
}

func (w *workspace) loadIndexes() error {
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

// layout numbers the shards: protected files, then those of saved indexes, then the inputs.
func (w *workspace) layout() phase.Layout {
	protected := len(w.manifest.Protected)
	for _, saved := range w.indexes {
		protected += len(saved.Inputs)
	}
	return phase.Layout{Shards: protected + len(w.manifest.Inputs), Protected: protected, Bytes: w.manifest.TextBytes}
}

func protectedFolder(stage wholeCorpus) string { return "protected-" + slug(stage.Name()) }

// stagePaths returns the function by which a stage finds its files. Those of a
// scan are numbered by shard, and lie with the phase or index that made them.
func (w *workspace) stagePaths(stage wholeCorpus) func(kind string, task int) string {
	scanned := planOf(stage, w.layout()).ScanWrites
	return func(kind string, task int) string {
		if slices.Contains(scanned, kind) {
			protected := filepath.Join(protectedFolder(stage), kind)
			switch {
			case w.IndexOnly:
				return phase.FilePath(w.path(indexDir), protected, task)
			case task < len(w.manifest.Protected):
				return w.scratchFile(protected, task)
			}
			task -= len(w.manifest.Protected)
			for _, saved := range w.indexes {
				if task < len(saved.Inputs) {
					return phase.FilePath(saved.dir, protected, task)
				}
				task -= len(saved.Inputs)
			}
		}
		return w.scratchFile(filepath.Join(slug(stage.Name()), kind), task)
	}
}

// protectStep scans each protected file, as it is, for every whole-corpus stage.
func (w *workspace) protectStep() *step {
	p := &step{name: protectPhase, tasks: len(w.manifest.Protected), inputs: w.manifest.Protected, run: w.protect}
	var scans []string
	for _, stage := range w.deduplicators() {
		scans = append(scans, kinds(protectedFolder(stage), planOf(stage, w.layout()).ScanWrites)...)
	}
	if !w.IndexOnly {
		p.writes = scans
		return p
	}
	p.results = func(shard int) (paths []string) {
		for _, kind := range scans {
			paths = append(paths, phase.FilePath(w.path(indexDir), kind, shard))
		}
		return paths
	}
	return p
}

var errProtected = errors.New("protected corpus")

// protect never skips damage: what it missed would leak into the output.
func (w *workspace) protect(ctx context.Context, t *task) error {
	in := w.manifest.Protected[t.index]
	for i, stage := range w.deduplicators() {
		source, verify, err := w.fromInput(t, protectPhase, in)
		if err != nil {
			return err
		}
		p := t.pipeline(consumer(stage.Name(), func(run *refinedweb.Run, docs documents) {
			scan := w.phaseTask(t, stage, run, t.index)
			scan.Protected, scan.ShardBytes = true, in.textBytes()
			_ = phase.Scan(stage, scan, docs, nil) // the run holds the error
		}))
		if i == 0 {
			p.Bad = newSideSink(t, w.path(rejectedDir, protectPhase), in.Shard, "rejected_stage")
		}
		report, err := p.Run(ctx, source, discard)
		if err != nil {
			return fmt.Errorf("%w: %w", errProtected, err)
		}
		read, scan := report.Stages[0], report.Stages[1]
		if err := verify(read); err != nil {
			return err
		}
		scan.Notes.Count("protected_documents", read.DocsOut)
		if bad := read.DocsIn - read.DocsOut; bad > 0 {
			scan.Notes.Count("protected_bad_records", bad)
		}
		t.recordNotes(stage.Name(), scan)
		if w.IndexOnly && i == 0 {
			t.record(read)
		}
	}
	return nil
}

// saveIndex writes the file that makes an index usable.
func (w *workspace) saveIndex(t *task, report *Report) error {
	saved := index{Version: indexVersion, Inputs: w.manifest.Protected, Settings: settings{}, Counts: map[string]map[string]int64{}}
	for _, stage := range w.deduplicators() {
		saved.Settings[stage.Name()] = refinedweb.Describe(stage).Index
		saved.Counts[stage.Name()] = maps.Clone(cmp.Or(report.stage(stage.Name()).Notes, &refinedweb.Notes{}).Counts)
	}
	return writeJSON(t.stage(w.path(indexFile)), saved)
}

// splitAgainst sorts the protected corpus into saved indexes and plain inputs.
func (w *workspace) splitAgainst() (indexes []*index, args []string, err error) {
	for _, arg := range w.Against {
		dir, err := realPath(arg)
		if err != nil || missing(filepath.Join(dir, manifestFile)) && missing(filepath.Join(dir, indexFile)) {
			args = append(args, arg)
			continue
		}
		if missing(filepath.Join(dir, indexFile)) {
			if missing(filepath.Join(dir, reportFile)) {
				return nil, nil, fmt.Errorf("the job in %s is not finished, so it cannot be protected", arg)
			}
			args = append(args, arg)
			continue
		}
		saved, err := readIndex(dir)
		if err == nil {
			err = w.checkIndex(saved)
		}
		if err != nil {
			return nil, nil, err
		}
		indexes = append(indexes, saved)
	}
	return indexes, args, nil
}
