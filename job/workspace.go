package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/internal/cli"
	"github.com/refinedweb-go/refinedweb/internal/machine"
	"github.com/refinedweb-go/refinedweb/internal/urlset"
	"github.com/refinedweb-go/refinedweb/phase"
)

type wholeCorpus = refinedweb.Stage

func planOf(stage wholeCorpus, layout phase.Layout) phase.Plan {
	algorithm, _ := phase.Of(stage)
	return algorithm.Plan(layout)
}

// A workspace is a job bound to its output folder.
type workspace struct {
	Job
	dir     string // Output, absolute and free of links
	workers int
	memory  int64
	stages  []refinedweb.Stage // flat, behind the one for After
	after   urlset.Sets
	locks   []*flock.Flock
	limiter chan struct{}

	manifest *manifest
	indexes  []*index // saved ones, of the protected corpus
	phases   []*step
	scratch  int64 // estimated
}

// open checks the job's settings. It touches nothing in the output.
func (j *Job) open() (_ *workspace, err error) {
	w := &workspace{Job: *j, workers: j.Workers, memory: j.Memory}
	if w.workers <= 0 {
		w.workers = machine.Workers()
	}
	if w.memory <= 0 {
		w.memory = machine.Memory()
	}
	w.Read, w.Remote = cmp.Or(w.Read, corpus.Default()), cmp.Or(w.Remote, remote.Default())
	pipeline := refinedweb.New(j.Stages...)
	err = errors.Join(pipeline.Validate(), w.Read.Validate(), w.Remote.Validate(), j.Part.validate())
	if j.Format != "" {
		err = errors.Join(err, j.Format.Validate())
	}
	if err != nil {
		return nil, cli.Usage(err)
	}
	if w.after, err = urlset.OpenOutputs(j.After); err != nil {
		return nil, err
	}
	if len(w.after) > 0 {
		w.stages = append(w.stages, w.after.Stage())
	}
	w.stages = append(w.stages, pipeline.Stages...)
	return w, nil
}

// bind ties an open job to its folder, or closes it.
func (j *Job) bind(attach func(*workspace) error) (*workspace, error) {
	w, err := j.open()
	if err != nil {
		return nil, err
	}
	if err = cli.Usage(w.checkStages()); err == nil {
		w.dir, err = realPath(j.Output)
	}
	if err == nil {
		err = attach(w)
	}
	if err == nil {
		err = w.loadIndexes()
	}
	if err != nil {
		w.close()
		return nil, err
	}
	w.schedule()
	return w, nil
}

// prepare lists the inputs, claims the output, and starts or resumes its manifest.
func (j *Job) prepare(ctx context.Context) (*workspace, error) {
	return j.bind(func(w *workspace) error {
		fresh, err := w.survey(ctx)
		if err != nil {
			return err
		}
		if err := w.claim(); err != nil {
			return err
		}
		return w.adopt(fresh)
	})
}

// join binds a single task to a prepared job. It trusts the manifest's listing,
// as listing 90,000 inputs again for each of 90,000 tasks would not do.
func (j *Job) join() (*workspace, error) {
	return j.bind(func(w *workspace) (err error) {
		w.manifest, err = readManifest(w.dir)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("no job has been planned in %s: list its phases first", w.Output)
		} else if err != nil {
			return err
		}
		settings, err := w.settings()
		if err != nil {
			return err
		}
		if err := w.refuse(w.manifest.Settings.changes(settings)); err != nil {
			return err
		}
		return w.lock(taskLock, (*flock.Flock).TryRLock)
	})
}

func (w *workspace) close() {
	w.after.Close()
	for len(w.locks) > 0 {
		w.unlockLast()
	}
}

func (w *workspace) checkStages() error {
	if w.Output == "" {
		return errors.New("the job has no output folder")
	}
	taken := map[string]bool{"read": true}
	for _, stage := range w.stages {
		if taken[slug(stage.Name())] {
			return fmt.Errorf("the name of the stage %q is taken: each needs its own", stage.Name())
		}
		taken[slug(stage.Name())] = true
		switch _, whole := phase.Of(stage); {
		case whole:
		case w.IndexOnly:
			return fmt.Errorf("the stage %q has no index to save: only deduplicating stages do", stage.Name())
		case refinedweb.Describe(stage).Scope == refinedweb.Undeclared, refinedweb.Describe(stage).Scope == refinedweb.WholeCorpus:
			return fmt.Errorf("the stage %q would see each file apart from the others; if that is right, wrap it in job.PerShard", stage.Name())
		}
	}
	return w.checkProtection()
}

func (w *workspace) checkProtection() error {
	switch {
	case w.IndexOnly && len(w.Against) > 0:
		return errors.New("an index holds its inputs alone, and cannot be made against a protected corpus")
	case len(w.deduplicators()) == 0 && (w.IndexOnly || len(w.Against) > 0):
		return errors.New("a protected corpus needs a deduplicating stage, and the job has none")
	}
	return nil
}

func (w *workspace) deduplicators() (stages []wholeCorpus) {
	for _, stage := range w.stages {
		if refinedweb.Describe(stage).Index != "" {
			stages = append(stages, stage)
		}
	}
	return stages
}

// path returns a path in the output folder.
func (w *workspace) path(names ...string) string {
	return filepath.Join(append([]string{w.dir}, names...)...)
}
