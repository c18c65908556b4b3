package mdr

import (
	"context"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/langid"
	"github.com/refinedweb-go/refinedweb/linefix"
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

// Explain takes a document through the per-document stages. Even a document
// that one stage drops is shown to the later ones; the first finding with a
// Reason is the one that counts. Deduplication needs the whole corpus, and is
// left out.
func (r *Recipe) Explain(ctx context.Context, doc refinedweb.Document) ([]Finding, error) {
	var findings []Finding
	for _, l := range r.loaded {
		info := refinedweb.Describe(l.stage)
		if info.Scope != refinedweb.PerDocument {
			continue
		}
		before := doc
		outcome, err := refinedweb.Try(ctx, l.stage, &doc)
		if err != nil {
			return nil, err
		}
		f := Finding{Stage: l.stage.Name(), Reason: outcome.Reason, Measures: outcome.Measures}
		if outcome.Cause != nil {
			f.Detail = outcome.Cause.Error()
		}
		if doc.Text != before.Text {
			f.Text = doc.Text
		}
		if l.explain != nil {
			l.explain(before, &f)
		}
		findings = append(findings, f)
		if info.Extracts && f.Reason != "" {
			break // there is no text to judge
		}
	}
	return findings, nil
}
