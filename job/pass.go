package job

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/spool"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/job/internal/tally"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A pass takes each batch's documents through some stages. They come from the
// inputs, or from a spool through the whole-corpus stage that they waited for.
// They go to the shards, or through the next such stage's scan into a spool.
type pass struct {
	w        *workspace
	name     string
	previous *pass  // nil in the first pass
	apply    *stage // the one that the previous pass scanned for
	stages   []*stage
	scan     *stage // nil if the pass writes the shards
}

func (p *pass) phase() *schedule.Phase {
	w := p.w
	result := &schedule.Phase{
		Name:     p.name,
		Tasks:    len(w.manifest.Batches),
		Run:      w.runner(p.run),
		Weight:   func(task int) int64 { return w.batchWeight(w.manifest.Batches[task]) },
		Consumes: p.consumes,
		Writes:   p.writes,
	}
	if p.previous == nil {
		result.Limit = w.limit(w.manifest.Inputs)
		result.Rereads = p.rereads
	} else {
		result.Reads = w.kindFolders(p.apply, p.apply.algorithm.Plan(w.layout(p.apply)).ApplyReads)
	}
	if p.scan == nil {
		result.Results = w.shardsOf(p.name)
	}
	return result
}

func (w *workspace) batchWeight(b batch) int64 {
	return w.weight(b.of(w.manifest.Inputs)...) / int64(max(b.Pieces, 1))
}

// readsInputs reports whether a task opens its inputs itself.
func (p *pass) readsInputs(task int) bool {
	return p.previous == nil && !p.w.manifest.Batches[task].isPiece()
}

// spools returns the files in which a task parks its documents, in their order.
// A task that reads inputs has one for each.
func (p *pass) spools(task int) []string {
	b := p.w.manifest.Batches[task]
	if p.scan.isFinal() || p.scan == nil && !b.isPiece() {
		return nil
	}
	kind := "finished-documents"
	if p.scan != nil {
		kind = p.scan.folder + "-documents"
	}
	spools := []string{phase.FilePath(p.w.tasks.Scratch(), kind, task)}
	for i := 1; i < b.Count && p.previous == nil; i++ {
		spools = append(spools, fmt.Sprintf("%s-%d", spools[0], i))
	}
	return spools
}

// sources returns the spools from which a task takes its documents.
func (p *pass) sources(task int) ([]string, error) {
	if p.previous != nil {
		return p.previous.spools(task), nil
	}
	return p.w.chunksOf(task)
}

func (p *pass) consumes(task int) []string {
	spools, _ := p.sources(task) // the task reports the error
	return spools
}

func (p *pass) writes(task int) []string {
	files := append(p.spools(task), p.sideSpools(task)...)
	if p.scan == nil {
		return append(files, p.w.urlsPath(task))
	}
	return append(files, p.w.kindFiles(p.scan, p.scan.algorithm.Plan(p.w.layout(p.scan)).ScanWrites, task)...)
}

func (p *pass) run(ctx context.Context, t *task) error {
	t.mark.Inputs = make([]inputMark, p.w.manifest.Batches[t.Index].Count)
	if p.readsInputs(t.Index) {
		return p.read(ctx, t)
	}
	return p.replay(ctx, t)
}

// replay runs a task whose documents come from spools, as one pipeline.
func (p *pass) replay(ctx context.Context, t *task) error {
	b := p.w.manifest.Batches[t.Index]
	inputs := b.of(p.w.manifest.Inputs)
	spools, err := p.sources(t.Index)
	if err != nil {
		return err
	}
	expected, err := p.expect(t)
	if err != nil {
		return err
	}
	pipeline := t.pipeline(p.pipelineStages(t, inputs)...)
	pipeline.Progress = t.metered()
	if b.isPiece() {
		p.spoolSides(pipeline, t.Index)
	} else {
		t.fileSides(pipeline, inputs)
	}
	sink, err := p.destination(ctx, t, pipeline)
	if err != nil {
		return err
	}
	t.Meter.Total.Store(expected)
	report, err := pipeline.Run(ctx, readSpools(t.Meter, spools...), sink)
	if err != nil {
		return err
	}
	if found := report.Stages[0].DocsOut; p.previous != nil && found != expected {
		return &spill.CorruptError{Path: spools[0], Problem: fmt.Sprintf("holds %d documents, not %d", found, expected)}
	}

	report.Stages = report.Stages[1:] // reading a spool is not reading the input
	if p.scan != nil {
		last := len(report.Stages) - 1
		t.tally.Add(tally.OfNotes(report.Stages[last]))
		report.Stages = report.Stages[:last]
	}
	if b.isPiece() {
		report.Domains = nil // join counts those of the whole shard
	}
	t.tally.Add(tally.Of(*report))
	return nil
}

