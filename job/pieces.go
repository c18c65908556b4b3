package job

// A huge input is read once by a task of the phase "split", which parks its
// documents in chunks. Each piece is an even share of those, and goes through
// the passes as a batch of its own. A task of "join" then writes the pieces'
// documents to the one shard, with the bytes that it would have had unsplit.

import (
	"context"
	"fmt"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/job/internal/tally"
	"github.com/refinedweb-go/refinedweb/phase"
)

// chunksPerPiece makes the pieces about even, though the input's text is only guessed.
const chunksPerPiece = 8

// splitInputs returns, for each input that is split, the batch of its first piece.
func (w *workspace) splitInputs() (firsts []int) {
	for index, b := range w.manifest.Batches {
		if b.isPiece() && b.Piece == 0 {
			firsts = append(firsts, index)
		}
	}
	return firsts
}

func (w *workspace) splitPhase() *schedule.Phase {
	firsts := w.splitInputs()
	return &schedule.Phase{
		Name:    splitPhase,
		Tasks:   len(firsts),
		Run:     w.runner(func(ctx context.Context, t *task) error { return t.split(ctx, firsts[t.Index]) }),
		Limit:   w.limit(w.manifest.Inputs),
		Rereads: func(int) int { return 1 },
		Writes: func(task int) []string {
			paths, _ := w.chunks(task) // the tasks of its pieces report the error
			return paths
		},
	}
}

func (w *workspace) chunkPath(split, chunk int) string {
	return phase.FilePath(w.tasks.Scratch("chunks"), fmt.Sprint(split), chunk)
}

// chunks returns the files of a task of split. It fails unless that is done.
func (w *workspace) chunks(split int) (paths []string, _ error) {
	m, err := w.readMark(splitPhase, split, nil)
	if err != nil {
		return nil, err
	}
	for chunk := range m.Chunks {
		paths = append(paths, w.chunkPath(split, chunk))
	}
	return paths, nil
}

// splitOf returns the task of split that reads the input of a piece.
func (w *workspace) splitOf(piece int) int {
	return slices.Index(w.splitInputs(), piece-w.manifest.Batches[piece].Piece)
}

// chunksOf returns a batch's share of its input's chunks, if it is a piece.
func (w *workspace) chunksOf(index int) ([]string, error) {
	b := w.manifest.Batches[index]
	if !b.isPiece() {
		return nil, nil
	}
	all, err := w.chunks(w.splitOf(index))
	return all[b.Piece*len(all)/b.Pieces : (b.Piece+1)*len(all)/b.Pieces], err
}

// split reads the input whose first piece is the given batch.
func (t *task) split(ctx context.Context, first int) error {
	w := t.w
	b := w.manifest.Batches[first]
	one := b.of(w.manifest.Inputs)
	before, err := w.readings(readPhase, w.manifest.Batches, first)
	if err != nil {
		return err
	}
	file, err := w.hashing(one[0], before[0], t.Meter)
	if err != nil {
		return err
	}
	t.Meter.Total.Store(w.size(one[0]))
	pipeline := t.pipeline()
	pipeline.SkipDamaged = w.SkipDamaged
	pipeline.Progress = t.metered()
	t.fileSides(pipeline, one)
	chunkBytes := max(w.textBytes(one...), w.size(one[0])) / int64(chunksPerPiece*b.Pieces)
	report, err := pipeline.Run(ctx, file.source(), &chunkSink{t: t, size: chunkBytes})
	if err != nil {
		return err
	}
	found, err := file.finish()
	read := report.Stages[0]
	t.mark.Inputs = []inputMark{{Read: found, DocsIn: read.DocsIn, BytesIn: read.BytesIn}}
	report.Domains = nil
	t.tally.Add(tally.Of(*report))
	return err
}

// A chunkSink starts a new spool whenever one is full, and counts them in the mark.
type chunkSink struct {
	t          *task
	size, room int64
	chunk      *spoolSink
}

func (s *chunkSink) Write(doc refinedweb.Document) error {
	if s.room <= 0 {
		if err := s.Commit(); err != nil {
			return err
		}
		s.chunk = s.t.w.newSpoolSink(s.t.w.chunkPath(s.t.Index, s.t.mark.Chunks))
		s.room = s.size
		s.t.mark.Chunks++
	}
	s.room -= int64(doc.Size() + 1)
	return s.chunk.Write(doc)
}

func (s *chunkSink) Commit() error {
	chunk := s.chunk
	if chunk == nil {
		return nil
	}
	s.chunk = nil
	return chunk.Commit()
}

func (s *chunkSink) Abort() {
	if s.chunk != nil {
		s.chunk.Abort()
	}
}

// sideSpools returns where a task parks its rejected documents and its evidence,
// if it takes a piece.
func (p *pass) sideSpools(task int) []string {
	if !p.w.manifest.Batches[task].isPiece() {
		return nil
	}
	scratch := p.w.tasks.Scratch()
	return []string{phase.FilePath(scratch, p.name+"-rejected", task), phase.FilePath(scratch, p.name+"-evidence", task)}
}

func (p *pass) spoolSides(pipeline *refinedweb.Pipeline, task int) {
	paths := p.sideSpools(task)
	p.w.setSides(pipeline, p.w.newSpoolSink(paths[0]), p.w.newSpoolSink(paths[1]))
}

// pieceSpools lists the spools that the pieces of one input leave for join.
type pieceSpools struct{ rejected, evidence, documents []string }

func (w *workspace) spoolsOfPieces(first int) (all pieceSpools) {
	for piece := first; piece < first+w.manifest.Batches[first].Pieces; piece++ {
		for _, p := range w.passes {
			sides := p.sideSpools(piece)
			all.rejected = append(all.rejected, sides[0])
			all.evidence = append(all.evidence, sides[1])
			if p.scan == nil {
				all.documents = append(all.documents, p.spools(piece)...)
			}
		}
	}
	return all
}

func (w *workspace) joinPhase() *schedule.Phase {
	firsts := w.splitInputs()
	return &schedule.Phase{
		Name:  joinPhase,
		Tasks: len(firsts),
		Run:   w.runner(func(ctx context.Context, t *task) error { return t.join(ctx, firsts[t.Index]) }),
		Consumes: func(task int) []string {
			all := w.spoolsOfPieces(firsts[task])
			return slices.Concat(all.rejected, all.evidence, all.documents)
		},
		Results: w.shardsOf(joinPhase),
	}
}

// join writes the files of the input whose first piece is the given batch.
func (t *task) join(ctx context.Context, first int) error {
	one := t.w.manifest.Batches[first].of(t.w.manifest.Inputs)
	all := t.w.spoolsOfPieces(first)
	copyTo := func(sink refinedweb.Sink, spools []string) (*refinedweb.Report, error) {
		pipeline := t.pipeline()
		pipeline.GroupBy = ""
		pipeline.Progress = t.metered()
		return pipeline.Run(ctx, readSpools(t.Meter, spools...), sink)
	}
	if _, err := copyTo(t.rejectedSink(t.w.path(rejectedDir), one), all.rejected); err != nil {
		return err
	}
	if _, err := copyTo(t.evidenceSink(one), all.evidence); err != nil || all.documents == nil {
		return err
	}
	report, err := copyTo(t.newShardSink(ctx, one, &t.mark.Shards), all.documents)
	t.tally.Report.Domains = report.Domains
	return err
}
