package job

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/spool"
	"github.com/refinedweb-go/refinedweb/internal/urlset"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/job/internal/tally"
)

// maxFailedInputs is how many inputs may fail in a row, damage aside, before a
// task takes the rest to be hopeless, as when their server is down.
const maxFailedInputs = 3

// A readTask is a task of the first pass. Each of its inputs goes through a
// pipeline of its own and ends with a checkpoint, while the scan runs over all.
type readTask struct {
	*pass
	t           *task
	inputs      []input
	spools      []string // for each input, or nil
	before      []*reading
	checkpoints map[int]*checkpoint
	journal     *journal // nil if the task keeps none

	toScan func(refinedweb.Document) bool // nil unless a scan is waiting for documents
	urls   *urlWriter                     // nil unless the pass writes shards
}

var errScanEnded = errors.New("the scan has ended")

func (p *pass) read(ctx context.Context, t *task) (err error) {
	w := p.w
	r := &readTask{
		pass:        p,
		t:           t,
		inputs:      w.manifest.Batches[t.Index].of(w.manifest.Inputs),
		spools:      p.spools(t.Index),
		checkpoints: p.checkpoints(t.Index),
	}
	r.before, err = w.readings(readPhase, w.manifest.Batches, t.Index)
	if err != nil {
		return err
	}
	// A lone input that goes straight to its shard needs no more than the mark.
	if r.spools != nil || p.scan == nil && len(r.inputs) > 1 {
		r.journal = &journal{path: w.journalPath(t.Index)}
		defer func() { err = errors.Join(err, r.journal.close()) }()
	}
	t.Meter.Total.Store(w.weight(r.inputs...))
	if p.scan != nil {
		return r.readAndScan(ctx)
	}
	r.urls, err = t.newURLWriter()
	if err != nil {
		return err
	}
	defer r.urls.Abort()
	if err := r.readAll(ctx); err != nil {
		return err
	}
	return r.urls.Commit()
}

// checkpoints returns those of a task's journal whose files are still there.
func (p *pass) checkpoints(task int) map[int]*checkpoint {
	spools := p.spools(task)
	checkpoints := p.w.readJournal(task)
	for i, c := range checkpoints {
		lostShard := slices.ContainsFunc(c.Shards, func(s Shard) bool { return isMissing(p.w.shardPath(s.Name)) })
		if lostShard || i < len(spools) && !schedule.Intact(spools[i]) {
			delete(checkpoints, i)
		}
	}
	return checkpoints
}

// rereads counts the inputs that a task would read if it ran now.
func (p *pass) rereads(task int) int {
	if !p.readsInputs(task) {
		return 0
	}
	return p.w.manifest.Batches[task].Count - len(p.checkpoints(task))
}

func (r *readTask) readAndScan(ctx context.Context) error {
	var failure error
	err := r.t.withRun(ctx, r.scan, func(run *refinedweb.Run) {
		docs := func(yield func(refinedweb.Document) bool) {
			r.toScan = yield
			if err := r.readAll(ctx); err != nil && !errors.Is(err, errScanEnded) { // the scan has its own error to give
				failure = err
				run.Fail(err)
			}
		}
		_ = r.scanBatch(r.t, run, docs, nil) // the run holds the error
	})
	return cmp.Or(failure, err)
}

// readAll takes each input in turn. One that fails does not keep the others
// from their checkpoints.
func (r *readTask) readAll(ctx context.Context) error {
	var failures []error
	failedInARow := 0
	for i := range r.inputs {
		err := r.take(ctx, i)
		if err == nil {
			failedInARow = 0
			continue
		}
		if _, damaged := errors.AsType[*refinedweb.DamageError](err); !damaged {
			failedInARow++
		}
		_, stop := errors.AsType[*schedule.StopError](stopIfHopeless(err))
		if stop || ctx.Err() != nil || errors.Is(err, errScanEnded) {
			return err
		}
		r.t.Discard()
		r.toScan = nil
		failures = append(failures, err)
		if r.journal == nil || failedInARow == maxFailedInputs {
			break
		}
	}
	return schedule.JoinFew(failures, "input")
}

// take adds one input to the task's work, by reading it or by its checkpoint.
func (r *readTask) take(ctx context.Context, i int) (err error) {
	done := r.t.Meter.Done.Load()
	c := r.checkpoints[i]
	if c == nil {
		c, err = r.readInput(ctx, i)
	} else if r.toScan != nil {
		err = r.rescan(ctx, r.spools[i])
	}
	if err != nil {
		return err
	}
	r.t.Meter.Done.Store(done + r.w.weight(r.inputs[i]))
	r.t.mark.Inputs[i] = c.inputMark
	r.t.mark.Shards = append(r.t.mark.Shards, c.Shards...)
	r.t.tally.Add(c.Tally)
	for _, hash := range c.URLs {
		r.urls.add(hash)
	}
	return nil
}

// rescan hands the scan the documents that an earlier attempt has spooled.
func (r *readTask) rescan(ctx context.Context, path string) error {
	_, err := r.t.pipeline().Run(ctx, spool.Read(path), refinedweb.SinkFunc(r.feedScan))
	return err
}

func (r *readTask) feedScan(doc refinedweb.Document) error {
	if r.toScan != nil && !r.toScan(doc) {
		return errScanEnded
	}
	return nil
}

// readInput runs an input through the stages, and publishes what comes of it.
func (r *readTask) readInput(ctx context.Context, i int) (*checkpoint, error) {
	one := r.inputs[i : i+1]
	file, err := r.w.hashing(one[0], r.before[i], r.t.Meter)
	if err != nil {
		return nil, err
	}
	pipeline := r.t.pipeline(r.pipelineStages(r.t, one)...)
	pipeline.SkipDamaged = r.w.SkipDamaged
	pipeline.Progress = r.t.metered()
	r.t.fileSides(pipeline, one)
	c := &checkpoint{Index: i}
	report, err := pipeline.Run(ctx, file.source(), r.sink(ctx, c))
	if err != nil {
		return nil, err
	}
	found, err := file.finish()
	if err != nil {
		if r.spools != nil {
			_ = os.Remove(r.spools[i]) // an older checkpoint must not stand for it
		}
		return nil, err
	}
	first := report.Stages[0]
	last := report.Stages[len(report.Stages)-1]
	c.inputMark = inputMark{Read: found, DocsIn: first.DocsIn, BytesIn: first.BytesIn, Passed: last.DocsOut, PassedBytes: last.BytesOut}
	if r.scan != nil {
		report.Domains = nil // they are those of the documents that are written
	}
	c.Tally = tally.Of(*report)
	if r.journal == nil {
		return c, nil
	}
	if err := r.t.Publish(); err != nil {
		return nil, err
	}
	return c, r.journal.append(c)
}

// sink returns where the documents of a checkpoint's input go.
func (r *readTask) sink(ctx context.Context, c *checkpoint) refinedweb.Sink {
	switch {
	case r.spools != nil:
		return teeSink{r.w.newSpoolSink(r.spools[c.Index]), r.feedScan}
	case r.scan != nil:
		return refinedweb.SinkFunc(r.feedScan)
	}
	shard := r.t.newShardSink(ctx, r.inputs[c.Index:c.Index+1], &c.Shards)
	if r.journal == nil {
		return teeSink{shard, r.urls.Write}
	}
	return teeSink{shard, func(doc refinedweb.Document) error {
		if doc.URL != "" {
			c.URLs = append(c.URLs, urlset.Hash(doc.URL))
		}
		return nil
	}}
}
