package job

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/internal/machine"
	"github.com/refinedweb-go/refinedweb/job/internal/schedule"
)

// estimateScratch returns the most bytes of scratch files at one time: those of
// the hungriest whole-corpus stage, and the documents that wait for it.
func (w *workspace) estimateScratch(ctx context.Context) (peak int64) {
	const spooledOverhead = 16 // bytes a document
	if !slices.ContainsFunc(w.stages, func(s *stage) bool { return s.algorithm != nil }) {
		return 0
	}
	textBytes, documents := w.estimateText(ctx)
	spooled := textBytes + spooledOverhead*documents
	if w.compressesSpools() {
		spooled = spooled * 2 / 3
	}
	for _, s := range w.stages {
		if s.algorithm == nil {
			continue
		}
		layout := w.layout(s)
		layout.Bytes = textBytes
		layout.Documents = documents
		plan := s.algorithm.Plan(layout)
		if !plan.Final {
			plan.Scratch += spooled
		}
		peak = max(peak, plan.Scratch)
	}
	return peak
}

// estimateText scales up a sample of the first local input. Where that is not
// text, it leaves the manifest's guess, and the documents unknown.
func (w *workspace) estimateText(ctx context.Context) (textBytes, documents int64) {
	const sampleBytes, sampleDocuments = 256 << 10, 2000
	all := slices.Concat(w.manifest.Inputs, w.manifest.Protected)
	at := slices.IndexFunc(all, func(in input) bool { return in.Path != "" && in.Size > 0 })
	if at < 0 {
		return w.manifest.TextBytes, 0
	}
	in, err := w.resolve(all[at])
	if err != nil {
		return w.manifest.TextBytes, 0
	}
	// A known number of stored bytes gives the text and the documents for each.
	start := in
	start.Size = min(in.Size, sampleBytes)
	start.open = func(ctx context.Context) (io.ReadCloser, error) {
		file, err := in.open(ctx)
		return struct {
			io.Reader
			io.Closer
		}{io.LimitReader(file, start.Size), file}, err
	}
	if text, count := w.sample(ctx, start, -1); count > 0 {
		var stored int64
		for _, in := range all {
			stored += w.size(in)
		}
		scale := float64(stored) / float64(start.Size)
		return int64(scale * float64(text)), int64(scale * float64(count))
	}
	// The start of some formats cannot be read alone, but a document's size can.
	if text, count := w.sample(ctx, in, sampleDocuments); text > 0 {
		return w.manifest.TextBytes, int64(float64(w.manifest.TextBytes) / float64(text) * float64(count))
	}
	return w.manifest.TextBytes, 0
}

// sample counts an input's text and documents, up to a limit if that is positive.
func (w *workspace) sample(ctx context.Context, in input, limit int64) (textBytes, documents int64) {
	const enough = 16 << 20
	p := refinedweb.Pipeline{SkipDamaged: true, Memory: w.Memory}
	for doc, err := range p.All(ctx, w.Read.Source(in.file())) {
		if err != nil || doc.Page != nil {
			break
		}
		textBytes += int64(len(doc.Text))
		documents++
		if documents == limit || limit > 0 && textBytes > enough {
			break
		}
	}
	return textBytes, documents
}

// A scratchWatch revises the estimate of scratch space as the first pass shows
// what the inputs really need, and warns when the disk cannot hold that.
type scratchWatch struct {
	w        *workspace
	estimate int64
	before   float64 // the share of the pass that was done at the start
	next     float64 // the share at which to measure again
	warned   bool
}

// watchScratch returns the job's Progress, with a watch on the scratch space.
func (w *workspace) watchScratch(plan *schedule.Plan, estimate int64) func(refinedweb.Progress) {
	at := slices.IndexFunc(w.tasks.Phases, func(p *schedule.Phase) bool { return p.Name == readPhase })
	if estimate == 0 || at < 0 || plan.Pending[at] == nil {
		return w.Progress
	}
	read := w.tasks.Phases[at]
	s := &scratchWatch{w: w, estimate: estimate, before: 1 - float64(len(plan.Pending[at]))/float64(read.Tasks), next: 1.0 / 32}
	s.checkSpace(scratchBytes(w.tasks.Scratch()))
	return func(p refinedweb.Progress) {
		if p.Phase == readPhase {
			s.revise(s.before + p.Fraction*(1-s.before))
		}
		if w.Progress != nil {
			w.Progress(p)
		}
	}
}

func (s *scratchWatch) revise(done float64) {
	const telling = 48 << 20 // less may be mostly in buffers
	if done < s.next {
		return
	}
	used := scratchBytes(s.w.tasks.Scratch())
	s.next = 2 * done
	if used < telling {
		return
	}
	// A later stage may need more than the first, so a fall must be steep to count.
	projected := int64(float64(used) / done)
	if 2*projected > 3*s.estimate || 3*projected < s.estimate {
		s.estimate = projected
		s.w.Log.Info("Scratch space will be about " + display.Bytes(projected))
	}
	s.checkSpace(used)
}

func (s *scratchWatch) checkSpace(used int64) {
	free, known := machine.FreeSpace(s.w.dir)
	if !known || s.warned || s.estimate-used <= free {
		return
	}
	s.warned = true
	s.w.Log.Warn(fmt.Sprintf("The scratch files may need %s more, and %s has %s free. If the disk fills, the job stops, and resumes when there is room.",
		display.Bytes(s.estimate-used), s.w.Output, display.Bytes(free)))
}

// scratchBytes sums the files under a folder, while they come and go.
func scratchBytes(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
