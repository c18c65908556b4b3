// Package phase makes stages that see the whole corpus, in bounded memory.
//
// Such a stage is an [Algorithm] in three parts: scan each shard, reduce what
// the scans wrote in some rounds, and apply the result to each shard. Each part
// is a phase: a number of tasks, which start when all tasks of the phase before
// have ended, and which talk only through the files of package spill. [New]
// makes a stage of it. A pipeline runs the tasks in one process; package job
// runs them resumably, on any number of machines.
//
// A shard is any run of consecutive documents, and the output must not depend
// on where shards are cut. A task may be killed, run again, or run twice at
// once, so what it writes must follow from what it reads, never from its workers
// or memory.
package phase

import (
	"iter"
	"slices"

	"github.com/refinedweb-go/refinedweb"
)

// An Algorithm is the work of a whole-corpus stage.
type Algorithm interface {
	// Plan lists the rounds, and the files that pass between the phases.
	Plan(Layout) Plan
	// Scan reads all of one shard. Its files must depend on neither the task's Index
	// nor its Layout, which is not yet known in a plain pipeline, and differs
	// when a saved index is reused; but for a shard of the input it may tell
	// whether Layout.Protected is 0. If in ends on a failure, they are discarded.
	Scan(t *Task, in iter.Seq[refinedweb.Document]) error
	// Reduce runs one task of Plan.Rounds[round].
	Reduce(t *Task, round int) error
	// Apply edits or rejects the documents of an unprotected shard, which come
	// in the order that Scan saw. It reports errors to t.Fail.
	Apply(t *Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document]
}

// New returns the stage that runs an algorithm. Info needs a Name, and should
// have a Fingerprint. Only a stage with an Index is given the protected corpus.
func New(info refinedweb.Info, algorithm Algorithm) refinedweb.Stage {
	s := &stage{info, algorithm}
	s.info.Scope = refinedweb.WholeCorpus
	s.info.Core = s
	return s
}

type stage struct {
	info      refinedweb.Info
	algorithm Algorithm
}

func (s *stage) Name() string              { return s.info.Name }
func (s *stage) Describe() refinedweb.Info { return s.info }

func (s *stage) Process(run *refinedweb.Run, in documents) documents {
	if runner := run.Runner(); runner != nil {
		return runner(s, in)
	}
	return Local{Stage: s}.Process(run, in)
}

type documents = iter.Seq[refinedweb.Document]

// A Layout is the shape of a corpus.
type Layout struct {
	Shards    int   // in input order, the protected ones included
	Protected int   // the first so many shards are protected: scanned, never applied
	Bytes     int64 // of all their text; a rough estimate from file sizes
	Documents int64 // a rough estimate, for Plan.Scratch only; 0 if unknown
	Cores     int   // of the machine that planned the run; 0 for a Slurm job
}

// Partitions returns how many tasks a round should have so that each gets
// about bytesEach of text: a power of two, at most limit. A smaller corpus gets
// smaller tasks, to keep all cores busy.
func (l Layout) Partitions(bytesEach int64, limit int) int {
	const fewTasks, worthATask = 8, 4 << 20
	enough := max(fewTasks, l.Cores)
	n := 1
	for 2*n <= limit {
		each := l.Bytes / int64(n)
		if each <= bytesEach && (n >= enough || each <= worthATask) {
			break
		}
		n *= 2
	}
	return n
}

// A Plan lists a stage's phases and the kinds of file that pass between them.
// Each task must write one file of each kind that its phase writes. Files are
// removed after the last phase that reads them.
type Plan struct {
	ScanWrites []string // the same for every layout
	Rounds     []Round
	ApplyReads []string
	// Final, which is the same for every layout, says that the stage ends its
	// run: no document comes out and Apply is never called. Its rounds write the
	// output themselves, with [Task.Output].
	Final bool
	// Scratch estimates the most bytes that the stage's files take at one time.
	Scratch int64
}

// A Round is a reducing phase.
type Round struct {
	Name          string // one lower-case word, which no other round has, and not "apply"
	Tasks         int
	Reads, Writes []string
}

// readAfter reports whether a phase after the given round reads a kind of file.
func (p Plan) readAfter(round int, kind string) bool {
	return slices.Contains(p.ApplyReads, kind) ||
		slices.ContainsFunc(p.Rounds[round+1:], func(r Round) bool { return slices.Contains(r.Reads, kind) })
}
