package job

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gofrs/flock"
)

// Places in the output folder.
const (
	dataDir     = "data"
	rejectedDir = "rejected"
	evidenceDir = "evidence"
	indexDir    = "index"
	reportFile  = "report.json"
	htmlFile    = "report.html"
	configFile  = "config.toml"

	jobDir       = "job"
	manifestFile = "job/manifest.json"
	runLock      = "job/run.lock"  // held by whoever plans and drives the job
	taskLock     = "job/task.lock" // shared by lone tasks; held alone to sweep or run locally
	doneDir      = "job/done"
	undoneDir    = "job/undone" // marks of reopened tasks, which still pin their inputs
	logDir       = "job/logs"
	scratchDir   = "job/scratch" // what one phase leaves for another
	tempDir      = "job/temp"    // what running tasks have not yet published
)

// claim makes sure that the output is ours to write, and locks it.
func (w *workspace) claim() error {
	if err := w.checkOwnership(); err != nil {
		return err
	}
	if err := os.MkdirAll(w.path(jobDir), 0o777); err != nil {
		return err
	}
	return w.lock(runLock, (*flock.Flock).TryLock)
}

// checkOwnership accepts a folder with a manifest, or with no more than a job
// leaves when it is killed before writing one.
func (w *workspace) checkOwnership() error {
	if !missing(w.path(manifestFile)) {
		_, err := readManifest(w.dir)
		return err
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
		case filepath.Dir(path) == w.path(jobDir) && isPartial(path):
			return nil
		}
		return fmt.Errorf("the output %s holds other files, such as %s: name a new or empty folder", w.Output, entry.Name())
	})
}

func isPartial(path string) bool { return strings.HasSuffix(path, ".partial") }

func (w *workspace) lock(name string, try func(*flock.Flock) (bool, error)) error {
	lock := flock.New(w.path(name), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if locked, err := try(lock); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	} else if !locked {
		return fmt.Errorf("another run is using %s", w.Output)
	}
	w.locks = append(w.locks, lock)
	return nil
}

func (w *workspace) unlockLast() {
	last := len(w.locks) - 1
	_ = w.locks[last].Close() // the lock dies with the process at the latest
	w.locks = w.locks[:last]
}

// sweep removes what killed tasks left. No task may be running.
func (w *workspace) sweep() error {
	if err := os.RemoveAll(w.path(tempDir)); err != nil {
		return err
	}
	return filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{w.path(dataDir), w.path(rejectedDir), w.path(evidenceDir)}, path):
			return fs.SkipDir // only whole files are ever moved there
		case strings.HasPrefix(entry.Name(), ".") && isPartial(path):
			return os.Remove(path)
		}
		return nil
	})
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

// slug turns a stage's name into one that is safe for a file.
func slug(name string) string {
	if name == "" {
		return "_"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, name)
}
