package refinedweb

import (
	"context"
	"iter"
	"time"
)

// Input is what [Apply] reads: documents, documents with errors as
// [Pipeline.All] and Apply itself yield them, or a [Source].
type Input interface {
	iter.Seq[Document] | func(func(Document) bool) |
		iter.Seq2[Document, error] | func(func(Document, error) bool) |
		Source
}

// Apply yields the documents of in that pass the stages. If the input or a
// stage fails, the last pair carries the error. It is [Pipeline.All] with the
// default settings.
func Apply[In Input](ctx context.Context, in In, stages ...Stage) iter.Seq2[Document, error] {
	var source Source
	switch in := any(in).(type) {
	case iter.Seq[Document]:
		source = FromSeq(in)
	case func(func(Document) bool):
		source = FromSeq(in)
	case iter.Seq2[Document, error]:
		source = FromSeq2(in)
	case func(func(Document, error) bool):
		source = FromSeq2(in)
	case Source:
		source = in
	}
	return New(stages...).All(ctx, source)
}

// FromSeq returns a source of the given documents.
// Those without an origin are numbered from 1.
//
// The iterator runs on a goroutine of its own. If it is waiting for a document
// when the run ends, the run returns without it, and its next yield returns false.
func FromSeq(docs iter.Seq[Document]) Source {
	return FromSeq2(func(yield func(Document, error) bool) {
		docs(func(doc Document) bool { return yield(doc, nil) })
	})
}

// FromSeq2 is like [FromSeq] for an iterator with errors, such as another
// pipeline's output. The first error fails the run.
func FromSeq2(docs iter.Seq2[Document, error]) Source {
	return func(run *Run) iter.Seq[Document] {
		return func(yield func(Document) bool) {
			ctx, stop := context.WithCancel(run.Context())
			arrivals := make(chan Document)
			ended := make(chan struct{})
			go func() {
				defer close(ended)
				if err := send(ctx, docs, arrivals); err != nil && ctx.Err() == nil {
					run.Fail(err)
				}
			}()
			defer awaitBriefly(ended)
			defer stop()
			for {
				select {
				case doc := <-arrivals:
					if !yield(doc) {
						return
					}
				case <-ended:
					return
				case <-ctx.Done():
					return
				}
			}
		}
	}
}

// send numbers the documents and sends them, until they or ctx end.
func send(ctx context.Context, docs iter.Seq2[Document, error], to chan<- Document) (err error) {
	defer recoverTo(&err)
	var position int64
	for doc, err := range docs {
		if err != nil {
			return err
		}
		position++
		if doc.Origin == (Origin{}) {
			doc.Origin = Origin{"document", position}
		}
		select {
		case to <- doc:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// awaitBriefly gives an iterator that has been told to stop the time to clean up.
func awaitBriefly(ended <-chan struct{}) {
	select {
	case <-ended:
	case <-time.After(200 * time.Millisecond):
	}
}

const progressInterval = 200 * time.Millisecond

// watch times a source and reports its progress.
func (r *Run) watch(docs iter.Seq[Document]) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		start := time.Now()
		var resumed, reported, spent time.Duration
		report := func(now time.Duration) {
			reported = now
			if r.config.Progress != nil {
				r.config.Progress(Progress{"read", -1, r.stage.DocsOut, r.stage.BytesOut, now})
			}
		}
		defer func() { r.Notes().Spend(spent) }()
		for doc := range docs {
			now := time.Since(start)
			spent += now - resumed
			if now-reported >= progressInterval {
				report(now)
			}
			if !yield(doc) {
				return
			}
			resumed = time.Since(start)
		}
		report(time.Since(start))
	}
}
