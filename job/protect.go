package job

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/job/internal/tally"
	"github.com/refinedweb-go/refinedweb/phase"
)

var errProtected = errors.New("protected corpus")

// layout numbers a stage's shards: the protected batches, then the shards of
// saved indexes, then the batches of the inputs.
func (w *workspace) layout(s *stage) phase.Layout {
	protected := 0
	if s.info.Index != "" {
		protected = len(w.manifest.ProtectedBatches)
		for _, saved := range w.indexes {
			protected += saved.shards()
		}
	}
	return phase.Layout{Shards: protected + len(w.manifest.Batches), Protected: protected, Bytes: w.manifest.TextBytes, Cores: w.manifest.Cores}
}

func protectedFolder(s *stage) string { return "protected-" + s.folder }

// stagePaths returns the function by which a stage finds its files. Those of a
// scan are numbered by shard, and lie with the phase or index that made them.
func (w *workspace) stagePaths(s *stage) func(kind string, task int) string {
	layout := w.layout(s)
	scanned := s.algorithm.Plan(layout).ScanWrites
	own := w.tasks.Scratch(s.folder)
	return func(kind string, task int) string {
		switch {
		case !slices.Contains(scanned, kind):
			return phase.FilePath(own, kind, task)
		case task < layout.Protected:
			return w.protectedPath(s, kind, task)
		}
		return phase.FilePath(own, kind, task-layout.Protected)
	}
}

func (w *workspace) protectedPath(s *stage, kind string, shard int) string {
	dir := w.tasks.Scratch()
	if w.IndexOnly {
		dir = w.path(indexDir)
	}
	shards := len(w.manifest.ProtectedBatches)
	for i := 0; shard >= shards; i++ {
		shard -= shards
		dir = w.indexes[i].dir
		shards = w.indexes[i].shards()
	}
	return phase.FilePath(filepath.Join(dir, protectedFolder(s)), kind, shard)
}

// protectPhase scans the protected files, as they are, for each stage that takes them.
func (w *workspace) protectPhase() *schedule.Phase {
	batches := w.manifest.ProtectedBatches
	scans := func(task int) (paths []string) {
		for _, s := range w.deduplicators() {
			for _, kind := range s.algorithm.Plan(w.layout(s)).ScanWrites {
				paths = append(paths, w.protectedPath(s, kind, task))
			}
		}
		return paths
	}
	p := &schedule.Phase{
		Name:    protectPhase,
		Tasks:   len(batches),
		Run:     w.runner(func(ctx context.Context, t *task) error { return t.protect(ctx) }),
		Limit:   w.limit(w.manifest.Protected),
		Weight:  func(task int) int64 { return w.weight(batches[task].of(w.manifest.Protected)...) },
		Rereads: func(task int) int { return batches[task].Count },
	}
	if !w.IndexOnly {
		p.Writes = scans
		return p
	}
	p.Results = func(task int) (results []schedule.Result, _ error) {
		if slices.ContainsFunc(w.stages, func(s *stage) bool { return s.changes != nil }) {
			return nil, nil // another version may have written other kinds of file
		}
		for _, path := range scans(task) {
			results = append(results, schedule.Result{Path: path})
		}
		return results, nil
	}
	return p
}

func (t *task) protect(ctx context.Context) error {
	inputs := t.w.manifest.ProtectedBatches[t.Index].of(t.w.manifest.Protected)
	readings, err := t.w.readings(protectPhase, t.w.manifest.ProtectedBatches, t.Index)
	if err != nil {
		return err
	}
	stages := t.w.deduplicators()
	t.Meter.Total.Store(t.w.weight(inputs...) * int64(len(stages)))
	for i, s := range stages {
		if err := t.scanProtected(ctx, s, inputs, readings, i == 0); err != nil {
			return fmt.Errorf("%w: %w", errProtected, err)
		}
	}
	for _, found := range readings {
		t.mark.Inputs = append(t.mark.Inputs, inputMark{Read: found})
	}
	return nil
}

// scanProtected reads a batch for one stage, and updates its readings. It never
// skips damage: what it missed would leak into the output.
func (t *task) scanProtected(ctx context.Context, s *stage, inputs []input, readings []*reading, isFirst bool) error {
	var hashed []*hashedInput
	var files []corpus.Input
	for i, in := range inputs {
		file, err := t.w.hashing(in, readings[i], t.Meter)
		if err != nil {
			return err
		}
		hashed = append(hashed, file)
		files = append(files, file.file())
	}
	pipeline := t.pipeline(consumer(s.Name(), func(run *refinedweb.Run, docs documents) error {
		scan := t.phaseTask(s, run, t.Index)
		scan.Protected = true
		scan.ShardBytes = t.w.textBytes(inputs...)
		return phase.Scan(s.Stage, scan, docs, nil)
	}))
	pipeline.Progress = t.metered()
	if isFirst {
		pipeline.Bad = t.rejectedSink(t.w.path(rejectedDir, protectPhase), inputs)
	}
	report, err := pipeline.Run(ctx, t.w.readConfig(protectPhase).Source(files...), nil)
	if err != nil {
		return err
	}
	for i, file := range hashed {
		readings[i], err = file.finish()
		if err != nil {
			return err
		}
	}
	read, scan := report.Stages[0], report.Stages[1]
	scan.Notes.Count("protected_documents", read.DocsOut)
	if bad := read.DocsIn - read.DocsOut; bad > 0 {
		scan.Notes.Count(protectedBadRecords, bad)
	}
	t.tally.Add(tally.OfNotes(scan))
	if t.w.IndexOnly && isFirst {
		t.tally.Add(tally.Of(refinedweb.Report{Stages: report.Stages[:1]}))
	}
	return nil
}

// checkProtectedText fails if an argument that names a protected corpus gives
// no document. That is a mistake, which would let all of the real one through.
func (w *workspace) checkProtectedText(ctx context.Context) error {
	rest := w.manifest.Protected
	for len(rest) > 0 {
		count := slices.IndexFunc(rest, func(in input) bool { return in.Argument != rest[0].Argument })
		if count < 0 {
			count = len(rest)
		}
		if w.holdsNothing(ctx, rest[:count]) {
			what := rest[0].Name
			if count > 1 {
				what += " and the files listed with it"
			}
			return cli.Usage(fmt.Errorf("there are no documents in %s, so nothing would be protected", what))
		}
		rest = rest[count:]
	}
	return nil
}

func (w *workspace) holdsNothing(ctx context.Context, inputs []input) bool {
	if slices.ContainsFunc(inputs, func(in input) bool { return in.isRemote() && in.Size != 0 }) {
		return false // it is not worth a download
	}
	for range refinedweb.Apply(ctx, w.readConfig(protectPhase).Source(files(inputs)...)) { //nolint:errcheck // its task will report it
		return false
	}
	return true
}