// expect returns how many documents the pass before has left for a task.
// It fails if one of their files has changed since.
func (p *pass) expect(t *task) (documents int64, _ error) {
	if p.previous == nil {
		return 0, nil
	}
	before, err := p.w.readMark(p.previous.name, t.Index, nil)
	if err != nil {
		return 0, err
	}
	readings, err := p.w.readings(readPhase, p.w.manifest.Batches, t.Index)
	if err != nil {
		return 0, err
	}
	for i, in := range p.w.manifest.Batches[t.Index].of(p.w.manifest.Inputs) {
		documents += before.Inputs[i].Passed
		if in.Path == "" {
			continue
		}
		now, err := p.w.resolve(in)
		if err := errors.Join(err, readings[i].check(now)); err != nil {
			return 0, err
		}
	}
	return documents, nil
}

// pipelineStages returns the stages before the scan, for the documents of some inputs.
func (p *pass) pipelineStages(t *task, inputs []input) []refinedweb.Stage {
	var stages []refinedweb.Stage
	if p.apply != nil {
		shard := p.w.layout(p.apply).Protected + t.Index
		stages = append(stages, funcStage{p.apply.Name(), func(run *refinedweb.Run, in documents) documents {
			return phase.Apply(p.apply.Stage, t.phaseTask(p.apply, run, shard), in)
		}})
	}
	for _, s := range p.stages {
		if s.needsWholeInput() && p.previous != nil {
			stages = append(stages, byInput(s, inputs))
		} else {
			stages = append(stages, s.Stage)
		}
	}
	return stages
}

// destination ends the pipeline of a replay: with the next scan, or by
// returning its sink.
func (p *pass) destination(ctx context.Context, t *task, pipeline *refinedweb.Pipeline) (refinedweb.Sink, error) {
	b := p.w.manifest.Batches[t.Index]
	inputs := b.of(p.w.manifest.Inputs)
	var sink refinedweb.Sink = refinedweb.SinkFunc(func(refinedweb.Document) error { return nil })
	if spools := p.spools(t.Index); spools != nil {
		sink = p.w.newSpoolSink(spools[0])
	} else if p.scan == nil {
		sink = t.newShardSink(ctx, inputs, &t.mark.Shards)
	}
	sink = &countingSink{sink, newLocator(inputs), t.mark.Inputs}
	if p.scan == nil {
		return t.newURLSink(sink)
	}
	if p.apply != nil {
		pipeline.Memory /= 2
	}
	pipeline.Stages = append(pipeline.Stages, consumer(p.scan.Name(), func(run *refinedweb.Run, in documents) error {
		defer sink.Abort()
		if err := p.scanBatch(t, run, in, sink.Write); err != nil {
			return err
		}
		return sink.Commit()
	}))
	return nil, nil
}

// scanBatch runs the scan of a task's documents, and copies them to keep unless that is nil.
func (p *pass) scanBatch(t *task, run *refinedweb.Run, in documents, keep func(refinedweb.Document) error) error {
	b := p.w.manifest.Batches[t.Index]
	inputs := b.of(p.w.manifest.Inputs)
	scan := t.phaseTask(p.scan, run, p.w.layout(p.scan).Protected+t.Index)
	scan.ShardBytes = p.w.textBytes(inputs...) / int64(max(b.Pieces, 1))
	files := newLocator(inputs)
	scan.Input = func(origin refinedweb.Origin) int { return inputs[files.byName[origin.File]].Argument }
	return phase.Scan(p.scan.Stage, scan, in, keep)
}

// readSpools returns the documents of some spools, and counts them as progress.
func readSpools(meter *schedule.Meter, paths ...string) refinedweb.Source {
	return func(run *refinedweb.Run) documents {
		return func(yield func(refinedweb.Document) bool) {
			for _, path := range paths {
				for doc := range spool.Read(path)(run) {
					meter.Done.Add(1)
					if !yield(doc) {
						return
					}
				}
				if run.Err() != nil {
					return
				}
			}
		}
	}
}

// needsWholeInput reports whether the stage must see each input whole, and apart.
func (s *stage) needsWholeInput() bool { return s.info.Scope == refinedweb.PerShard }

// byInput returns a stage that runs s anew on the documents of each input.
// It reads all of them even if s does not, so that they can be counted.
func byInput(s *stage, inputs []input) refinedweb.Stage {
	return funcStage{s.Name(), func(run *refinedweb.Run, in documents) documents {
		return func(yield func(refinedweb.Document) bool) {
			next, stop := iter.Pull(in)
			defer stop()
			files := newLocator(inputs)
			doc, more := next()
			for current := 0; current < len(inputs) && run.Err() == nil; current++ {
				oneInput := func(yield func(refinedweb.Document) bool) {
					for more && files.locate(doc) == current {
						taken := doc
						doc, more = next()
						if !yield(taken) {
							return
						}
					}
				}
				for out := range s.Process(run, oneInput) {
					if !yield(out) {
						return
					}
				}
				for range oneInput { // what the stage left unread is dropped
				}
			}
		}
	}}
}
