package phase

import (
	"github.com/refinedweb-go/refinedweb"
)

// Annotate fits a whole-corpus stage that drops nothing behind the steps of
// [refinedweb.Annotate]. It then compares only documents with the same verdict,
// so that none counts as the copy of one that would have been dropped, and it
// adds its own [refinedweb.Info.Verdict] to theirs. Wrappers around it stay.
func Annotate(s refinedweb.Stage) refinedweb.Stage {
	algorithm, ok := Of(s)
	if !ok {
		return s
	}
	info := refinedweb.Describe(s)
	if info.Fingerprint != "" {
		info.Fingerprint = "annotate " + info.Fingerprint
	}
	info.Advice = refinedweb.WithVerdicts(info.Advice)
	return recored{s, New(info, annotating{algorithm, info.Verdict})}
}

// A recored runs a stage's wrappers around another core.
type recored struct {
	refinedweb.Stage
	core refinedweb.Stage
}

func (r recored) Describe() refinedweb.Info { return refinedweb.Describe(r.core) }

func (r recored) Process(run *refinedweb.Run, in documents) documents {
	toCore := func(_ refinedweb.Stage, in documents) documents { return r.core.Process(run, in) }
	return r.Stage.Process(run.WithRunner(toCore), in)
}

type annotating struct {
	Algorithm
	verdict func(refinedweb.Document) string
}

func byVerdict(t *Task) *Task {
	view := *t
	view.Subgroup = func(doc refinedweb.Document) string { return doc.Fields.Text(refinedweb.VerdictField) }
	return &view
}

func (a annotating) Scan(t *Task, in documents) error { return a.Algorithm.Scan(byVerdict(t), in) }

func (a annotating) Apply(t *Task, in documents) documents {
	return func(yield func(refinedweb.Document) bool) {
		for doc := range a.Algorithm.Apply(byVerdict(t), in) {
			if a.verdict != nil {
				t.Notes().Verdict(&doc, a.verdict(doc))
			}
			if !yield(doc) {
				return
			}
		}
	}
}
