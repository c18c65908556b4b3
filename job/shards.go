package job

import (
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
)

// A shardSink writes the shard of each of some inputs, one after another.
type shardSink struct {
	ctx     context.Context
	t       *task
	inputs  []input
	files   *locator
	written *[]Shard

	begun int             // how many of the inputs have had a sink
	sink  refinedweb.Sink // of the last of those
}

// newShardSink returns a sink for the documents of some inputs, which appends
// each file that it has staged to written.
func (t *task) newShardSink(ctx context.Context, inputs []input, written *[]Shard) refinedweb.Sink {
	return &shardSink{ctx: ctx, t: t, inputs: inputs, files: newLocator(inputs), written: written}
}

func (s *shardSink) Write(doc refinedweb.Document) error {
	if err := s.advanceTo(s.files.locate(doc)); err != nil {
		return err
	}
	return s.sink.Write(doc)
}

// advanceTo finishes the shards of all inputs before the given one, and starts its own.
func (s *shardSink) advanceTo(input int) error {
	for ; s.begun <= input; s.begun++ {
		if s.sink != nil {
			if err := s.sink.Commit(); err != nil {
				return err
			}
		}
		in := s.inputs[s.begun]
		if s.t.w.SplitBy != "" {
			s.sink = s.t.newGroupSink(s.ctx, in, s.written)
		} else {
			s.sink = s.t.newShardFile(s.ctx, in.Shard, in, s.written)
		}
	}
	return nil
}

func (s *shardSink) Commit() error {
	defer s.Abort()
	if err := s.advanceTo(len(s.inputs) - 1); err != nil {
		return err
	}
	return s.sink.Commit()
}

func (s *shardSink) Abort() {
	if s.sink != nil {
		s.sink.Abort()
	}
}

// A shardFile writes one shard, with the companion files that its format has.
type shardFile struct {
	refinedweb.Sink
	names, staged []string
	empty         bool
	written       *[]Shard
}

// newShardFile stages the named shard. If that stays empty, it has the columns of like.
func (t *task) newShardFile(ctx context.Context, name string, like input, written *[]Shard) refinedweb.Sink {
	format, _ := corpus.FormatOf(name)
	f := &shardFile{names: format.Files(name), empty: true, written: written}
	f.staged = format.Files(t.Stage(t.w.shardPath(name)))
	for i := 1; i < len(f.names); i++ {
		t.StageAs(f.staged[i], t.w.shardPath(f.names[i]))
	}
	file := like.file()
	file.Open = func(ctx context.Context) (io.ReadCloser, error) {
		located, err := t.w.resolve(like)
		if err != nil {
			return nil, err
		}
		return located.open(ctx)
	}
	f.Sink = corpus.CreateLike(ctx, f.staged[0], file)
	if sink, ok := f.Sink.(refinedweb.Beginner); ok {
		_ = sink.Begin(refinedweb.NewRun(ctx), t.w.all.Columns) // the sink fails again on its first use
	}
	return f
}

func (f *shardFile) Write(doc refinedweb.Document) error {
	f.empty = false
	return f.Sink.Write(doc)
}

func (f *shardFile) Commit() error {
	if err := f.Sink.Commit(); err != nil {
		return err
	}
	for i, name := range f.names {
		shard := Shard{Name: name, Empty: f.empty}
		if !f.empty { // an empty one may yet be aligned
			info, err := os.Stat(f.staged[i])
			if err != nil {
				return err
			}
			shard.Bytes = info.Size()
		}
		*f.written = append(*f.written, shard)
	}
	return nil
}

func compareShards(a, b Shard) int { return strings.Compare(a.Name, b.Name) }

// alignEmptyShards gives each empty shard of a typed format the columns of the
// first that has documents, so that readers can take all together.
func (t *task) alignEmptyShards(ctx context.Context, shards []Shard) error {
	models := map[corpus.Format]input{}
	for _, shard := range slices.Backward(shards) {
		format, _ := corpus.FormatOf(shard.Name)
		if !format.Typed() || shard.Empty {
			continue
		}
		// A shard that has been moved away is no model.
		if model, err := t.w.resolve(input{Name: path.Base(shard.Name), Path: t.w.shardPath(shard.Name)}); err == nil {
			models[format] = model
		}
	}
	for _, shard := range shards {
		format, _ := corpus.FormatOf(shard.Name)
		if model, ok := models[format]; ok && shard.Empty {
			if err := t.newShardFile(ctx, shard.Name, model, new([]Shard)).Commit(); err != nil {
				return err
			}
		}
	}
	return nil
}
