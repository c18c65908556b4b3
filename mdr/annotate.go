package mdr

import (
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
		stage := stages[i]
		switch {
		case refinedweb.Describe(stage).Scope == refinedweb.PerDocument:
			places = append(places, i)
			steps = append(steps, stage)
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
