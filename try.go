package refinedweb

import (
	"context"
	"fmt"
)

// An Outcome is what a step made of one document.
type Outcome struct {
	Reason   string    // why it drops the document, or "" if it keeps it
	Cause    error     // what is wrong with a bad record
	Measures []Measure // all that it gave to [Notes.Measure]
}

// Try takes one document through a stage that [Step], [Filter] or [Map] made,
// with no pipeline. The step may edit the document.
func Try(ctx context.Context, stage Stage, doc *Document) (Outcome, error) {
	s, ok := stage.(*step)
	if !ok {
		return Outcome{}, fmt.Errorf("the stage %s is not a step", stage.Name())
	}
	outcome, err := s.try(ctx, doc, &Notes{draft: &draft{}})
	if err != nil {
		return outcome, stageError(stage.Name(), doc.blame(err))
	}
	return outcome, nil
}

// try calls the step with notes that no other goroutine uses.
func (s *step) try(ctx context.Context, doc *Document, notes *Notes) (Outcome, error) {
	outer := notes.measured
	var outcome Outcome
	notes.measured = &outcome.Measures
	rejection, err := s.judge(ctx, doc, notes)
	notes.measured = outer
	if rejection != nil {
		outcome.Reason = rejection.reason
		outcome.Cause = rejection.cause
	}
	return outcome, err
}
