package refinedweb

import (
	"context"
	"errors"
	"iter"
)

// Step returns a stage that calls do on each document, from many goroutines at
// once. The function may edit the document and take notes for the report. It
// returns nil to keep the document, or the result of [Drop] or [Bad] to reject
// it. Any other error, or a panic, fails the run and names the document.
//
// The fingerprint stands for all settings that affect the output. It may be
// empty, and then a job resumes only under the same executable.
func Step(name, fingerprint string, do func(doc *Document, notes *Notes) error) Stage {
	return StepContext(name, fingerprint, func(_ context.Context, doc *Document, notes *Notes) error {
		return do(doc, notes)
	})
}

// StepContext is like [Step] for a function that waits, as on a server.
// Its context is that of [Run.Context].
func StepContext(name, fingerprint string, do func(ctx context.Context, doc *Document, notes *Notes) error) Stage {
	return &step{Info{Name: name, Fingerprint: fingerprint, Scope: PerDocument}, do}
}

// Drop returns the error by which a [Step] rejects a document.
func Drop(reason string) error { return &verdict{reason: reason} }

// Bad returns the error by which a [Step] rejects a document that is broken or
// past a limit. See [Run.RejectBad].
func Bad(reason string, cause error) error { return &verdict{reason, cause} }

type verdict struct {
	reason string
	cause  error
}

func (v *verdict) Unwrap() error { return v.cause }

func (v *verdict) Error() string {
	if v.cause == nil {
		return v.reason
	}
	return v.reason + ": " + v.cause.Error()
}

type step struct {
	info Info
	do   func(context.Context, *Document, *Notes) error
}

func (s *step) Name() string   { return s.info.Name }
func (s *step) Describe() Info { return s.info }

// Process is for wrappers and direct callers: a pipeline fuses its steps.
func (s *step) Process(run *Run, in iter.Seq[Document]) iter.Seq[Document] {
	return chain{s}.Process(run, in)
}

// judge calls the step, and returns its verdict if it rejects the document.
func (s *step) judge(ctx context.Context, doc *Document, notes *Notes) (_ *verdict, err error) {
	defer recoverTo(&err)
	err = s.do(ctx, doc, notes)
	if rejection, ok := errors.AsType[*verdict](err); ok {
		return rejection, nil
	}
	return nil, err
}
