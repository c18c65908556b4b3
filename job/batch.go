package job

// Tasks are sized by bytes. Small inputs are gathered into batches, and a huge
// one is split into pieces. To a whole-corpus stage, each batch or piece is one
// shard, so its rounds open a file for each batch and not for each input.

import (
	"context"
	"slices"
	"time"

	"github.com/refinedweb-go/refinedweb/corpus/remote"
)

const (
	// usualBatches is how many a large job has. With the 256 partitions of a
	// round, it keeps a job well within a cluster's limits on tasks and opens.
	usualBatches = 500
	// A small job has fewBatches, or else batches of smallBatchBytes, below which
	// a task's own files and counts would show in the cost.
	fewBatches      = 8
	smallBatchBytes = 16 << 20
	// fileOverhead is what an input costs, in bytes, however small it is.
	fileOverhead = 4 << 10

	// Splitting and joining cost a pass each, so an input is split into at least
	// fewPieces, or not at all.
	fewPieces = 4
	// workersPerTask is about how many cores one task keeps busy.
	workersPerTask = 4

	// crawlFileSize is that of a Common Crawl file.
	crawlFileSize = 1 << 30
)

// pieceTextBytes is the least text in a piece.
var pieceTextBytes int64 = 64 << 20

// A batch is what one task of a pass takes: some consecutive inputs, or a piece of one.
type batch struct {
	First int `json:"first"`
	Count int `json:"count"`
	// Piece numbers it among the input's Pieces. Both are 0 for whole inputs.
	Piece  int `json:"piece,omitempty"`
	Pieces int `json:"pieces,omitempty"`
}

func (b batch) end() int                  { return b.First + b.Count }
func (b batch) of(inputs []input) []input { return inputs[b.First:b.end()] }
func (b batch) isPiece() bool             { return b.Pieces > 0 }

// size returns an input's bytes as stored, or a guess.
func (w *workspace) size(in input) int64 {
	if in.Size < 0 {
		return w.manifest.UsualSize
	}
	return in.Size
}

// textBytes guesses how much text some inputs hold.
func (w *workspace) textBytes(inputs ...input) (total int64) {
	for _, in := range inputs {
		file := in.file()
		file.Size = w.size(in)
		total += file.TextSize()
	}
	return total
}

// weight returns the cost of reading some inputs, in bytes.
func (w *workspace) weight(inputs ...input) (total int64) {
	for _, in := range inputs {
		total += fileOverhead
		if !in.Stream {
			total += w.size(in)
		}
	}
	return total
}

// cut fixes the sizes and the batches of a new job.
func (w *workspace) cut(ctx context.Context, forCluster bool) {
	m := w.manifest
	all := slices.Concat(m.Inputs, m.Protected)
	m.Rounds = map[string]string{}
	m.UsualSize = w.usualSize(ctx, all)
	m.TextBytes = w.textBytes(all...)
	for _, saved := range w.indexes {
		m.TextBytes += w.textBytes(saved.Inputs...)
	}
	tasksAtOnce := w.Workers / workersPerTask
	if forCluster {
		tasksAtOnce = usualBatches
	}
	if w.Slurm == nil {
		m.Cores = w.Workers
	}
	if slices.ContainsFunc(w.stages, (*stage).needsWholeInput) {
		tasksAtOnce = 0
	}
	m.Batches = w.batches(m.Inputs, tasksAtOnce)
	m.ProtectedBatches = w.batches(m.Protected, 0)
}

// batches cuts inputs into batches. It splits those that would otherwise keep
// fewer than so many tasks from running at once.
func (w *workspace) batches(inputs []input, tasksAtOnce int) []batch {
	total := w.weight(inputs...)
	target := max(total/usualBatches, min(total/fewBatches, smallBatchBytes))
	var (
		batches []batch
		room    int64               // in the last batch
		names   = map[string]bool{} // in the last batch, which tells its documents apart by them
	)
	for i, in := range inputs {
		weight := w.weight(in)
		pieces := int(min(w.textBytes(in)/pieceTextBytes, int64(float64(weight)/float64(total)*float64(tasksAtOnce))))
		if pieces >= fewPieces && in.Size > 0 {
			for piece := range pieces {
				batches = append(batches, batch{First: i, Count: 1, Piece: piece, Pieces: pieces})
			}
			room = 0
			continue
		}
		if room < weight/2 || names[in.Name] || in.Stream || inputs[i-1].Stream {
			batches = append(batches, batch{First: i})
			room = target
			clear(names)
		}
		batches[len(batches)-1].Count++
		names[in.Name] = true
		room -= weight
	}
	return batches
}

// usualSize guesses the size of the files for which a listing gives none. Where
// there are many, and not on Common Crawl's server, it asks for that of a few.
func (w *workspace) usualSize(ctx context.Context, inputs []input) int64 {
	const worthAsking, samples, patience = 64, 3, 5 * time.Second
	unsized := slices.DeleteFunc(slices.Clone(inputs), func(in input) bool { return in.Size >= 0 || in.Stream })
	if len(unsized) < worthAsking || slices.ContainsFunc(unsized, func(in input) bool { return remote.IsCommonCrawl(in.location()) }) {
		return crawlFileSize
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	once := w.Remote
	once.Retries = 0
	var total, found int64
	for i := range samples {
		file, err := once.Stat(ctx, unsized[(2*i+1)*len(unsized)/(2*samples)].location())
		if err != nil || file.Size < 0 {
			break // its task will say what is wrong
		}
		total += file.Size
		found++
	}
	if found == 0 {
		return crawlFileSize
	}
	return total / found
}
