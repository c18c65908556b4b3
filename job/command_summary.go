package job

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

// The counters that a run or a job keeps for any stage.
const (
	badRecords          = "bad_records"
	protectedBadRecords = "protected_bad_records"
)

func printPlan(w io.Writer, plan *Plan) {
	tasks, left := 0, 0
	for _, phase := range plan.Phases {
		tasks += phase.Tasks
		left += len(phase.Pending)
	}
	if left == 0 {
		if plan.Missing == nil {
			_, _ = fmt.Fprintln(w, "The job is finished already.")
		}
		return
	}
	line := display.Plural(int64(plan.Inputs), "file") + ", " + display.Bytes(plan.InputBytes)
	if plan.Unsized > 0 {
		line += " at a guess"
	}
	if plan.Scratch > 0 {
		line += "; scratch space about " + display.Bytes(plan.Scratch)
	}
	if left < tasks {
		line += fmt.Sprintf("; resuming with %d of %d tasks left", left, tasks)
	}
	_, _ = fmt.Fprintln(w, line)
}

// printSummary prints the funnel, what needs the user's eye, and where things are.
func (j *Job) printSummary(w io.Writer, r *Report) {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n", &r.Report)
	for _, role := range slices.Sorted(maps.Keys(r.Used)) {
		fmt.Fprintf(&out, "%s: %s\n", role, r.Used[role])
	}
	stages := describe(refinedweb.New(j.Stages...).Stages)
	for _, counted := range r.Stages {
		for _, warning := range warnings(stages, counted) {
			fmt.Fprintf(&out, "Note from %s: %s\n", counted.Name, warning)
		}
	}
	if r.LeftOut != nil {
		fmt.Fprintf(&out, "Left out as no data: %s, such as %s\n", display.Plural(int64(r.LeftOut.Count), "file"), strings.Join(r.LeftOut.First, ", "))
	}
	var damage []string
	for _, d := range r.Damaged {
		damage = append(damage, d.Error)
	}
	for _, line := range firstFew(damage) {
		fmt.Fprintf(&out, "Damaged: %s\n", line)
	}
	for _, place := range []struct{ what, name string }{
		{"Shards", dataDir}, {"Index", indexDir}, {"Rejected", rejectedDir}, {"Evidence", evidenceDir}, {"Report", htmlFile},
	} {
		if path := filepath.Join(j.Output, place.name); j.Output != "-" && !isMissing(path) {
			fmt.Fprintf(&out, "%s: %s\n", place.what, path)
		}
	}
	_, _ = io.WriteString(w, display.Safe(out.String()))
}

// warnings returns what in a stage's counts the user should act on.
func warnings(stages []*stage, counted *refinedweb.StageReport) (lines []string) {
	if counted.Notes == nil {
		return nil
	}
	if n := counted.Notes.Counts[badRecords]; n > 0 {
		lines = append(lines, display.Plural(n, "record")+" set aside as broken or past a limit")
	}
	if n := counted.Notes.Counts[protectedBadRecords]; n > 0 {
		lines = append(lines, display.Plural(n, "record")+" of the protected corpus could not be read")
	}
	for _, s := range stages {
		if s.Name() == counted.Name && s.info.Advice != nil {
			lines = append(lines, s.info.Advice(counted)...)
		}
	}
	return lines
}
