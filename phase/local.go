package phase

import (
	"cmp"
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

// Process runs all steps of a stage in this process, with in as one shard.
func Process(stage Stage, run *refinedweb.Run, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return Local{Stage: stage}.Process(run, in)
}

// Local runs a stage in one process. Its settings let tests reach, with little
// text, the paths that a large job takes.
type Local struct {
	Stage     Stage
	ShardDocs int   // if set, the input is cut into shards of so many documents
	Bytes     int64 // if set, the stage plans for so much text
}

// Name returns the stage's.
func (l Local) Name() string { return l.Stage.Name() }

// Process spools and scans all of in, reduces, and then yields the survivors.
func (l Local) Process(run *refinedweb.Run, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		var dir string
		err := atomicfile.InFolder(run.TempDir(), func() (err error) {
			dir, err = os.MkdirTemp(run.TempDir(), "refinedweb-")
			return err
		})
		if err != nil {
			run.Fail(err)
			return
		}
		defer os.RemoveAll(dir)
		r := &localRun{Local: l, run: run, dir: dir}
		r.scanProtected()
		r.scanInput(in)
		r.layout.Bytes = cmp.Or(l.Bytes, r.layout.Bytes)
		r.reduce()
		for shard := r.layout.Protected; shard < r.layout.Shards && run.Err() == nil; shard++ {
			for doc := range l.Stage.Apply(r.task("apply", shard), spool.Read(FilePath(dir, spoolKind, shard))(run)) {
				if run.Err() != nil || !yield(doc) {
					return
				}
			}
		}
	}
}

const spoolKind = "documents"

type localRun struct {
	Local
	run    *refinedweb.Run
	dir    string
	layout Layout
}

func (r *localRun) task(step string, index int) *Task {
	return &Task{
		Run: r.run, Layout: r.layout, Index: index,
		Path: func(kind string, task int) string { return FilePath(r.dir, kind, task) },
		Dir:  FilePath(r.dir, "temp-"+step, index),
	}
}

// scanProtected reads the protected corpus in a run of its own: its records are
// not this stage's to count, and damage to it is never skipped.
func (r *localRun) scanProtected() {
	if r.run.Protected() == nil {
		return
	}
	docs := func(yield func(refinedweb.Document) bool) {
		reader := refinedweb.Pipeline{TempDir: r.dir, Bad: refinedweb.SinkFunc(func(refinedweb.Document) error {
			r.run.Notes().Count("protected_bad_records", 1)
			return nil
		})}
		for doc, err := range reader.All(r.run.Context(), r.run.Protected()) {
			if err != nil {
				r.run.Fail(fmt.Errorf("protected corpus: %w", err))
			} else if r.layout.Bytes += int64(len(doc.Text)); !yield(doc) {
				return
			}
		}
	}
	t := r.task("scan", 0)
	t.Protected = true
	_ = Scan(r.Stage, t, docs, nil) // the run holds the error
	r.layout.Shards, r.layout.Protected = 1, 1
}

func (r *localRun) scanInput(in iter.Seq[refinedweb.Document]) {
	if r.ShardDocs == 0 {
		r.scan(in)
		return
	}
	for shard := range slices.Chunk(slices.Collect(in), r.ShardDocs) {
		r.scan(slices.Values(shard))
	}
}

func (r *localRun) scan(in iter.Seq[refinedweb.Document]) {
	if r.run.Err() != nil {
		return
	}
	parked, err := spool.Create(FilePath(r.dir, spoolKind, r.layout.Shards))
	if err != nil {
		r.run.Fail(err)
		return
	}
	defer parked.Abort()
	err = Scan(r.Stage, r.task("scan", r.layout.Shards), in, func(doc refinedweb.Document) error {
		r.layout.Bytes += int64(len(doc.Text))
		return parked.Write(doc)
	})
	if err == nil {
		err = parked.Commit()
	}
	if err != nil {
		r.run.Fail(err)
	}
	r.layout.Shards++
}

func (r *localRun) reduce() {
	plan := r.Stage.Plan(r.layout)
	for i, round := range plan.Rounds {
		share := Concurrency(round.Tasks, r.run.Workers(), r.run.Memory())
		var group errgroup.Group
		group.SetLimit(share)
		for index := 0; index < round.Tasks && r.run.Err() == nil; index++ {
			t := r.task(round.Name, index)
			t.Share = share
			group.Go(func() error {
				defer os.RemoveAll(t.Dir)
				defer func() {
					if p := recover(); p != nil {
						t.Fail(fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
					}
				}()
				Reduce(r.Stage, t, i)
				return nil
			})
		}
		_ = group.Wait() // the run holds the error
		for _, kind := range round.Reads {
			if !plan.ReadAfter(i, kind) {
				_ = os.RemoveAll(filepath.Join(r.dir, kind))
			}
		}
	}
}
