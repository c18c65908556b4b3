package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/cli"
)

// stream runs the job as one plain pipeline into out. With no folder to save
// them in, it logs bad records.
func (j *Job) stream(ctx context.Context, out io.Writer) (*Report, error) {
	w, err := j.open()
	if err != nil {
		return nil, err
	}
	defer w.close()
	if err := w.checkProtection(); err != nil {
		return nil, cli.Usage(err)
	}
	w.manifest, err = w.survey(ctx)
	if err != nil {
		return nil, err
	}
	if w.manifest.Indexes != nil {
		return nil, errors.New("a saved index needs an output folder, not -o -")
	}
	if err := w.checkProtectedText(ctx); err != nil {
		return nil, err
	}
	p := refinedweb.Pipeline{
		Workers:     w.Workers,
		Memory:      w.Memory,
		SkipDamaged: w.SkipDamaged,
		Mask:        w.About.Mask,
		CountTokens: w.About.CountTokens,
		Progress:    w.Progress,
		Bad: refinedweb.SinkFunc(func(doc refinedweb.Document) error {
			w.Log.Warn(fmt.Sprintf("bad record at %s: %s", doc.Origin, doc.Fields.Text(refinedweb.RejectedErrorField)))
			return nil
		}),
	}
	for _, s := range w.stages {
		p.Stages = append(p.Stages, s.Stage)
	}
	if w.manifest.Protected != nil {
		p.Protected = w.readConfig(protectPhase).Source(files(w.manifest.Protected)...)
	}
	report, err := p.Run(ctx, w.Read.Source(files(w.manifest.Inputs)...), corpus.NewWriter(out, cmp.Or(w.Format, corpus.JSONL)))
	return &Report{Report: *report, LeftOut: w.manifest.LeftOut, About: w.About}, err
}
