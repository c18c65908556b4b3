package job

import (
	"errors"
	"path/filepath"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/store/spool"
	"github.com/refinedweb-go/refinedweb/job/internal/filename"
)

// A locator tells from which of a batch's inputs each document of a stream came.
// The inputs come in order, so a document that a stage made up, with an origin
// of its own, counts with the one before it.
type locator struct {
	byName  map[string]int
	current int
	name    string // of the last origin
}

func newLocator(inputs []input) *locator {
	l := &locator{byName: make(map[string]int, len(inputs))}
	for i, in := range inputs {
		l.byName[in.Name] = i
	}
	return l
}

func (l *locator) locate(doc refinedweb.Document) int {
	if doc.Origin.File != l.name {
		l.name = doc.Origin.File
		l.current = max(l.current, l.byName[l.name])
	}
	return l.current
}

// A teeSink shows each document to a function too.
type teeSink struct {
	refinedweb.Sink
	see func(refinedweb.Document) error
}

func (s teeSink) Write(doc refinedweb.Document) error {
	if err := s.see(doc); err != nil {
		return err
	}
	return s.Sink.Write(doc)
}

// A countingSink counts what passes, by input.
type countingSink struct {
	refinedweb.Sink
	files  *locator
	counts []inputMark
}

func (s *countingSink) Write(doc refinedweb.Document) error {
	count := &s.counts[s.files.locate(doc)]
	count.Passed++
	count.PassedBytes += int64(doc.Size())
	return s.Sink.Write(doc)
}

// A spoolSink makes a spool, which it starts when it is first needed.
type spoolSink struct {
	path   string
	plain  bool
	writer *spool.Writer
}

// compressesSpools reports whether the job is so large that the disk counts for
// more than the tenth of deduplication's CPU time that compressing costs.
func (w *workspace) compressesSpools() bool { return w.manifest.TextBytes > 32<<30 }

func (w *workspace) newSpoolSink(path string) *spoolSink {
	return &spoolSink{path: path, plain: !w.compressesSpools()}
}

func (s *spoolSink) start() error {
	if s.writer != nil {
		return nil
	}
	writer, err := spool.Create(s.path)
	if err != nil {
		return err
	}
	writer.Plain = s.plain
	s.writer = writer
	return nil
}

func (s *spoolSink) Write(doc refinedweb.Document) error {
	if err := s.start(); err != nil {
		return err
	}
	return s.writer.Write(doc)
}

func (s *spoolSink) Commit() error {
	if err := s.start(); err != nil {
		return err
	}
	return s.writer.Commit()
}

func (s *spoolSink) Abort() {
	if s.writer != nil {
		s.writer.Abort()
	}
}

// fileSides gives a pipeline the sinks for the rejected documents and the
// evidence of some inputs.
func (t *task) fileSides(p *refinedweb.Pipeline, inputs []input) {
	t.w.setSides(p, t.rejectedSink(t.w.path(rejectedDir), inputs), t.evidenceSink(inputs))
}

func (w *workspace) setSides(p *refinedweb.Pipeline, rejected, evidence refinedweb.Sink) {
	p.Evidence = evidence
	if w.Rejected {
		p.Rejected = rejected
	} else {
		p.Bad = rejected
	}
}

func (t *task) rejectedSink(dir string, inputs []input) refinedweb.Sink {
	return &sideSink{t: t, dir: dir, field: refinedweb.RejectedStageField, inputs: inputs}
}

func (t *task) evidenceSink(inputs []input) refinedweb.Sink {
	return &sideSink{t: t, dir: t.w.path(evidenceDir), field: refinedweb.EvidenceStageField, inputs: inputs}
}

// A sideSink files documents by input, under the stage that a field of theirs
// names. Where there is nothing to file, there is no file.
type sideSink struct {
	t          *task
	dir, field string
	inputs     []input
	stages     map[string]*sideFile
}

// A sideFile is the one that is open for a stage.
type sideFile struct {
	refinedweb.Sink
	files *locator
	input int
}

func (s *sideSink) Write(doc refinedweb.Document) error {
	stage := doc.Fields.Text(s.field)
	if s.stages == nil {
		s.stages = map[string]*sideFile{}
	}
	file := s.stages[stage]
	if file == nil {
		file = &sideFile{files: newLocator(s.inputs)}
		s.stages[stage] = file
	}
	if input := file.files.locate(doc); file.Sink == nil || input != file.input {
		if file.Sink != nil {
			if err := file.Commit(); err != nil {
				return err
			}
		}
		name := filepath.FromSlash(filename.Side(s.inputs[input].Shard))
		file.Sink = corpus.Create(s.t.Stage(filepath.Join(s.dir, filename.Slug(stage), name)))
		file.input = input
	}
	return file.Write(doc)
}

func (s *sideSink) Commit() (err error) {
	for _, file := range s.stages {
		err = errors.Join(err, file.Commit())
	}
	return err
}

func (s *sideSink) Abort() {
	for _, file := range s.stages {
		file.Abort()
	}
}
