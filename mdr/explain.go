package mdr

import (
	"context"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/text/langtag"
	"github.com/refinedweb-go/refinedweb/langid"
	"github.com/refinedweb-go/refinedweb/linefix"
	"github.com/refinedweb-go/refinedweb/urlfilter"
)

// A Finding is what one stage makes of a document.
type Finding struct {
	Stage string `json:"stage"`
	// Reason is why the stage drops the document, or empty if it does not.
	Reason string `json:"reason,omitempty"`
	// Detail is the list entry that a URL matched, or what is wrong with a page.
	Detail    string               `json:"detail,omitempty"`
	Measures  []refinedweb.Measure `json:"measures,omitempty"`
	Languages []langid.Prediction  `json:"languages,omitempty"` // the likeliest few
	Lines     []linefix.Line       `json:"lines,omitempty"`
	// Text is the text that the stage leaves, if it changes it.
	Text string `json:"text,omitempty"`
}

// Explain takes a document through the per-document stages. It goes on after
// one has dropped it, so that all verdicts show; the first with a Reason is the
// one that counts. Deduplication needs the whole corpus, and is left out.
func (r *Recipe) Explain(ctx context.Context, doc refinedweb.Document) ([]Finding, error) {
	var findings []Finding
	for i, stage := range r.Stages {
		if refinedweb.Describe(stage).Scope == refinedweb.WholeCorpus {
			continue
		}
		f, before := r.inspect(r.parts[i], doc), doc.Text
		p := refinedweb.Pipeline{Stages: []refinedweb.Stage{stage}, Workers: 1}
		keep := refinedweb.SinkFunc(func(out refinedweb.Document) error {
			doc = out
			return nil
		})
		p.Rejected = refinedweb.SinkFunc(func(out refinedweb.Document) error {
			f.Reason = out.Fields.Text("rejected_reason")
			f.Detail += out.Fields.Text("rejected_error")
			doc.Fields = slices.DeleteFunc(out.Fields, func(f refinedweb.Field) bool { return strings.HasPrefix(f.Name, "rejected_") })
			return nil
		})
		if _, err := p.Run(ctx, refinedweb.FromSeq(slices.Values([]refinedweb.Document{doc})), keep); err != nil {
			return nil, err
		}
		if doc.Text != before {
			f.Text = doc.Text
		}
		if findings = append(findings, f); f.Stage == "extract" && f.Reason != "" {
			break // there is no text to judge
		}
	}
	return findings, nil
}

// inspect takes a stage's readings of a document, in the document's language.
func (r *Recipe) inspect(p part, doc refinedweb.Document) Finding {
	f := Finding{Stage: p.name}
	switch s := p.settings.(type) {
	case urlfilter.Config:
		verdict := r.urls.Check(doc.URL)
		f.Detail = strings.TrimSpace(verdict.Match + " " + verdict.Category)
	case langid.Config:
		if f.Languages = r.language.Model().Predict(doc.Text, 5); len(f.Languages) > 0 {
			f.Measures = []refinedweb.Measure{{Rule: "language_score", Value: f.Languages[0].Score, Limit: s.Threshold, Min: true}}
		}
	case filters.Repetition:
		f.Measures = s.Measure(doc.Text)
	case filters.Quality:
		s.Language = language(doc, s.Language)
		f.Measures = s.Measure(doc.Text)
	case filters.C4:
		s.Language = language(doc, s.Language)
		f.Measures = s.Measure(doc.Text)
	case filters.FineWeb:
		s.Language = language(doc, s.Language)
		f.Measures = s.Measure(doc.Text)
	case linefix.Config:
		s.Language = language(doc, s.Language)
		f.Measures, f.Lines = s.Measure(doc.Text), s.Explain(doc.Text)
	}
	return f
}

// language picks a document's rules as the stages do.
func language(doc refinedweb.Document, fallback string) string {
	if label := doc.Fields.Text("language"); langtag.Canonical(label) != "" {
		return label
	}
	return fallback
}
