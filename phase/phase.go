// Package phase is the contract between a whole-corpus stage and what runs it.
//
// Such a stage is written once, as steps: scan each shard, reduce partitions in
// rounds, apply the result to each shard. A step is a number of tasks, which
// start when all tasks of the step before have ended, and which talk only
// through spill files. [Process] runs the steps in one process; package job
// runs them as resumable tasks, on any number of machines.
//
// A task may be killed, run again, or run twice at once. So what it writes must
// follow from what it reads, never from its workers or memory, and a reader must
// not depend on how a file's runs are cut.
package phase

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/ordered"
	"github.com/refinedweb-go/refinedweb/internal/store/spill"
	"github.com/refinedweb-go/refinedweb/internal/text/textstage"
)

// A Stage is a whole-corpus stage. Its Process method calls [Process].
type Stage interface {
	refinedweb.Stage
	// Fingerprint stands for all settings that affect the output.
	Fingerprint() string
	// ScanFingerprint stands for those that affect what Scan writes.
	// A saved index of a protected corpus serves only under the same.
	ScanFingerprint() string
	// Plan lists the steps. The files that Scan writes must not depend on the layout.
	Plan(Layout) Plan

	// Scan reads one shard. Its files must depend on neither the task's Index
	// nor its Layout, which is not yet known in a plain pipeline, and differs
	// when a saved index is reused. If in ends on a failure, the files are
	// discarded for it.
	Scan(t *Task, in iter.Seq[refinedweb.Document]) error
	// Reduce runs one task of Plan.Rounds[round].
	Reduce(t *Task, round int) error
	// Apply edits or rejects the documents of an unprotected shard, which come
	// in the order that Scan saw. It reports errors to t.Fail.
	Apply(t *Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document]
}

// A Layout is the shape of a corpus.
type Layout struct {
	Shards    int   // in input order, the protected ones included
	Protected int   // the first so many shards are protected: scanned, never applied
	Bytes     int64 // of all their text; a rough estimate from file sizes
}

// Partitions returns how many tasks a round should have so that each gets
// about bytesEach of text: a power of two, at most limit. Even a small corpus
// gets a few, to keep several cores busy.
func (l Layout) Partitions(bytesEach int64, limit int) int {
	n := 1
	for 2*n <= limit && (l.Bytes/int64(n) > bytesEach || n < 8 && l.Bytes/int64(n) > 4<<20) {
		n *= 2
	}
	return n
}

// A Plan lists a stage's steps and the kinds of file that pass between them.
type Plan struct {
	ScanWrites []string
	Rounds     []Round
	ApplyReads []string
	// Scratch estimates the most bytes that the stage's files take at one time.
	Scratch int64
}

// A Round is a reducing step. Each task must write one file of each kind in
// Writes. Files are removed after the last step that lists them in its Reads.
type Round struct {
	Name          string // one lower-case word
	Tasks         int
	Reads, Writes []string
}

// ReadAfter reports whether a step after the given round reads a kind of file.
func (p Plan) ReadAfter(round int, kind string) bool {
	return slices.Contains(p.ApplyReads, kind) ||
		slices.ContainsFunc(p.Rounds[round+1:], func(r Round) bool { return slices.Contains(r.Reads, kind) })
}

// A Task is one unit of a step. It reports through its Run, whose Notes every
// step may use; only Apply may Reject and Record. Use the task's Workers and
// Memory, which are its share of the run's.
type Task struct {
	*refinedweb.Run
	Layout Layout
	// Index is the shard in Scan and Apply, counting the protected ones, and
	// otherwise the task's number in its round.
	Index int
	// Protected is set when Scan reads a protected shard.
	Protected bool
	// ShardBytes tells Scan roughly how much text it will see, so that a small
	// shard can get few sections. It is 0 if unknown, which may mean huge.
	ShardBytes int64

	// Path locates the file of a kind that a given task writes.
	Path func(kind string, task int) string
	// Dir is a folder for the task's private files, such as a sorter's. It
	// may not exist yet, and is removed afterwards.
	Dir string
	// Share is the number of tasks that split the run's workers and memory.
	Share int
}

// Workers returns how many goroutines the task should keep busy.
func (t *Task) Workers() int { return max(t.Run.Workers()/max(t.Share, 1), 1) }

// Memory returns how many bytes the task may hold, in all.
func (t *Task) Memory() int64 { return t.Run.Memory() / int64(max(t.Share, 1)) }

// TempDir returns the task's private folder.
func (t *Task) TempDir() string { return t.Dir }

// Create starts the task's file of a kind, which the caller commits.
func (t *Task) Create(kind string, sections int, memory int64) (*spill.Writer, error) {
	w, err := spill.Create(t.Path(kind, t.Index), sections, memory)
	if err == nil {
		w.Durable = t.Protected
	}
	return w, err
}

// Open opens the file of a kind that a task of an earlier step wrote.
func (t *Task) Open(kind string, task int) (*spill.File, error) {
	if err := t.Err(); err != nil { // every long loop comes by here
		return nil, err
	}
	return spill.Open(t.Path(kind, task))
}

// Map yields work(doc) for each document, in order, on the task's workers, and
// books the time. Check t.Err afterwards. See [ordered.Map].
func Map[Out any](t *Task, in iter.Seq[refinedweb.Document], work func(worker int, doc refinedweb.Document) Out) iter.Seq[Out] {
	return ordered.Map(t.Context(), t.Workers(), in, refinedweb.Document.Size, func(worker int, doc refinedweb.Document) Out {
		start := time.Now()
		out := work(worker, doc)
		t.Notes().Spend(time.Since(start))
		return out
	})
}

// FilePath is where runners keep a stage's files under its folder.
func FilePath(dir, kind string, task int) string {
	return filepath.Join(dir, kind, fmt.Sprintf("%06d", task))
}

// Scan runs a stage's scan, and copies the documents to keep, unless that is nil.
func Scan(stage Stage, t *Task, in iter.Seq[refinedweb.Document], keep func(refinedweb.Document) error) error {
	err := stage.Scan(t, func(yield func(refinedweb.Document) bool) {
		for doc := range in {
			var err error
			switch {
			case doc.Page != nil && t.Protected:
				err = fmt.Errorf("%s: it is a crawled page, and a protected corpus must be text: extract it first", doc.Origin)
			case doc.Page != nil: // all such pages would count as copies of the empty text
				err = fmt.Errorf("%s: %w", doc.Origin, textstage.ErrPage)
			case keep != nil:
				err = keep(doc)
			}
			if err != nil {
				t.Fail(err)
			}
			if t.Err() != nil || !yield(doc) {
				return
			}
		}
	})
	if err != nil {
		t.Fail(err)
	}
	return t.Err()
}

// Reduce runs one task of a round, and books the time.
func Reduce(stage Stage, t *Task, round int) {
	start := time.Now()
	if err := stage.Reduce(t, round); err != nil {
		t.Fail(err)
	}
	t.Notes().Spend(time.Since(start))
}

// minTaskMemory is the least share of memory for which a task is started
// beside another.
const minTaskMemory = 48 << 20

// Concurrency returns how many of a step's tasks to run at once.
func Concurrency(tasks, workers int, memory int64) int {
	return max(min(tasks, workers, int(memory/minTaskMemory)), 1)
}
