package job

import (
	"context"
	"io"
	"iter"
	"os"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job/internal/card"
)

// card returns the dataset card of a job whose shards are written.
func (w *workspace) card(ctx context.Context, r *Report) []byte {
	c := card.Card{
		Release:   r.Release,
		Inputs:    len(r.Files),
		Report:    &r.Report,
		SplitBy:   w.SplitBy,
		HasConfig: r.Config != "",
		Columns:   w.all.Columns,
		Read:      func(name string) iter.Seq[refinedweb.Document] { return w.readShard(ctx, name) },
	}
	if final := w.final(); final != nil {
		c.Splits = true
		if contents := final.info.Contents; contents != nil {
			c.Contents = contents(r.Stages[len(r.Stages)-1])
		}
	}
	for _, shard := range r.Shards {
		c.Files = append(c.Files, card.File{Name: shard.Name, Empty: shard.Empty, Moved: isMissing(w.shardPath(shard.Name))})
	}
	return c.Markdown()
}

// readShard yields a shard's records, with the text among the fields.
func (w *workspace) readShard(ctx context.Context, name string) iter.Seq[refinedweb.Document] {
	shard := corpus.Input{
		Name: w.shardPath(name),
		Size: -1,
		Open: func(context.Context) (io.ReadCloser, error) { return os.Open(w.shardPath(name)) },
	}
	config := corpus.Default()
	config.NoText = true
	return config.Source(shard)(refinedweb.NewRun(ctx))
}
