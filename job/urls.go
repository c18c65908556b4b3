package job

import (
	"context"
	"errors"

	"github.com/refinedweb-go/refinedweb/internal/urlset"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// urlParts returns how many parts the job's set of kept URLs has.
func (w *workspace) urlParts() int {
	const textPerURL, urlsPerPart = 2000, 16 << 20
	urls := w.manifest.TextBytes / textPerURL
	for _, set := range w.after {
		urls += int64(set.Count)
	}
	parts := 1
	for parts < 256 && urls/int64(parts) > urlsPerPart {
		parts *= 2
	}
	return parts
}

const urlsKind = "kept-urls"

// urlsStep merges the URLs of all shards with those of the jobs before.
func (w *workspace) urlsStep() *step {
	parts := w.urlParts()
	path := func(part int) string { return w.path(urlset.Folder, urlset.PartName(part, parts)) }
	run := func(ctx context.Context, t *task) error {
		sorter := spill.NewSorter(t.dir, t.memory/2)
		defer sorter.Close()
		for shard := range w.manifest.Inputs {
			file, err := spill.Open(w.scratchFile(urlsKind, shard))
			if err != nil {
				return err
			}
			urls := file.Section(t.index)
			for pair := range urls.Pairs {
				sorter.Add(pair)
			}
			file.Close()
			if err := errors.Join(urls.Err(), ctx.Err()); err != nil {
				return err
			}
		}
		for _, set := range w.after {
			if err := set.Each(t.index, parts, func(hash uint64) { sorter.Add(spill.Pair{Key: hash}) }); err != nil {
				return err
			}
		}
		err := urlset.WritePart(t.stage(path(t.index)), func(yield func(uint64) bool) {
			sorter.Sorted(func(pair spill.Pair) bool { return yield(pair.Key) })
		})
		return errors.Join(err, sorter.Err())
	}
	return &step{
		name: urlsPhase, tasks: parts, run: run, reads: []string{urlsKind},
		results: func(part int) []string { return []string{path(part)} },
	}
}
