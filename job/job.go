// Package job runs stages over many files: on all cores or on a Slurm cluster,
// in fixed memory, and resumably.
//
// A job is a row of phases, each a number of independent tasks. A task commits
// by rename, so a job can be killed at any moment; the same job again does only
// what is missing, and gives the output of an unbroken run. [Main] makes a whole
// command out of a list of stages.
//
// The output folder holds:
//
//	data/        one finished shard for each input file
//	report.json  the counts, written last; report.html shows them
//	config.toml  the settings, if the job was given their text
//	rejected/    bad records, and on request all dropped documents, by stage
//	evidence/    the clusters and spans that deduplication found
//	urls/        the URLs that were kept, for a later job's After
//	job/         the manifest, the marks of finished tasks, logs and scratch files
package job

import (
	"context"
	"fmt"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A Job is stages, inputs and an output folder. The other fields are optional.
type Job struct {
	// Stages need distinct names. One that implements Process itself must be
	// marked with [PerShard].
	Stages []refinedweb.Stage
	// Inputs are files, folders, globs, URLs, warc.paths.gz listings, or "-".
	Inputs []string
	// Output is a folder that is new, empty, or this job's own.
	Output string

	Format corpus.Format // of the shards; by default each input's, and jsonl.gz for crawls
	Read   corpus.Config // if zero, the default
	Remote remote.Config // if zero, the default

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

	Workers int    // by default, the usable cores
	Memory  int64  // the budget in bytes; by default, a share of the machine's
	Slurm   *Slurm // if set, Run hands the tasks to the cluster

	About About
	// Started is called once Run knows what there is to do.
	Started func(*Plan)
	// Progress is called a few times a second, by one goroutine at a time.
	Progress func(refinedweb.Progress)
}

// About is what a job records about its stages without understanding it.
type About struct {
	// Config is the settings as TOML.
	Config string `json:"config,omitempty"`
	// Used describes the models and lists, by role.
	Used map[string]string `json:"used,omitempty"`
	// Reference gives, by stage, the share that a reference run removed.
	// The HTML report shows it beside this run's.
	Reference map[string]float64 `json:"-"`
	// Mask, if set, rewrites the text that the report and the evidence quote. A
	// stage that hides personal data needs it, as earlier stages see it unmasked.
	Mask func(string) string `json:"-"`
}

// A Plan lists a job's phases. Each starts when the one before has ended.
type Plan struct {
	Phases []Phase
	// Inputs and InputBytes count the files and their sizes, estimated where unknown.
	Inputs     int
	InputBytes int64
	// Scratch is a rough estimate of the most bytes of scratch files at one time.
	Scratch int64
}

// A Phase is a set of tasks that can run in any order, anywhere.
type Phase struct {
	Name    string
	Tasks   int
	Pending []int // the indexes of the tasks that are not done
}

// Run does all that is left of the job, and returns its report. With a finished
// job it changes nothing. With [Slurm.Detach] it returns once the work is
// submitted, and the report is nil.
func (j *Job) Run(ctx context.Context) (*Report, error) {
	w, err := j.prepare(ctx)
	if err != nil {
		return nil, err
	}
	defer w.close()
	run := w.runLocally
	if j.Slurm != nil {
		run = w.runOnSlurm
	}
	if err := run(ctx); err != nil {
		return nil, err
	}
	if j.Slurm != nil && j.Slurm.Detach && !w.finished() {
		return nil, nil
	}
	return ReadReport(j.Output)
}

// Plan starts or resumes the job without running a task, for callers who
// schedule [Job.RunTask] themselves. No task may be running.
func (j *Job) Plan(ctx context.Context) (*Plan, error) {
	w, err := j.prepare(ctx)
	if err != nil {
		return nil, err
	}
	defer w.close()
	return w.plan()
}

// RunTask runs one task of a job that Plan or Run has started, unless it is
// done. All tasks of the earlier phases must be done.
func (j *Job) RunTask(ctx context.Context, phase string, index int) error {
	w, err := j.join()
	if err != nil {
		return err
	}
	defer w.close()
	for at, p := range w.phases {
		if p.name != phase || index < 0 || index >= p.tasks {
			continue
		}
		if w.isDone(p, index) {
			return nil
		}
		if index == 0 { // no one else is there to clean up between phases
			if err := w.tidyBefore(at); err != nil {
				return err
			}
		}
		return w.runTask(ctx, p, &task{index: index, workers: w.workers, memory: w.memory})
	}
	return fmt.Errorf("the job has no task %d in a phase %q", index, phase)
}

// PerShard marks a stream stage as right when it sees each input file apart,
// which is how a job runs it. Stages made by Filter, Map and Step need no mark.
func PerShard(stage refinedweb.Stage) refinedweb.Stage { return phase.PerShard(stage) }
