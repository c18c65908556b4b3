package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/refinedweb-go/refinedweb/internal/store/outdir"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
)

// Places in the output folder.
const (
	dataDir     = outdir.Data
	rejectedDir = outdir.Rejected
	evidenceDir = "evidence"
	indexDir    = "index"
	reportFile  = outdir.Report
	htmlFile    = outdir.ReportPage
	configFile  = "config.toml"
	cardFile    = "README.md"

	jobDir       = "job" // package schedule keeps its own folders here too
	manifestFile = outdir.Manifest
	runLock      = "job/run.lock"  // held by whoever plans and drives the job
	taskLock     = "job/task.lock" // shared by lone tasks; held alone to sweep or run locally
	slotDir      = "job/slots"     // locks that limit how many lone tasks run
	stopFile     = "job/stopped"   // why no task may start a download
	doneDir      = "job/done"
	journalDir   = "job/journal"
	logDir       = "job/logs"
)

// claim locks the output, and makes sure that no other run has planned it since
// it was looked at.
func (w *workspace) claim() error {
	if err := os.MkdirAll(w.path(jobDir), 0o777); err != nil {
		return err
	}
	if err := w.lock(runLock, (*flock.Flock).TryLock); err != nil {
		return err
	}
	if w.saved == nil && !isMissing(w.path(manifestFile)) {
		return fmt.Errorf("%w %s", errBusy, w.Output)
	}
	return nil
}

// checkOwnership accepts a folder with a manifest, or with no more than a job
// leaves when it is killed before writing one.
func (w *workspace) checkOwnership() error {
	if !isMissing(w.path(manifestFile)) {
		return nil
	}
	ours := []string{w.dir, w.path(jobDir), w.path(runLock), w.path(taskLock), w.path(manifestFile)}
	return filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case path == w.dir && !entry.IsDir():
			return fmt.Errorf("the output %s is a file, and must be a folder", w.Output)
		case slices.Contains(ours, path) && entry.Type()&fs.ModeSymlink == 0:
			return nil
		case filepath.Dir(path) == w.path(jobDir) && schedule.IsPartial(path):
			return nil
		}
		return fmt.Errorf("the output %s holds other files, such as %s: name a new or empty folder", w.Output, entry.Name())
	})
}

var errBusy = errors.New("another run is using")

func (w *workspace) lock(name string, try func(*flock.Flock) (bool, error)) error {
	lock := flock.New(w.path(name), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if locked, err := try(lock); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	} else if !locked {
		return fmt.Errorf("%w %s", errBusy, w.Output)
	}
	w.locks = append(w.locks, lock)
	return nil
}

// shareTaskLock waits for whoever is planning the job, so that a look at a job
// cannot fail the task that a cluster starts just then.
func (w *workspace) shareTaskLock(ctx context.Context) error {
	const patience, pause = 5 * time.Minute, 200 * time.Millisecond
	for waited := time.Duration(0); ; waited += pause {
		err := w.lock(taskLock, (*flock.Flock).TryRLock)
		if !errors.Is(err, errBusy) || ctx.Err() != nil || waited > patience {
			return err
		}
		if waited == 0 {
			w.Log.Info("Waiting, as " + err.Error())
		}
		time.Sleep(pause)
	}
}

func (w *workspace) unlockLast() {
	last := len(w.locks) - 1
	_ = w.locks[last].Close() // the lock dies with the process at the latest
	w.locks = w.locks[:last]
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// realPath returns a path's absolute form, with links resolved as far as it exists.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		resolved, err = realPath(filepath.Dir(path))
		resolved = filepath.Join(resolved, filepath.Base(path))
	}
	return resolved, err
}

// within reports whether path is dir or lies under it. Both are real paths.
func within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
