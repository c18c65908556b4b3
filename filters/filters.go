// Package filters keeps or drops whole documents by simple statistics of their
// text: the Gopher rules that RefinedWeb adopts ([Repetition] and [Quality]),
// and the rules of [C4] and [FineWeb].
//
// Each filter is a plain config with the same methods. Check gives the verdict
// on a string, Measure gives every rule's reading, and Stage runs the filter
// in a pipeline. A value at a limit passes. A text gets the same verdict with
// LF, with CRLF and double-spaced.
//
// By default Repetition and Quality measure a text's prose, and pass over its
// fenced code and TeX.
//
// Rules that depend on the language have settings for each. The methods on
// strings take the config's Language; a stage prefers the document's language
// field. A language without settings gets only the rules that hold for any,
// and the stage counts such documents in its notes.
package filters

import (
	"fmt"
	"math"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/text/verbatim"
)

// maxMeasures is room for any filter's measures.
const maxMeasures = 13

func atMost(rule string, value, limit float64) refinedweb.Measure {
	return refinedweb.Measure{Rule: rule, Value: value, Limit: limit}
}

func atLeast(rule string, value, limit float64) refinedweb.Measure {
	return refinedweb.Measure{Rule: rule, Value: value, Limit: limit, Min: true}
}

// ratio is zero when there is nothing to divide by.
func ratio(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// reason returns the first rule that fails, or "".
func reason(measures []refinedweb.Measure) string {
	for _, m := range measures {
		if !m.Passes() {
			return m.Rule
		}
	}
	return ""
}

// measureProse appends the measures of a document's prose. If that passes but
// is suspect, and the suspect text fails, they are the measures of that text.
func measureProse(dst []refinedweb.Measure, p verbatim.Prose, measure func([]refinedweb.Measure, string) []refinedweb.Measure) []refinedweb.Measure {
	measures := measure(dst, p.Text)
	if p.Suspect == "" || reason(measures) != "" {
		return measures
	}
	if suspect := measure(nil, p.Suspect); reason(suspect) != "" {
		return suspect
	}
	return measures
}

// judge reports a document's measures and returns its verdict.
func judge(measures []refinedweb.Measure, notes *refinedweb.Notes) error {
	notes.Measure(measures...)
	if why := reason(measures); why != "" {
		return refinedweb.Drop(why)
	}
	return nil
}

// declare gives a step the rules of some measures as its [refinedweb.Info.Rules].
// Callers measure in English, which has every rule.
func declare(step refinedweb.Stage, measures []refinedweb.Measure) refinedweb.Stage {
	return refinedweb.With(step, func(info *refinedweb.Info) {
		for _, m := range measures {
			info.Rules = append(info.Rules, m.Rule)
		}
	})
}

func checkShare(key string, value float64) error {
	if value >= 0 && value <= 1 {
		return nil
	}
	return fmt.Errorf("%s is %v: want a share from 0 to 1", key, value)
}

func checkAtLeast[T int | float64](key string, value, least T) error {
	if value >= least && !math.IsInf(float64(value), 0) {
		return nil
	}
	return fmt.Errorf("%s is %v: want a number of %v or more", key, value, least)
}
