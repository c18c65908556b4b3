package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
)

// plan finds what is left to do and, if anything is, saves the manifest.
// It keeps lone tasks out until the last lock is released.
func (w *workspace) plan(ctx context.Context, forCluster bool) (*schedule.Plan, error) {
	if err := w.lock(taskLock, (*flock.Flock).TryLock); err != nil {
		return nil, err
	}
	remake := schedule.Cheap
	if w.Redo {
		remake = schedule.Everything
	}
	plan, err := w.tasks.Plan(remake)
	if err != nil {
		return nil, err
	}
	err = w.upgrade(plan)
	if errors.Is(err, errMixing) && w.Redo {
		if err := w.startOver(ctx, forCluster); err != nil {
			return nil, err
		}
		plan, err = w.tasks.Plan(remake)
	}
	if err != nil {
		return nil, err
	}
	if plan.Lost != nil {
		w.missing = &MissingError{Files: plan.Lost, Tasks: plan.RedoTasks, Inputs: plan.RedoInputs}
	}
	if plan.Left() == 0 {
		return plan, nil
	}
	return plan, errors.Join(w.saveManifest(), removeIfThere(w.path(stopFile)))
}

// saveManifest writes the manifest and the settings, where they are new.
func (w *workspace) saveManifest() error {
	w.pinRounds()
	data, err := json.Marshal(w.manifest)
	if err != nil {
		return err
	}
	before, _ := json.Marshal(w.saved)
	changed := !bytes.Equal(data, before)
	if changed {
		if err := atomicfile.Write(w.path(manifestFile), data); err != nil {
			return err
		}
	}
	if w.About.Config != "" && (isMissing(w.path(configFile)) || changed && !hasBegun(w.dir)) {
		return atomicfile.Write(w.path(configFile), []byte(w.About.Config))
	}
	return nil
}

// planForCaller plans the job for a caller who runs the tasks. Of a job that is running,
// it tells which tasks have no mark.
func (w *workspace) planForCaller(ctx context.Context) (*Plan, error) {
	var plan *schedule.Plan
	err := w.claim()
	if err == nil {
		plan, err = w.plan(ctx, true)
	}
	if errors.Is(err, errBusy) && w.saved != nil && !w.Redo {
		w.manifest = w.saved
		w.layOut()
		plan, err = w.tasks.Plan(schedule.Nothing)
	}
	if err == nil && w.Redo {
		err = w.reopen(plan)
	}
	if err != nil {
		return nil, err
	}
	return w.publicPlan(ctx, plan), nil
}

// start readies the job for running, and tells the caller what there is to do.
func (w *workspace) start(ctx context.Context) (*schedule.Plan, *Plan, error) {
	plan, err := w.plan(ctx, w.Slurm != nil)
	if err != nil {
		return nil, nil, err
	}
	if plan.Left() > 0 {
		if err := errors.Join(w.tasks.Sweep(w.path(indexDir)), w.reopen(plan)); err != nil {
			return nil, nil, err
		}
	}
	shown := w.publicPlan(ctx, plan)
	if w.Started != nil {
		w.Started(shown)
	}
	return plan, shown, nil
}

// reopen takes their marks from the pending tasks that have one.
func (w *workspace) reopen(plan *schedule.Plan) error {
	for at, p := range slices.Backward(w.tasks.Phases) {
		for _, task := range plan.Pending[at] {
			if err := w.reopenTask(p, task); err != nil {
				return err
			}
		}
	}
	return nil
}

// reopenTask also makes the job count as unfinished.
func (w *workspace) reopenTask(p *schedule.Phase, task int) error {
	if !w.tasks.IsDone(p, task) {
		return nil
	}
	return errors.Join(w.tasks.Reopen(w.tasks.Last(), 0), removeIfThere(w.path(reportFile)), w.tasks.Reopen(p, task))
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// publicPlan returns a plan as callers see it.
func (w *workspace) publicPlan(ctx context.Context, plan *schedule.Plan) *Plan {
	shown := &Plan{Missing: w.missing}
	for at, p := range w.tasks.Phases {
		shown.Phases = append(shown.Phases, Phase{Name: p.Name, Tasks: p.Tasks, Pending: plan.Pending[at]})
	}
	for _, in := range slices.Concat(w.manifest.Protected, w.manifest.Inputs) {
		shown.Inputs++
		shown.InputBytes += w.size(in)
		if in.Size < 0 {
			shown.Unsized++
		}
	}
	if plan.Left() > 0 {
		shown.Scratch = w.estimateScratch(ctx)
	}
	return shown
}

func (w *workspace) runLocally(ctx context.Context) error {
	plan, shown, err := w.start(ctx)
	if err != nil || plan.Left() == 0 {
		return err
	}
	return w.tasks.Run(ctx, plan, w.resources(), w.watchScratch(plan, shown.Scratch))
}

// runAlone runs one task for an outside scheduler.
func (w *workspace) runAlone(ctx context.Context, p *schedule.Phase, index int) error {
	if pending, err := w.tasks.IsPending(p, index); err != nil || !pending {
		return err
	}
	changed := slices.DeleteFunc(slices.Clone(w.stages), func(s *stage) bool { return s.changes == nil || !slices.Contains(s.phases, p) })
	if err := w.refuseMixing(changed); err != nil {
		return err
	}
	if err := w.reopenTask(p, index); err != nil {
		return err
	}
	if index == 0 { // no one else is there to clean up between phases
		if err := w.tasks.Enter(p); err != nil {
			return err
		}
	}
	if err := w.takeSlot(ctx, p, index); err != nil {
		return err
	}
	err := w.tasks.RunTask(ctx, p, index, w.resources())
	if stop, ok := errors.AsType[*schedule.StopError](err); ok {
		return errors.Join(err, w.stopOthers(stop))
	}
	return err
}
