package job

import (
	"context"
	"errors"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/outdir"
	"github.com/refinedweb-go/refinedweb/internal/urlset"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// urlsKind is the scratch file of the URLs in a batch's shards: their hashes,
// in a section for each part of the job's set.
const urlsKind = "kept-urls"

func (w *workspace) urlsPath(task int) string {
	return phase.FilePath(w.tasks.Scratch(), urlsKind, task)
}

// urlParts returns how many parts the job's set of kept URLs has.
func (w *workspace) urlParts() int {
	const textPerURL, urlsPerPart, maxParts = 2000, 16 << 20, 256
	urls := w.manifest.TextBytes / textPerURL
	for _, set := range w.after {
		urls += int64(set.Count)
	}
	parts := 1
	for parts < maxParts && urls/int64(parts) > urlsPerPart {
		parts *= 2
	}
	return parts
}

// A urlWriter is a sink that makes a task's file of kept URLs.
type urlWriter struct {
	*spill.Writer
	parts int
}

func (t *task) newURLWriter() (*urlWriter, error) {
	parts := t.w.urlParts()
	file, err := spill.Create(t.w.urlsPath(t.Index), parts, 1<<20)
	return &urlWriter{file, parts}, err
}

func (u *urlWriter) add(hash uint64) {
	u.AppendPair(urlset.PartOf(hash, u.parts), spill.Pair{Key: hash})
}

func (u *urlWriter) Write(doc refinedweb.Document) error {
	if doc.URL != "" {
		u.add(urlset.Hash(doc.URL))
	}
	return u.Err()
}

// A urlSink keeps the URLs of the documents that go to another sink.
type urlSink struct {
	teeSink
	urls *urlWriter
}

func (t *task) newURLSink(sink refinedweb.Sink) (refinedweb.Sink, error) {
	urls, err := t.newURLWriter()
	return urlSink{teeSink{sink, urls.Write}, urls}, err
}

func (s urlSink) Commit() error { return errors.Join(s.urls.Commit(), s.Sink.Commit()) }

func (s urlSink) Abort() {
	s.urls.Abort()
	s.Sink.Abort()
}

func (w *workspace) urlsPhase() *schedule.Phase {
	return &schedule.Phase{
		Name:    urlsPhase,
		Tasks:   w.urlParts(),
		Run:     w.runner(func(ctx context.Context, t *task) error { return t.mergeURLs(ctx) }),
		Reads:   []string{w.tasks.Scratch(urlsKind)},
		Results: func(part int) ([]schedule.Result, error) { return []schedule.Result{{Path: w.urlPartPath(part)}}, nil },
	}
}

func (w *workspace) urlPartPath(part int) string {
	return w.path(outdir.URLs, urlset.PartName(part, w.urlParts()))
}

// mergeURLs writes one part of the set: the URLs of all shards, and of the jobs before.
func (t *task) mergeURLs(ctx context.Context) error {
	sorter := spill.NewSorter(t.Dir, t.Memory/2)
	defer sorter.Close()
	for batch := range t.w.manifest.Batches {
		file, err := spill.Open(t.w.urlsPath(batch))
		if err != nil {
			return err
		}
		urls := file.Section(t.Index)
		for pair := range urls.Pairs {
			sorter.Add(pair)
		}
		file.Close()
		if err := errors.Join(urls.Err(), ctx.Err()); err != nil {
			return err
		}
	}
	for _, set := range t.w.after {
		if err := set.Each(t.Index, t.w.urlParts(), func(hash uint64) { sorter.Add(spill.Pair{Key: hash}) }); err != nil {
			return err
		}
	}
	err := urlset.WritePart(t.Stage(t.w.urlPartPath(t.Index)), func(yield func(uint64) bool) {
		sorter.Sorted(func(pair spill.Pair) bool { return yield(pair.Key) })
	})
	return errors.Join(err, sorter.Err())
}
