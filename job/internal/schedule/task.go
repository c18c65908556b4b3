package schedule

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// Resources are the share of a machine that a task, or all of a phase, may use.
type Resources struct {
	Workers int
	Memory  int64
}

// A Task is one attempt at one index of a phase.
type Task struct {
	Index int
	Resources
	// Dir is a private folder, which may not exist yet and is removed afterwards.
	Dir string
	// Meter takes the task's progress.
	Meter *Meter
	// Mark is for the task to fill. It is stored if the task succeeds.
	Mark []byte

	mu     sync.Mutex
	staged []rename
	count  int // of all files ever staged
}

type rename struct{ from, to string }

// Stage returns where to write a file that is to appear at path when the task
// publishes. The two paths have the same extension.
func (t *Task) Stage(path string) string {
	const longestExtension = 32
	name := filepath.Base(path)
	ending := strings.ToValidUTF8(name[max(len(name)-longestExtension, 0):], "")

	t.mu.Lock()
	defer t.mu.Unlock()
	t.count++
	from := filepath.Join(t.Dir, strconv.Itoa(t.count)+"-"+ending)
	t.staged = append(t.staged, rename{from, path})
	return from
}

// StageAs is [Task.Stage] for a file in the task's folder whose name is given.
func (t *Task) StageAs(from, path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.staged = append(t.staged, rename{from, path})
}

// Publish moves the files that have been staged so far into place.
// A task that succeeds does so by itself.
func (t *Task) Publish() error {
	for _, file := range t.takeStaged() {
		if err := move(file.from, file.to); err != nil {
			return err
		}
	}
	return nil
}

// Discard gives up the files that have been staged and not published.
func (t *Task) Discard() {
	for _, file := range t.takeStaged() {
		_ = os.Remove(file.from) // or else with the task's folder
	}
}

func (t *Task) takeStaged() []rename {
	t.mu.Lock()
	defer t.mu.Unlock()
	staged := t.staged
	t.staged = nil
	return staged
}

// RunTask runs one task in this process.
func (s *Schedule) RunTask(ctx context.Context, p *Phase, index int, share Resources) error {
	return s.attempt(ctx, p, &Task{Index: index, Resources: share, Meter: new(Meter)})
}

func (s *Schedule) attempt(ctx context.Context, p *Phase, t *Task) error {
	t.Dir = s.temp(p.Name, rand.Text())
	defer os.RemoveAll(t.Dir)
	err := p.Run(ctx, t)
	if err == nil {
		err = s.commit(p, t)
	}
	if err == nil || s.IsDone(p, t.Index) { // a twin, requeued by the cluster, may have won
		return nil
	}
	// Once the file is gone, the next plan reopens its writer.
	corrupt, ok := errors.AsType[*spill.CorruptError](err)
	if ok && strings.HasPrefix(corrupt.Path, filepath.Dir(s.Dir)+string(filepath.Separator)) {
		_ = os.Remove(corrupt.Path)
		err = fmt.Errorf("%w; run the job again to have it remade", err)
	}
	return fmt.Errorf("task %s:%d: %w", p.Name, t.Index, err)
}

// commit publishes a task's files, and then its mark.
func (s *Schedule) commit(p *Phase, t *Task) error {
	if err := t.Publish(); err != nil {
		return err
	}
	if err := atomicfile.Write(s.MarkPath(p.Name, t.Index), t.Mark); err != nil {
		return err
	}
	for _, path := range listed(p.Consumes, t.Index) {
		_ = os.Remove(path) // or else at the end of the job
	}
	return nil
}
