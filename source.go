package refinedweb

import (
	"context"
	"iter"
	"sync"
	"time"
)

// Input is what a pipeline reads: documents, documents with errors as another
// pipeline yields them, or a [Source].
type Input interface {
	iter.Seq[Document] | func(func(Document) bool) |
		iter.Seq2[Document, error] | func(func(Document, error) bool) |
		Source | func(*Run) iter.Seq[Document]
}

func sourceOf[In Input](in In) Source {
	switch in := any(in).(type) {
	case iter.Seq[Document]:
		return FromSeq(in)
	case func(func(Document) bool):
		return FromSeq(in)
	case iter.Seq2[Document, error]:
		return FromSeq2(in)
	case func(func(Document, error) bool):
		return FromSeq2(in)
	case func(*Run) iter.Seq[Document]:
		return in
	}
	return any(in).(Source)
}

// FromSeq returns a source of the given documents.
// Those without an origin are numbered from 1.
//
// The iterator runs on a goroutine of its own, and ahead of the stages. If it is
// waiting for a document when the run ends, the run returns without it, and its
// next yield returns false.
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
			box := &inbox{}
			box.changed.L = &box.mu
			ended := make(chan struct{})
			go func() {
				defer close(ended)
				box.close(box.fill(docs))
			}()
			defer awaitBriefly(ended)
			defer box.close(nil)
			defer context.AfterFunc(run.Context(), func() { box.close(nil) })()

			for batch := box.swap(nil); len(batch) > 0; batch = box.swap(batch) {
				for _, doc := range batch {
					if !yield(doc) {
						return
					}
				}
			}
			if box.err != nil {
				run.Fail(box.err)
			}
		}
	}
}

// An inbox takes documents from the caller's iterator. The run takes all that
// have come at once, which costs far less than a channel does for each.
type inbox struct {
	mu      sync.Mutex
	changed sync.Cond
	docs    []Document
	bytes   int
	closed  bool
	err     error // the iterator's; fixed once closed is set
}

// fill numbers the documents and adds them, until they end or the inbox closes.
func (b *inbox) fill(docs iter.Seq2[Document, error]) (err error) {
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
		if !b.add(doc) {
			break
		}
	}
	return nil
}

// add reports whether more documents are wanted, once there is room for them.
func (b *inbox) add(doc Document) bool {
	const maxDocs, maxBytes = 256, 256 << 10
	b.mu.Lock()
	defer b.mu.Unlock()
	b.docs = append(b.docs, doc)
	b.bytes += doc.Footprint()
	b.changed.Signal()
	for !b.closed && (len(b.docs) >= maxDocs || b.bytes >= maxBytes) {
		b.changed.Wait()
	}
	return !b.closed
}

// swap waits for documents, and takes back the slice that it returned before.
// It returns none once the inbox is closed and empty.
func (b *inbox) swap(used []Document) []Document {
	clear(used)
	b.mu.Lock()
	defer b.mu.Unlock()
	for !b.closed && len(b.docs) == 0 {
		b.changed.Wait()
	}
	docs := b.docs
	b.docs = used[:0]
	b.bytes = 0
	b.changed.Signal()
	return docs
}

func (b *inbox) close(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.closed = true
		b.err = err
	}
	b.changed.Broadcast()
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
