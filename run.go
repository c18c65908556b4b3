package refinedweb

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// A Run is one stage's view of a running pipeline.
// Its methods are safe for concurrent use.
type Run struct {
	*session
	stage *StageReport
	next  *Run
	queue atomic.Pointer[func(aside)] // set while this stage holds documents in flight
}

// A session is what the stages of one run share.
type session struct {
	config Pipeline
	ctx    context.Context
	cancel context.CancelCauseFunc
	report *Report
	mu     sync.Mutex // guards the report and the side sinks

	compared atomic.Bool // a stage has asked for the protected corpus
}

// Context returns a context that ends when the run fails or stops.
func (r *Run) Context() context.Context { return r.ctx }

// Workers returns how many goroutines the stage should keep busy.
func (r *Run) Workers() int { return r.config.Workers }

// Memory returns how many bytes the stage may hold before it spills to disk.
func (r *Run) Memory() int64 { return r.config.Memory }

// TempDir returns the folder under which the stage may make, and must remove,
// scratch files. It may not exist yet. As for [os.MkdirTemp], "" means the system's.
func (r *Run) TempDir() string { return r.config.TempDir }

// Protected returns the pipeline's protected corpus, or nil. A stage that
// compares its input with that must ask before it yields a document.
func (r *Run) Protected() Source {
	r.compared.Store(true)
	return r.config.Protected
}

// Notes returns the stage's part of the report.
func (r *Run) Notes() *Notes { return r.stage.Notes }

// Err returns why the run has ended early, or nil if it has not.
func (r *Run) Err() error {
	if r.ctx.Err() == nil {
		return nil
	}
	return context.Cause(r.ctx)
}

// Fail ends the run with err, unless it has failed already.
func (r *Run) Fail(err error) { r.cancel(stageError(r.stage.Name, err)) }

func stageError(stage string, err error) error { return fmt.Errorf("%s: %w", stage, err) }

// Reject counts a dropped document under a reason, and sends it to the
// pipeline's sink for rejected documents.
func (r *Run) Reject(doc Document, reason string) { r.RejectBad(doc, reason, nil) }

// RejectBad is like Reject, for a document that is broken or past a limit
// rather than unwanted. It also goes to the pipeline's sink for bad records,
// with the cause. A record that could not be parsed has its raw bytes as text.
func (r *Run) RejectBad(doc Document, reason string, cause error) {
	r.mu.Lock()
	r.stage.Rejected[reason]++
	r.mu.Unlock()
	r.Notes().Sample("rejected:"+reason, Sample{Document: doc.Name(), URL: doc.URL, Text: doc.Text})
	if cause != nil {
		r.Notes().Count("bad_records", 1)
	}

	if r.config.Rejected == nil && (cause == nil || r.config.Bad == nil) {
		return
	}
	doc = r.label(doc, "rejected_stage", "rejected_origin")
	doc.Fields.SetText("rejected_reason", reason)
	if cause != nil {
		doc.Fields.SetText("rejected_error", cause.Error())
		r.setAside(aside{r.config.Bad, doc})
	}
	r.setAside(aside{r.config.Rejected, doc})
}

// Record sends evidence of a decision to the pipeline's sink for it. A record
// is a Document, so that any writer can store it: its Origin is that of the
// document in question, its text a telling excerpt, its fields the details.
func (r *Run) Record(record Document) {
	if r.config.Evidence != nil {
		r.setAside(aside{r.config.Evidence, r.label(record, "stage", "origin")})
	}
}

func (r *Run) label(doc Document, stageField, originField string) Document {
	doc.Schema = "" // side sinks mix sources, so no one schema fits
	doc.Fields.SetText(stageField, r.stage.Name)
	doc.Fields.SetText(originField, doc.Origin.String())
	return doc
}

// Damaged reports an input file that is cut short, corrupt or mostly bad
// records; err names it and the place. That fails the run, unless the pipeline
// skips damage: then the file is listed in the report.
func (r *Run) Damaged(file string, err error) {
	if !r.config.SkipDamaged {
		r.Fail(&DamageError{file, err})
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Damaged = append(r.report.Damaged, Damage{file, err.Error()})
}

// A DamageError is the failure of a run on a damaged input file.
type DamageError struct {
	File string
	Err  error
}

func (e *DamageError) Error() string { return "damaged input: " + e.Err.Error() }

// Unwrap returns the cause.
func (e *DamageError) Unwrap() error { return e.Err }

// An aside is a document bound for a sink other than the main one.
type aside struct {
	sink Sink
	doc  Document
}

// setAside writes a, after all documents that entered the run before it.
func (r *Run) setAside(a aside) {
	if a.sink == nil {
		return
	}
	for later := r.next; later != nil; later = later.next {
		if queue := later.queue.Load(); queue != nil {
			(*queue)(a)
			return
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Err() != nil {
		return
	}
	if err := a.sink.Write(a.doc); err != nil {
		r.cancel(stageError("write", err))
	}
}

// emitted counts a document that leaves the stage.
func (r *Run) emitted(size int) {
	r.stage.DocsOut++
	r.stage.BytesOut += int64(size)
}

// describe names a document in an error.
func (r *Run) describe(doc Document) string {
	if name := doc.Name(); name != doc.Origin.String() {
		return fmt.Sprintf("%s (%s)", doc.Origin, name)
	}
	return doc.Origin.String()
}
