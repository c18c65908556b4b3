package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/spool"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A segment is one pass over a shard's documents. They come from the input, or
// from a spool through the stage that parked them; they go to the output, or
// through the next whole-corpus stage's scan into its spool.
type segment struct {
	w      *workspace
	apply  wholeCorpus // nil in the first segment
	stages []refinedweb.Stage
	scan   wholeCorpus // nil in the last
}

func spoolKind(stage wholeCorpus) string { return slug(stage.Name()) + "-documents" }

func (s segment) step() *step {
	w := s.w
	p := &step{name: readPhase, tasks: len(w.manifest.Inputs), inputs: w.manifest.Inputs}
	var previous string // the phase of the segment before
	for _, earlier := range w.phases {
		if earlier.inputs != nil {
			previous = earlier.name
		}
	}
	p.run = func(ctx context.Context, t *task) error { return s.run(ctx, t, previous) }
	if s.apply != nil {
		p.name, p.readsOwn = slug(s.apply.Name())+"-apply", spoolKind(s.apply)
		p.reads = stageReads(s.apply, planOf(s.apply, w.layout()).ApplyReads)
	}
	if s.scan != nil {
		p.writes = append(kinds(slug(s.scan.Name()), planOf(s.scan, w.layout()).ScanWrites), spoolKind(s.scan))
	} else {
		p.writes = []string{urlsKind}
		p.results = func(index int) []string { return []string{w.shardPath(index)} }
		p.check = func(index int) error { return w.checkShard(p, index) }
	}
	return p
}

func (w *workspace) shardPath(index int) string {
	return w.path(dataDir, filepath.FromSlash(w.manifest.Inputs[index].Shard))
}

// checkShard fails on a shard that is not as its task left it. It may be cut, or
// edited on purpose, so it is neither trusted nor replaced.
func (w *workspace) checkShard(p *step, index int) error {
	m, err := w.readMark(doneDir, p.name, index, nil)
	if err != nil || m.ShardBytes == 0 {
		return nil // a bad mark is for the report to find
	}
	info, err := os.Stat(w.shardPath(index))
	if err == nil && info.Size() != m.ShardBytes {
		err = fmt.Errorf("the shard %s has %d bytes, and was written with %d: remove it to have it made again", w.shardPath(index), info.Size(), m.ShardBytes)
	}
	return err
}

func (s segment) run(ctx context.Context, t *task, previous string) error {
	w, in := s.w, s.w.manifest.Inputs[t.index]
	p := t.pipeline(s.pipelineStages(t)...)
	p.SkipDamaged = w.SkipDamaged
	if s.apply != nil && s.scan != nil {
		p.Memory /= 2
	}
	p.Evidence = maskingSink{newSideSink(t, w.path(evidenceDir), in.Shard, "stage"), w.mask}
	if rejected := newSideSink(t, w.path(rejectedDir), in.Shard, "rejected_stage"); w.Rejected {
		p.Rejected = rejected
	} else {
		p.Bad = rejected
	}

	var source refinedweb.Source
	var verify func(read *refinedweb.StageReport) error
	var err error
	if s.apply == nil {
		source, verify, err = w.fromInput(t, readPhase, in)
	} else {
		source, verify, err = s.fromSpool(t, in, previous)
	}
	if err != nil {
		return err
	}
	var sink refinedweb.Sink = discard
	var shard string
	if s.scan == nil {
		shard = t.stage(w.shardPath(t.index))
		if sink, err = w.newShardSink(ctx, t, in, shard); err != nil {
			return err
		}
	}
	report, err := p.Run(ctx, source, sink)
	if err != nil {
		return err
	}
	s.record(t, report)
	if s.scan == nil && t.mark.Passed > 0 { // an empty shard may yet be aligned
		info, err := os.Stat(shard)
		if err != nil {
			return err
		}
		t.mark.ShardBytes = info.Size()
	}
	return verify(report.Stages[0])
}

func (s segment) pipelineStages(t *task) []refinedweb.Stage {
	w, stages := s.w, slices.Clone(s.stages)
	shard := w.layout().Protected + t.index
	if s.apply != nil {
		stages = slices.Insert(stages, 0, refinedweb.Stage(stream{s.apply.Name(), func(run *refinedweb.Run, in documents) documents {
			return phase.Apply(s.apply, w.phaseTask(t, s.apply, run, shard), in)
		}}))
	}
	if s.scan == nil {
		return stages
	}
	return append(stages, consumer(s.scan.Name(), func(run *refinedweb.Run, in documents) {
		parked, err := spool.Create(w.scratchFile(spoolKind(s.scan), t.index))
		if err != nil {
			run.Fail(err)
			return
		}
		defer parked.Abort()
		scan := w.phaseTask(t, s.scan, run, shard)
		scan.ShardBytes = w.manifest.Inputs[t.index].textBytes()
		if err = phase.Scan(s.scan, scan, in, parked.Write); err == nil {
			err = parked.Commit()
		}
		if err != nil {
			run.Fail(err)
		}
	}))
}

// fromSpool returns the documents that the segment before parked, and a check
// that they were as many.
func (s segment) fromSpool(t *task, in input, previous string) (refinedweb.Source, func(*refinedweb.StageReport) error, error) {
	before, err := s.w.readMark(doneDir, previous, t.index, nil)
	if err == nil && !in.Stream {
		err = errors.Join(in.refresh(), s.w.checkUnchanged(readPhase, t.index, in))
	}
	if err != nil {
		return nil, nil, err
	}
	t.meter.expect(before.Passed)
	path := s.w.scratchFile(spoolKind(s.apply), t.index)
	return spool.Read(path), func(read *refinedweb.StageReport) error {
		if read.DocsOut != before.Passed {
			return &spill.CorruptError{Path: path, Problem: fmt.Sprintf("holds %d documents, not %d", read.DocsOut, before.Passed)}
		}
		return nil
	}, nil
}

// record keeps of a segment's report what belongs in the job's.
func (s segment) record(t *task, report *refinedweb.Report) {
	stages := report.Stages
	if last := stages[len(stages)-1]; s.scan != nil {
		t.recordNotes(last.Name, last)
		stages = stages[:len(stages)-1]
	}
	t.mark.Passed, t.mark.PassedBytes = stages[len(stages)-1].DocsOut, stages[len(stages)-1].BytesOut
	if s.apply != nil {
		stages = stages[1:] // reading a spool is not reading the input
	}
	for _, stage := range stages {
		t.record(stage)
	}
	t.tally.Report.Damaged, t.tally.Report.Domains = report.Damaged, report.Domains
}
