package job

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	_ "github.com/refinedweb-go/refinedweb/corpus/parquet"
	"github.com/refinedweb-go/refinedweb/internal/urlset"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A shardSink writes a task's shard, and the hashes of its URLs.
type shardSink struct {
	refinedweb.Sink
	urls  *spill.Writer
	parts int
}

func (w *workspace) newShardSink(ctx context.Context, t *task, in input, path string) (refinedweb.Sink, error) {
	parts := w.urlParts()
	urls, err := spill.Create(w.scratchFile(urlsKind, t.index), parts, 1<<20)
	if err != nil {
		return nil, err
	}
	return &shardSink{corpus.CreateLike(ctx, path, in.file()), urls, parts}, nil
}

func (s *shardSink) Write(doc refinedweb.Document) error {
	if doc.URL != "" {
		hash := urlset.Hash(doc.URL)
		s.urls.AppendPair(urlset.PartOf(hash, s.parts), spill.Pair{Key: hash})
	}
	return s.Sink.Write(doc)
}

func (s *shardSink) Commit() error { return errors.Join(s.urls.Commit(), s.Sink.Commit()) }

func (s *shardSink) Abort() {
	s.urls.Abort()
	s.Sink.Abort()
}

// A sideSink files rejected documents or evidence under the stage that a field
// of theirs names. A stage with nothing to file gets no file.
type sideSink struct {
	task             *task
	dir, name, field string
	files            map[string]refinedweb.Sink
}

func newSideSink(t *task, dir, shard, field string) *sideSink {
	return &sideSink{t, dir, filepath.FromSlash(sideName(shard)), field, map[string]refinedweb.Sink{}}
}

func (s *sideSink) Write(doc refinedweb.Document) error {
	stage := doc.Fields.Text(s.field)
	if s.files[stage] == nil {
		s.files[stage] = corpus.Create(s.task.stage(filepath.Join(s.dir, slug(stage), s.name)))
	}
	return s.files[stage].Write(doc)
}

func (s *sideSink) Commit() (err error) {
	for _, file := range s.files {
		err = errors.Join(err, file.Commit())
	}
	return err
}

func (s *sideSink) Abort() {
	for _, file := range s.files {
		file.Abort()
	}
}

// A maskingSink rewrites the text of what passes through it.
type maskingSink struct {
	refinedweb.Sink
	mask func(string) string
}

func (s maskingSink) Write(doc refinedweb.Document) error {
	doc.Text = s.mask(doc.Text)
	return s.Sink.Write(doc)
}

// alignEmptyShards gives each empty Parquet shard the columns of the first that
// has rows, those that stages added too, so that readers can take all together.
func (w *workspace) alignEmptyShards(ctx context.Context, t *task, files []FileReport) error {
	isTyped := func(file FileReport) bool {
		format, _ := corpus.FormatOf(file.Shard)
		return format.Typed()
	}
	full := slices.IndexFunc(files, func(file FileReport) bool { return isTyped(file) && file.DocsOut > 0 })
	if full < 0 {
		return nil
	}
	model := input{Name: w.shardPath(full), Path: w.shardPath(full)}
	err := model.refresh()
	for i, file := range files {
		if err == nil && isTyped(file) && file.DocsOut == 0 {
			err = corpus.CreateLike(ctx, t.stage(w.shardPath(i)), model.file()).Commit()
		}
	}
	return err
}
