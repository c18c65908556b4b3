package suffixarray

import (
	"slices"
	"strconv"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/spanfield"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// A decider carries out the strategy on marked documents, and tells the report.
type decider struct {
	Config
	tokeniser tokeniser
	notes     *refinedweb.Notes
}

// decided is a document with its fate.
type decided struct {
	doc    refinedweb.Document
	reason string               // for dropping it
	record *refinedweb.Document // the evidence, if it has spans
}

func (d decider) decide(m marked) decided {
	text := m.doc.Text
	result := d.examine(m)
	out := decided{doc: m.doc}
	if len(result.Spans) > 0 {
		out.record = d.evidence(m, result)
	}
	if d.Annotate || d.Strategy == Mask {
		setSpans(&out.doc.Fields, result.Spans)
	}
	switch {
	case d.Annotate:
		out.doc.Fields.SetText(verdictField, d.action(text, result))
	case result.Reason != "":
		out.reason = result.Reason
	case len(result.Text) < len(text):
		d.notes.Edit(m.doc, text, result.Text)
		out.doc.Edit(result.Text)
	}
	return out
}

// examine finds a document's spans and its fate. It turns m's runs into bytes.
func (d decider) examine(m marked) Result {
	text := m.doc.Text
	passageRun := slices.Index(m.runs, m.passage.Span)
	d.tokeniser.locate(text, m.counts, m.runs)
	d.tokeniser.locate(text, m.counts, m.protected)
	if m.passage.copies > 0 {
		d.samplePassage(m, passageRun)
	}
	result, measure := d.resolve(text, m.runs, m.protected)
	if len(result.Spans) == 0 {
		return result
	}
	bytes := 0
	for _, span := range result.Spans {
		bytes += span.End - span.Start
	}
	d.notes.Measure(measure)
	d.notes.Count("documents_with_spans", 1)
	d.notes.Count("spans", int64(len(result.Spans)))
	d.notes.Count("span_bytes", int64(bytes))
	if len(m.protected) > 0 {
		d.notes.Count("documents_with_protected_spans", 1)
	}
	return result
}

// samplePassage offers the report m's passage, which is m.runs[run] unless run is -1.
func (d decider) samplePassage(m marked, run int) {
	located := []tokens.Span{m.passage.Span}
	if run >= 0 {
		located[0] = m.runs[run]
	} else {
		d.tokeniser.locate(m.doc.Text, m.counts, located)
	}
	if start, end := located[0].Start, located[0].End; prose.Chars(m.doc.Text[start:end]) >= d.MinSpanChars {
		text := d.notes.Passage(m.doc.Text, start, end)
		d.notes.Sample("passage", refinedweb.Sample{Document: m.doc.Name(), URL: m.doc.URL, Text: text, Weight: m.passage.copies})
	}
}

// action names what the strategy does to a text.
func (d decider) action(text string, result Result) string {
	switch {
	case result.Reason != "":
		return "drop"
	case len(result.Text) < len(text), len(result.Spans) > 0 && d.Strategy == Mask:
		return string(d.Strategy)
	}
	return "keep"
}

const excerptBytes = 200

// evidence returns the record of a document's spans. Its text is the start of
// the first protected run or, if there is none, of the longest span.
func (d decider) evidence(m marked, result Result) *refinedweb.Document {
	longest := slices.MaxFunc(result.Spans, func(a, b Span) int { return (a.End - a.Start) - (b.End - b.Start) })
	quoted := tokens.Span{Start: longest.Start, End: longest.End}
	if len(m.protected) > 0 {
		quoted = m.protected[0]
	}
	passage := d.notes.Passage(m.doc.Text, quoted.Start, quoted.End)
	record := &refinedweb.Document{Text: d.notes.Excerpt(passage, excerptBytes), Origin: m.doc.Origin}
	record.Fields.SetText("document", m.doc.Name())
	record.Fields.SetText("verdict", d.action(m.doc.Text, result))
	setSpans(&record.Fields, result.Spans)
	if len(m.protected) > 0 {
		record.Fields.SetText("reason", reasonProtected)
		record.Fields.SetText("protected_document", m.source)
	}
	return record
}

// setSpans lists spans as JSON arrays of [start, end].
func setSpans(fields *refinedweb.Fields, spans []Span) {
	fields.SetJSON(spanfield.Characters, spansJSON(spans, func(s Span) (int, int) { return s.CharStart, s.CharEnd }))
	fields.SetJSON(spanfield.Bytes, spansJSON(spans, func(s Span) (int, int) { return s.Start, s.End }))
}

func spansJSON(spans []Span, bounds func(Span) (start, end int)) string {
	list := append(make([]byte, 0, 128), '[')
	for i, span := range spans {
		if i > 0 {
			list = append(list, ',')
		}
		start, end := bounds(span)
		list = append(list, '[')
		list = strconv.AppendInt(list, int64(start), 10)
		list = append(list, ',')
		list = strconv.AppendInt(list, int64(end), 10)
		list = append(list, ']')
	}
	return string(append(list, ']'))
}
