package refinedweb

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/refinedweb-go/refinedweb/internal/display"
)

// The fields that [Annotate] adds.
const (
	SignalsField = "signals"
	VerdictField = "verdict"
)

// Annotate returns the stages with each step changed to drop and edit nothing,
// and to write down its findings instead. Other stages are left as they are.
//
// The field signals is an object with each [Measure] under its rule's name. A
// rule of [Info.Rules] that was not measured is null, and one whose name an
// earlier stage has taken gets its stage's name and an underscore before it.
// The field verdict is the reason of the first step that would drop the
// document, or "" if none would.
//
// A step measures the text as the steps just before it would have left it.
// Fields that steps add are kept, pages are still extracted, and bad records
// are still rejected.
func Annotate(stages ...Stage) Stage {
	stages = flatten(stages)
	signals := Column{Name: SignalsField, Kind: KindObject}
	first := true
	for i, stage := range stages {
		inner, ok := stage.(*step)
		if !ok {
			continue
		}
		a := &annotator{inner: inner, first: first}
		first = false
		for _, rule := range inner.info.Rules {
			if slices.ContainsFunc(signals.Of, func(c Column) bool { return c.Name == rule }) {
				rule = inner.info.Name + "_" + rule
			}
			a.keys = append(a.keys, quote(rule))
			signals.Of = append(signals.Of, Column{Name: rule, Kind: KindFloat})
		}
		stages[i] = &step{a.describe(signals), a.call}
	}
	return chain(stages)
}

// An annotator runs one step for [Annotate].
type annotator struct {
	inner *step
	first bool     // of the steps, and so replaces what the input had in the two fields
	keys  []string // in signals, quoted, for each of the step's Rules
}

// describe takes the signals of this step and of those before it.
func (a *annotator) describe(signals Column) Info {
	info := a.inner.info
	if info.Fingerprint != "" {
		info.Fingerprint = "annotate " + info.Fingerprint
	}
	info.Columns = append(slices.Clip(info.Columns), Column{Name: VerdictField, Kind: KindString})
	if signals.Of != nil {
		signals.Of = slices.Clone(signals.Of)
		info.Columns = append(info.Columns, signals)
	}
	info.Advice = WithVerdicts(info.Advice)
	return info
}

func (a *annotator) call(ctx context.Context, doc *Document, notes *Notes) error {
	wasPage, text := doc.Page != nil, doc.Text
	if notes.draft.taken && !a.first {
		doc.Text = notes.draft.text
	}
	outcome, err := a.inner.try(ctx, doc, notes)
	if !wasPage {
		*notes.draft = draft{taken: true, text: doc.Text}
		doc.Text = text
	}
	if err != nil {
		return err
	}
	if outcome.Cause != nil {
		return Bad(outcome.Reason, outcome.Cause)
	}
	if a.inner.info.Extracts {
		doc.Page = nil // a page that gives no text goes on with none
	}

	if a.first {
		doc.Fields.SetText(VerdictField, "")
		doc.Fields.Delete(SignalsField)
	}
	if verdict := a.inner.info.Verdict; verdict != nil {
		outcome.Reason = verdict(*doc)
	}
	notes.Verdict(doc, outcome.Reason)
	a.addSignals(doc, outcome.Measures)
	return nil
}

// A draft is a document's text as the annotating steps so far would have left it.
type draft struct {
	taken bool
	text  string
}

const verdictCounter = "verdict:"

// Verdict is how a stage that annotates says that it would drop a document.
// Unless the reason is "" or the document has a verdict already, it gets this
// one, which is counted.
func (n *Notes) Verdict(doc *Document, reason string) {
	if reason == "" || doc.Fields.Text(VerdictField) != "" {
		return
	}
	doc.Fields.SetText(VerdictField, reason)
	n.Count(verdictCounter+reason, 1)
	n.Sample(verdictCounter+reason, Sample{Document: doc.Name(), URL: doc.URL, Text: doc.Text})
}

// WithVerdicts returns an [Info.Advice] that sums up what the stage gave to
// [Notes.Verdict], and goes on with advice, which may be nil.
func WithVerdicts(advice func(*StageReport) []string) func(*StageReport) []string {
	return func(report *StageReport) []string {
		lines := wouldDrop(report)
		if advice != nil {
			lines = append(lines, advice(report)...)
		}
		return lines
	}
}

// wouldDrop sums up the verdicts of a stage.
func wouldDrop(report *StageReport) []string {
	verdicts, total := report.Notes.CountsUnder(verdictCounter)
	if total == 0 {
		return nil
	}
	return []string{fmt.Sprintf("would drop %s:%s", display.Plural(total, "document"), mainReasons(verdicts))}
}

// addSignals adds the step's members to the object that earlier steps began.
func (a *annotator) addSignals(doc *Document, measures []Measure) {
	if len(a.keys) == 0 && len(measures) == 0 {
		return
	}
	earlier, _ := doc.Fields.Get(SignalsField)
	var room [2048]byte
	object := append(room[:0], '{')
	if len(earlier) > len("{}") && earlier[0] == '{' {
		object = append(append(object, earlier[1:len(earlier)-1]...), ',')
	}
	rules := a.inner.info.Rules
	for i, rule := range rules {
		value := math.NaN()
		if len(measures) > 0 && measures[0].Rule == rule { // the usual order
			value = measures[0].Value
			measures = measures[1:]
		} else if at := slices.IndexFunc(measures, func(m Measure) bool { return m.Rule == rule }); at >= 0 {
			value = measures[at].Value
		}
		object = appendSignal(object, a.keys[i], value)
	}
	for _, m := range measures {
		if !slices.Contains(rules, m.Rule) {
			object = appendSignal(object, quote(m.Rule), m.Value)
		}
	}
	object[len(object)-1] = '}'
	doc.Fields.SetJSON(SignalsField, string(object))
}

// appendSignal appends a member and a comma. A fraction gets about seven
// digits, as more would only fill the disk.
func appendSignal(dst []byte, key string, value float64) []byte {
	dst = append(append(dst, key...), ':')
	switch {
	case math.IsNaN(value) || math.Abs(value) > math.MaxFloat32:
		dst = append(dst, "null"...)
	case value == float64(int32(value)):
		dst = append(strconv.AppendInt(dst, int64(value), 10), ".0"...)
	default:
		dst = strconv.AppendFloat(dst, value, 'g', -1, 32)
	}
	return append(dst, ',')
}
