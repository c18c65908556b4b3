package job

// How the package is laid out:
//
//   - Planning: inputs.go lists the files, batch.go and pieces.go size the tasks,
//     manifest.go pins both, and resume.go and upgrade.go compare with a saved job.
//   - phases.go turns stages into phases, which internal/schedule runs and resumes.
//   - The tasks' work: pass.go, read.go, protect.go, urls.go and report.go.
//   - slurm.go hands the phases to internal/slurm, and command*.go is the command line.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/internal/machine"
	"github.com/refinedweb-go/refinedweb/internal/urlset"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
)

// A workspace is a job with its defaults filled in, bound to its output folder.
type workspace struct {
	Job
	dir     string // Output, absolute and free of links
	stages  []*stage
	all     refinedweb.Info // of the stages as one
	after   urlset.Sets
	limiter chan struct{} // holds all tasks of this process to Workers
	locks   []*flock.Flock

	manifest *manifest
	saved    *manifest // as it is on disk, or nil
	indexes  []*index  // saved ones, of the protected corpus
	tasks    *schedule.Schedule
	passes   []*pass
	missing  *MissingError
}

// open checks the job's settings. It touches nothing in the output.
func (j *Job) open() (*workspace, error) {
	w := &workspace{Job: *j}
	if w.Workers <= 0 {
		w.Workers = machine.Workers()
	}
	if w.Memory <= 0 {
		w.Memory = machine.Memory()
	}
	w.limiter = make(chan struct{}, w.Workers)
	w.Read = cmp.Or(w.Read, corpus.Default())
	w.Remote = cmp.Or(w.Remote, remote.Default())
	w.Remote.Log = cmp.Or(w.Remote.Log, w.Log)
	w.Log = cmp.Or(w.Log, slog.New(slog.DiscardHandler))

	pipeline := refinedweb.New(j.Stages...)
	err := errors.Join(pipeline.Validate(), w.Read.Validate(), w.Remote.Validate(), j.Part.validate())
	if j.Format != "" {
		err = errors.Join(err, j.Format.Validate())
	}
	if err != nil {
		return nil, cli.Usage(err)
	}
	w.after, err = urlset.OpenOutputs(j.After)
	if err != nil {
		return nil, err
	}
	w.Stages = pipeline.Stages
	if len(w.after) > 0 {
		w.Stages = append([]refinedweb.Stage{w.after.Stage()}, w.Stages...)
	}
	w.stages = describe(w.Stages)
	w.all = refinedweb.Describe(refinedweb.Chain(w.Stages...))
	return w, nil
}

// bind opens the job, ties it to its folder, and lays out the phases of the
// manifest that load sets.
func (j *Job) bind(load func(*workspace) error) (_ *workspace, err error) {
	w, err := j.open()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			w.close()
		}
	}()
	if j.Output == "" {
		return nil, cli.Usage(errors.New("the job has no output folder"))
	}
	if err := cmp.Or(w.checkScopes(), w.checkProtection()); err != nil {
		return nil, cli.Usage(err)
	}
	w.dir, err = realPath(j.Output)
	if err != nil {
		return nil, err
	}
	w.tasks = &schedule.Schedule{Dir: w.path(jobDir)}
	if err := load(w); err != nil {
		return nil, err
	}
	if err := w.loadIndexes(); err != nil {
		return nil, err
	}
	w.compareRounds()
	w.layOut()
	if err := w.checkPhaseNames(); err != nil {
		return nil, err
	}
	return w, nil
}

// prepare lists the inputs, and compares the job with the one in the folder.
// It writes nothing. A new job is cut for a cluster, or for this machine.
func (j *Job) prepare(ctx context.Context, forCluster bool) (*workspace, error) {
	return j.bind(func(w *workspace) (err error) {
		w.manifest, err = w.survey(ctx)
		if err != nil {
			return err
		}
		if err := w.checkOwnership(); err != nil {
			return err
		}
		w.saved, err = readManifest(w.dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if w.saved != nil && hasBegun(w.dir) {
			return w.resume()
		}
		if err := w.checkProtectedText(ctx); err != nil {
			return err
		}
		w.cut(ctx, forCluster)
		return nil
	})
}

// attach binds a single task to a prepared job. It trusts the manifest's listing,
// as listing 90,000 inputs again for each task would not do.
func (j *Job) attach(ctx context.Context) (*workspace, error) {
	return j.bind(func(w *workspace) (err error) {
		w.saved, err = readManifest(w.dir)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("no job has been planned in %s: list its phases first", w.Output)
		} else if err != nil {
			return err
		}
		w.manifest = w.saved
		now, err := w.settings()
		if err != nil {
			return err
		}
		if err := w.refuse(w.compareSettings(now)); err != nil {
			return err
		}
		return w.shareTaskLock(ctx)
	})
}

func (w *workspace) close() {
	w.after.Close()
	for len(w.locks) > 0 {
		w.unlockLast()
	}
}

// path returns a path in the output folder.
func (w *workspace) path(names ...string) string {
	return filepath.Join(w.dir, filepath.Join(names...))
}

func (w *workspace) resources() schedule.Resources {
	return schedule.Resources{Workers: w.Workers, Memory: w.Memory}
}
