package phase

import (
	"cmp"
	"iter"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/ordered"
	"github.com/refinedweb-go/refinedweb/internal/store/spool"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A Task is one unit of a phase. It reports through its Run, whose Notes every
// phase may use; only Apply may Reject and Record.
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
	// Subgroup, if set, divides each group further. See [Task.Group].
	Subgroup func(refinedweb.Document) string
	// Input tells Scan which of a job's input arguments, from 0, named the file
	// of a document. In a pipeline it is always 0.
	Input func(refinedweb.Origin) int
	// Output tells a round of a final stage where to write a file that is to
	// appear in the output under name, which may hold slashes.
	Output func(name string) (path string)

	// Path locates the file of a kind that a given task writes.
	Path func(kind string, task int) string
	// Dir is a folder for the task's private files. It may not exist yet, and
	// is removed afterwards.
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

// Group returns a name that two documents share if they are to be compared, and
// "" if all are. Mix it into each key. See [refinedweb.Run.Group].
func (t *Task) Group(doc refinedweb.Document) string {
	group := t.Run.Group(doc)
	if t.Subgroup == nil || t.Protected {
		return group
	}
	if subgroup := t.Subgroup(doc); subgroup != "" {
		return group + "\x00" + subgroup
	}
	return group
}

// Write makes the task's file of a kind from what fill appends to its sections.
// It holds an eighth of the task's memory at most.
func (t *Task) Write(kind string, sections int, fill func(*spill.Writer) error) error {
	w, err := t.Create(kind, sections, min(t.Memory()/8, 32<<20))
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := cmp.Or(fill(w), t.Err()); err != nil {
		return err
	}
	return w.Commit()
}

// Read hands read the sections from lo up to hi of the file of a kind that one
// task of an earlier phase wrote. The stream's error comes before read's.
func (t *Task) Read(kind string, task, lo, hi int, read func(*spill.Stream) error) error {
	file, err := t.Open(kind, task)
	if err != nil {
		return err
	}
	defer file.Close()
	in := file.Range(lo, hi)
	err = read(in)
	return cmp.Or(in.Err(), err)
}

// Gather calls [Task.Read] for each of an earlier phase's tasks, in order.
func (t *Task) Gather(kind string, tasks, lo, hi int, read func(task int, in *spill.Stream) error) error {
	for task := range tasks {
		if err := t.Read(kind, task, lo, hi, func(in *spill.Stream) error { return read(task, in) }); err != nil {
			return err
		}
	}
	return nil
}

// Sorter returns a sorter that holds a quarter of the task's memory at most,
// and spills the rest to the task's folder.
func (t *Task) Sorter() *spill.Sorter { return spill.NewSorter(t.Dir, t.Memory()/4) }

// Create is [Task.Write] for a caller that commits or aborts the file itself.
func (t *Task) Create(kind string, sections int, memory int64) (*spill.Writer, error) {
	w, err := spill.Create(t.Path(kind, t.Index), sections, memory)
	if err == nil {
		w.Durable = t.Protected
	}
	return w, err
}

// Open is [Task.Read] for a caller that closes the file itself.
func (t *Task) Open(kind string, task int) (*spill.File, error) {
	if err := t.Err(); err != nil { // every long loop comes by here
		return nil, err
	}
	return spill.Open(t.Path(kind, task))
}

// Map yields work's result for each document, in order, and adds the time to
// the task's notes. Worker numbers are below t.Workers(), and no two calls with
// the same number overlap. It ends early on a failure, so check t.Err afterwards.
func Map[Out any](t *Task, in iter.Seq[refinedweb.Document], work func(worker int, doc refinedweb.Document) Out) iter.Seq[Out] {
	return MapSized(t, in, refinedweb.Document.Footprint, work)
}

// MapSized is [Map] for any items. Size gives the bytes that an item and its
// result hold, which bounds how far it reads ahead.
func MapSized[In, Out any](t *Task, in iter.Seq[In], size func(In) int, work func(worker int, item In) Out) iter.Seq[Out] {
	return func(yield func(Out) bool) {
		// Each worker sums its own time, in a cache line of its own.
		workers := make([]struct {
			spent time.Duration
			_     [56]byte
		}, t.Workers())
		defer func() {
			for _, worker := range workers {
				t.Notes().Spend(worker.spent)
			}
		}()
		began := time.Now()
		timed := func(worker int, item In) Out {
			start := time.Since(began)
			out := work(worker, item)
			workers[worker].spent += time.Since(began) - start
			return out
		}
		ordered.Map(t, in, size, timed)(yield)
	}
}

// AppendDocument appends a whole document to dst, for [ReadDocument].
func AppendDocument(dst []byte, doc refinedweb.Document) []byte { return spool.Append(dst, doc) }

// ReadDocument reads what [AppendDocument] wrote.
func ReadDocument(in *spill.Stream) (refinedweb.Document, error) { return spool.Next(in) }

// DecodeDocument is [ReadDocument] for what one call of [AppendDocument] gave.
// The document shares no memory with data.
func DecodeDocument(data []byte) (refinedweb.Document, error) { return spool.Decode(data) }
