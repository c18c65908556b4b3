package compare

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/machine"
	"github.com/refinedweb-go/refinedweb/internal/store/outdir"
)

// A visitor is called by many goroutines at once, in any order.
type visitor func(refinedweb.Document)

func (c Config) readKept(ctx context.Context, run Run, visit visitor) error {
	if run.Report.Shards != nil && run.Report.SplitBy == "" {
		return incomparable(run.Output + " is an export")
	}
	if _, err := os.Stat(filepath.Join(run.Output, outdir.Index)); err == nil {
		return incomparable(run.Output + " is an index")
	}
	return c.read(ctx, run, outdir.Data, visit)
}

// read visits the documents in a folder of a run, if it has that folder.
func (c Config) read(ctx context.Context, run Run, folder string, visit visitor) error {
	folder = filepath.Join(run.Output, folder)
	if entries, err := os.ReadDir(folder); len(entries) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return nil
	}
	shards, err := corpus.Expand(folder)
	if err != nil {
		return err
	}
	reader := corpus.Default()
	if field := run.settings["read.text_field"]; field != nil {
		reader.TextField = field[0]
	}
	done := c.meter("reading "+folder, len(shards))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(max(c.Workers, 0), machine.Workers()))
	for _, shard := range shards {
		group.Go(func() error {
			defer done()
			pipeline := refinedweb.Pipeline{Workers: 1, TempDir: c.TempDir}
			for doc, err := range pipeline.All(ctx, reader.Source(shard)) {
				if err != nil {
					return err
				}
				visit(doc)
			}
			return nil
		})
	}
	return group.Wait()
}

// meter returns a function that reports one more of some shards as read.
func (c Config) meter(phase string, shards int) func() {
	var mu sync.Mutex
	start, done := time.Now(), 0
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		if c.Progress != nil {
			c.Progress(refinedweb.Progress{Phase: phase, Fraction: float64(done) / float64(shards), Elapsed: time.Since(start)})
		}
	}
}
