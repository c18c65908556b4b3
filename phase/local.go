package phase

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/internal/store/spool"
)

// Local runs a whole-corpus stage in one process, as a pipeline does. Its
// settings let a test reach, with little text, the paths that a large job takes.
type Local struct {
	Stage     refinedweb.Stage
	ShardDocs int    // if set, the input is cut into shards of so many documents
	Bytes     int64  // if set, the stage plans for so much text
	Output    string // the folder that a final stage writes to
}

// Name returns the stage's.
func (l Local) Name() string { return l.Stage.Name() }

// Process spools and scans all of in, reduces, and then yields the survivors.
func (l Local) Process(run *refinedweb.Run, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		r, err := l.start(run)
		if err != nil {
			run.Fail(err)
			return
		}
		defer os.RemoveAll(r.dir)
		r.scanProtected()
		r.scanInput(in)
		r.layout.Bytes = cmp.Or(l.Bytes, r.layout.Bytes)
		r.reduce()
		if !r.final {
			r.apply(yield)
		}
	}
}

type localRun struct {
	Local
	algorithm Algorithm
	final     bool
	run       *refinedweb.Run
	dir       string
	layout    Layout
}

func (l Local) start(run *refinedweb.Run) (*localRun, error) {
	algorithm, ok := Of(l.Stage)
	if !ok {
		return nil, errors.New("it is not a whole-corpus stage")
	}
	r := &localRun{Local: l, algorithm: algorithm, final: algorithm.Plan(Layout{}).Final, run: run}
	r.layout.Cores = run.Workers()
	if r.final && l.Output == "" {
		return nil, errors.New("it writes files of its own: run it in a job, or in a phase.Local with an Output")
	}
	err := atomicfile.InFolder(run.TempDir(), func() (err error) {
		r.dir, err = os.MkdirTemp(run.TempDir(), "refinedweb-")
		return err
	})
	return r, err
}

// kindsDir keeps the algorithm's files, whatever it calls them, apart from the runner's.
func (r *localRun) kindsDir() string { return filepath.Join(r.dir, "kinds") }

func (r *localRun) spoolPath(shard int) string { return FilePath(r.dir, "documents", shard) }

func (r *localRun) task(phase string, index int) *Task {
	return &Task{
		Run:    r.run,
		Layout: r.layout,
		Index:  index,
		Input:  func(refinedweb.Origin) int { return 0 },
		Output: func(name string) string { return filepath.Join(r.Output, filepath.FromSlash(name)) },
		Path:   func(kind string, task int) string { return FilePath(r.kindsDir(), kind, task) },
		Dir:    FilePath(r.dir, "temp-"+phase, index),
	}
}

// count adds a document to the layout.
func (r *localRun) count(doc refinedweb.Document) error {
	r.layout.Documents++
	r.layout.Bytes += int64(len(doc.Text))
	return nil
}

// scanProtected reads the protected corpus in a run of its own: its records are
// not this stage's to count, and damage to it is never skipped.
func (r *localRun) scanProtected() {
	if refinedweb.Describe(r.Stage).Index == "" || r.run.Protected() == nil {
		return
	}
	reader := refinedweb.Pipeline{TempDir: r.dir, Bad: refinedweb.SinkFunc(func(refinedweb.Document) error {
		r.run.Notes().Count("protected_bad_records", 1)
		return nil
	})}
	docs := func(yield func(refinedweb.Document) bool) {
		for doc, err := range reader.All(r.run.Context(), r.run.Protected()) {
			if err != nil {
				r.run.Fail(fmt.Errorf("protected corpus: %w", err))
				return
			}
			if !yield(doc) {
				return
			}
		}
	}
	t := r.task("scan", 0)
	t.Protected = true
	_ = Scan(r.Stage, t, docs, r.count) // the run holds the error
	r.layout.Shards = 1
	r.layout.Protected = 1
}

func (r *localRun) scanInput(in documents) {
	if r.ShardDocs == 0 {
		r.scanShard(in)
		return
	}
	for shard := range slices.Chunk(slices.Collect(in), r.ShardDocs) {
		r.scanShard(slices.Values(shard))
	}
}

func (r *localRun) scanShard(in documents) {
	if r.run.Err() != nil {
		return
	}
	if err := r.scan(r.task("scan", r.layout.Shards), in); err != nil {
		r.run.Fail(err)
	}
	r.layout.Shards++
}

func (r *localRun) scan(t *Task, in documents) error {
	in = t.each(in, r.count)
	if r.final {
		return Scan(r.Stage, t, in, nil)
	}
	spooled, err := spool.Create(r.spoolPath(t.Index))
	if err != nil {
		return err
	}
	defer spooled.Abort()
	if err := Scan(r.Stage, t, in, spooled.Write); err != nil {
		return err
	}
	return spooled.Commit()
}

func (r *localRun) reduce() {
	plan := r.algorithm.Plan(r.layout)
	for i, round := range plan.Rounds {
		share := Concurrency(round.Tasks, r.run.Workers(), r.run.Memory())
		var group errgroup.Group
		group.SetLimit(share)
		for index := 0; index < round.Tasks && r.run.Err() == nil; index++ {
			t := r.task(round.Name, index)
			t.Share = share
			group.Go(func() error {
				r.reduceTask(t, i)
				return nil
			})
		}
		_ = group.Wait() // the run holds the error
		for _, kind := range round.Reads {
			if !plan.readAfter(i, kind) {
				_ = os.RemoveAll(filepath.Join(r.kindsDir(), kind))
			}
		}
	}
}

func (r *localRun) reduceTask(t *Task, round int) {
	defer os.RemoveAll(t.Dir)
	defer func() {
		if p := recover(); p != nil {
			t.Fail(fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
		}
	}()
	Reduce(r.Stage, t, round)
}

func (r *localRun) apply(yield func(refinedweb.Document) bool) {
	for shard := r.layout.Protected; shard < r.layout.Shards && r.run.Err() == nil; shard++ {
		t := r.task("apply", shard)
		for doc := range Apply(r.Stage, t, spool.Read(r.spoolPath(shard))(r.run)) {
			if r.run.Err() != nil || !yield(doc) {
				return
			}
		}
	}
}
