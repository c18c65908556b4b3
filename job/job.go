// Package job runs stages over many files: on all cores or on a Slurm cluster,
// within a memory budget, and resumably.
//
// A job is a row of phases, each a number of independent tasks. A task takes a
// batch of inputs and commits by rename, so a job can be killed at any moment.
// The same job again does only what is missing, and gives the output of an
// unbroken run. [Main] makes a whole command out of a list of stages.
//
// The output folder holds:
//
//	data/        one finished shard for each input file
//	README.md    a dataset card, which points readers at the shards
//	report.json  the counts, written last; report.html shows them
//	config.toml  the settings, if the job was given their text
//	rejected/    bad records, and on request all dropped documents, by stage
//	evidence/    the clusters and spans that deduplication found
//	urls/        the URLs that were kept, for a later job's After
//	job/         the manifest, the marks of finished tasks, logs and scratch files
//
// A program that reads from S3 must import corpus/remote/s3.
package job

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	_ "github.com/refinedweb-go/refinedweb/corpus/parquet" // any job may meet it, as input or as Format
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A Job is stages, inputs and an output folder. The other fields are optional.
type Job struct {
	// Stages that implement Process themselves must be marked with [PerShard].
	Stages []refinedweb.Stage
	// Inputs are files, folders, globs, URLs, warc.paths.gz listings, or "-".
	Inputs []string
	// Output is a folder that is new, empty, or this job's own.
	Output string

	Format corpus.Format // of the shards; by default each input's, and jsonl.gz for crawls
	Read   corpus.Config // if zero, the default
	Remote remote.Config // if zero, the default
	// SplitBy names a field. Each of its values gets a folder under data/, and
	// whole-corpus stages work within each.
	SplitBy string

	// Against names a protected corpus for the deduplicating stages: inputs as
	// above, or the outputs of jobs that ran with IndexOnly.
	Against []string
	// AgainstTextField is the text field of the protected files, if not the input's.
	AgainstTextField string
	// IndexOnly makes the job write no shards, but an index of its inputs that
	// later jobs can run Against.
	IndexOnly bool
	// Part takes a share of the inputs.
	Part Part
	// After names the outputs of earlier jobs. The URLs that they kept, or that
	// any job they came after kept, are dropped before the first stage.
	After []string

	Rejected    bool // keep all dropped documents, not just bad records
	SkipDamaged bool // salvage damaged files and list them, rather than fail
	// Redo lets finished tasks run again: to remake a lost file that depends on
	// other inputs, or to start over under a release whose output differs.
	Redo bool

	Workers  int    // by default, the usable cores
	Memory   int64  // the budget in bytes; by default, a share of the machine's
	MaxTasks int    // the most tasks that run at once, here or on Slurm
	Slurm    *Slurm // if set, Run hands the tasks to the cluster

	About About
	// Started is called once Run knows what there is to do.
	Started func(*Plan)
	// Progress is called a few times a second, by one goroutine at a time.
	Progress func(refinedweb.Progress)
	// Log receives what a user would want to hear on the way, such as a lack
	// of disk space.
	Log *slog.Logger
}

// About is what a job records about its stages without understanding it.
type About struct {
	// Config is the settings as TOML.
	Config string `json:"config,omitempty"`
	// Used describes the models and lists, by role.
	Used map[string]string `json:"used,omitempty"`
	// Unsought names, by benchmark, the items that were too short to seek.
	Unsought map[string][]string `json:"unsought,omitempty"`
	// Reference gives, by stage, the share that a reference run removed.
	// The HTML report shows it beside this run's.
	Reference map[string]float64 `json:"-"`
	// Mask, if set, rewrites the text that the report and the evidence quote,
	// in addition to the masks of the stages.
	Mask func(string) string `json:"-"`
	// CountTokens, if set, gives the report a funnel in tokens. See [refinedweb.Pipeline.CountTokens].
	CountTokens func(text string) int `json:"-"`
}

// A Plan lists a job's phases. Each starts when the one before has ended.
type Plan struct {
	Phases []Phase
	// Inputs and InputBytes count the files and their sizes. The sizes of the
	// Unsized ones, such as those of a listing, are guessed.
	Inputs, Unsized int
	InputBytes      int64
	// Scratch estimates the most bytes of scratch files at one time.
	Scratch int64
	// Missing is set if the job has lost files that the plan does not remake.
	Missing *MissingError
}

// A Phase is a set of tasks that can run in any order, anywhere.
type Phase struct {
	Name    string
	Tasks   int
	Pending []int // the indexes of the tasks that are left to do
}

// A MissingError says that a job has lost files which only [Job.Redo] remakes.
type MissingError struct {
	Files []string
	// Tasks and Inputs are what Redo would run and read again.
	Tasks, Inputs int
}

func (e *MissingError) Error() string {
	return fmt.Sprintf("the job is missing %s:\n  %s\nPut back what was moved, or add --redo, which would run %s again and read %s again",
		display.Plural(int64(len(e.Files)), "file"), strings.Join(firstFew(e.Files), "\n  "),
		display.Plural(int64(e.Tasks), "finished task"), display.Plural(int64(e.Inputs), "input"))
}

// firstFew cuts a list of problems down to what one message can hold.
func firstFew(lines []string) []string {
	const few = 10
	if len(lines) <= few {
		return lines
	}
	return append(lines[:few:few], fmt.Sprintf("and %d more", len(lines)-few))
}

// Run does all that is left of the job, and returns its report. With a finished
// job it changes nothing. If files are lost that only Redo would remake, it does
// what it can and returns a [MissingError]. With [Slurm.Detach] it returns once
// the work is submitted, and the report is nil.
func (j *Job) Run(ctx context.Context) (*Report, error) {
	w, err := j.prepare(ctx, j.Slurm != nil)
	if err != nil {
		return nil, err
	}
	defer w.close()
	if err := w.claim(); err != nil {
		return nil, err
	}
	if j.Slurm != nil {
		err = w.runOnSlurm(ctx)
	} else {
		err = w.runLocally(ctx)
	}
	if w.missing != nil {
		err = errors.Join(err, w.missing)
	}
	if err != nil || j.Slurm != nil && j.Slurm.Detach && !w.tasks.Finished() {
		return nil, err
	}
	return ReadReport(j.Output)
}

// Plan says what is left to do, for callers who schedule [Job.RunTask]
// themselves. It writes the manifest of a new job, and without Redo it leaves
// the files and tasks of an existing one as they are.
func (j *Job) Plan(ctx context.Context) (*Plan, error) {
	w, err := j.prepare(ctx, true)
	if err != nil {
		return nil, err
	}
	defer w.close()
	return w.planForCaller(ctx)
}

// RunTask runs one task, by its phase's name and its index, of a job that Plan or
// Run has started, unless it is done. All tasks of the earlier phases must be done.
func (j *Job) RunTask(ctx context.Context, name string, index int) error {
	w, err := j.attach(ctx)
	if err != nil {
		return err
	}
	defer w.close()
	for _, p := range w.tasks.Phases {
		if p.Name == name && 0 <= index && index < p.Tasks {
			return w.runAlone(ctx, p, index)
		}
	}
	return fmt.Errorf("the job has no task %d in a phase %q", index, name)
}

// PerShard marks a stream stage as right when it sees each input file apart,
// which is how a job runs it. Stages made by Filter, Map and Step need no mark.
func PerShard(stage refinedweb.Stage) refinedweb.Stage { return phase.PerShard(stage) }
