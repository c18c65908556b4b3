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
	"github.com/refinedweb-go/refinedweb/internal/display"
)

// stream runs the job as one plain pipeline into out. With no folder to save
// them in, it names bad records on log.
func (j *Job) stream(ctx context.Context, out, log io.Writer) (*Report, error) {
	w, err := j.open()
	if err != nil {
		return nil, err
	}
	defer w.close()
	if err := w.checkProtection(); err != nil {
		return nil, cli.Usage(err)
	}
	m, err := w.survey(ctx)
	if err != nil {
		return nil, err
	}
	if m.Indexes != nil {
		return nil, errors.New("a saved index needs an output folder, not -o -")
	}
	source := func(reader string, inputs []input) refinedweb.Source {
		var files []corpus.Input
		for _, in := range inputs {
			files = append(files, in.file())
		}
		return w.reading(reader).Source(files...)
	}
	p := refinedweb.Pipeline{
		Stages: w.stages, Workers: w.workers, Memory: w.memory, SkipDamaged: w.SkipDamaged, Progress: w.Progress,
		Bad: refinedweb.SinkFunc(func(doc refinedweb.Document) error {
			_, err := fmt.Fprintln(log, display.Safe(fmt.Sprintf("bad record at %s: %s", doc.Origin, doc.Fields.Text("rejected_error"))))
			return err
		}),
	}
	if m.Protected != nil {
		p.Protected = source(protectPhase, m.Protected)
	}
	report, err := p.Run(ctx, source(readPhase, m.Inputs), corpus.NewWriter(out, cmp.Or(w.Format, corpus.JSONL)))
	return &Report{Report: *report, About: w.About}, hint(err)
}
