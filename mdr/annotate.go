package mdr

import (
	"context"
	"errors"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
)

// annotate changes the stages, one for each part, to drop and edit nothing.
// Where all of them can mark documents themselves, their marks are all it takes.
func annotate(stages []refinedweb.Stage, parts []part) {
	if !slices.ContainsFunc(parts, func(p part) bool { return p.annotate == nil && !p.unannotated }) {
		return
	}
	var places []int
	var steps []refinedweb.Stage
	for i, p := range parts {
		if p.unannotated {
			continue
		}
		stage := refinedweb.With(stages[i], func(info *refinedweb.Info) { info.Verdict = p.verdict })
		switch {
		case refinedweb.Describe(stage).Scope == refinedweb.PerDocument:
			places = append(places, i)
			steps = append(steps, withRules(stage))
		case p.annotate != nil:
			stages[i] = phase.Annotate(stage)
		default:
			stages[i] = refinedweb.Invalid(p.name, errors.New("it cannot annotate: leave it out with --stages"))
		}
	}
	for i, step := range refinedweb.New(refinedweb.Annotate(steps...)).Stages {
		stages[places[i]] = step
	}
}

// withRules finds a step's rules by trying it on English, which has them all.
func withRules(step refinedweb.Stage) refinedweb.Stage {
	doc := refinedweb.Document{Text: "The river runs through the old town, and under a bridge of stone."}
	doc.Fields.SetText("language", "en")
	outcome, _ := refinedweb.Try(context.Background(), step, &doc) // an error comes again in the run
	return refinedweb.With(step, func(info *refinedweb.Info) {
		for _, m := range outcome.Measures {
			if !slices.Contains(info.Rules, m.Rule) {
				info.Rules = append(slices.Clip(info.Rules), m.Rule)
			}
		}
	})
}

// markedBy returns a verdict that gives reason to documents whose field has a value.
func markedBy(field, value, reason string) func(refinedweb.Document) string {
	return func(doc refinedweb.Document) string {
		if got, _ := doc.Fields.Get(field); got == value {
			return reason
		}
		return ""
	}
}
