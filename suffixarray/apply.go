package suffixarray

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/ordered"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
	"github.com/refinedweb-go/refinedweb/internal/tokens"
	"github.com/refinedweb-go/refinedweb/phase"
)

// marked is a document with what the other steps found out about it.
type marked struct {
	doc     refinedweb.Document
	counts  []byte        // the tokens in each stretch
	runs    []tokens.Span // of duplicated tokens
	passage passage
}

// A passage is the run with the most copies among those whose first copy is in
// a document. So the report gets each passage from one document only.
type passage struct {
	tokens.Span
	copies int64
}

// decided is a document with its fate.
type decided struct {
	doc    refinedweb.Document
	reason string               // for dropping it
	record *refinedweb.Document // the evidence, if it has spans
}

func (s stage) Apply(t *phase.Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		join := func(yield func(marked) bool) {
			if err := s.join(t, in, yield); err != nil {
				t.Fail(err)
			}
		}
		size := func(m marked) int { return m.doc.Size() }
		decide := func(_ int, m marked) decided { return s.decide(m, t.Notes()) }
		for d := range ordered.Map(t, join, size, decide) {
			if d.record != nil {
				t.Record(*d.record)
			}
			if d.reason != "" {
				t.Reject(d.doc, d.reason)
			} else if !yield(d.doc) {
				return
			}
		}
	}
}

// join yields each document of the shard with its marks.
func (s stage) join(t *phase.Task, in iter.Seq[refinedweb.Document], yield func(marked) bool) error {
	bands := bandsOf(t.Layout)
	band := bands.of(t.Index)
	markFile, err := t.Open(markFiles, band)
	if err != nil {
		return err
	}
	defer markFile.Close()
	tokenFile, err := t.Open(tokenFiles, t.Index)
	if err != nil {
		return err
	}
	defer tokenFile.Close()
	marks, outlines := markFile.Section(t.Index-bands.firstShard(band)), tokenFile.Section(outlineSection)

	next, more := readMark(marks)
	var segment uint64
	var sizes []byte
	for doc := range in {
		textBytes := outlines.Uvarint()
		sizes = outlines.Next(sizes[:0], int(outlines.Uvarint()))
		m := marked{doc: doc, counts: outlines.Next(nil, int(outlines.Uvarint()))}
		if err := outlines.Err(); err != nil {
			return err
		}
		if textBytes != uint64(len(s.text(t, doc))) {
			return fmt.Errorf("%s has changed since it was scanned", doc.Origin)
		}
		window := 0
		for _, size := range sizes {
			for ; more && next.place().segment() == segment; next, more = readMark(marks) {
				first := next.first()
				last := min(first+next.windows(), int(size)) - 1
				m.add(window+first, window+last+s.MinTokens, next.verdict())
			}
			segment, window = segment+1, window+int(size)
		}
		if err := marks.Err(); err != nil {
			return err
		}
		if !yield(m) {
			return nil
		}
	}
	if outlines.More() && t.Err() == nil {
		return tokenFile.Corrupt("describes more documents than its shard has")
	}
	return outlines.Err()
}

// add notes a verdict on the windows that cover some tokens. They come in order.
func (m *marked) add(start, end int, v verdict) {
	if v.duplicate() {
		m.runs = addRun(m.runs, start, end)
	}
	// Counts are lower bounds, so they vary a little along one passage.
	if p := &m.passage; p.copies > 0 && start < p.End && v.copies() >= p.copies/2 && v.copies() <= 2*p.copies {
		p.End, p.copies = max(p.End, end), max(p.copies, v.copies())
	} else if v.copies() > p.copies {
		*p = passage{tokens.Span{Start: start, End: end}, v.copies()}
	}
}

// decide carries out the strategy on one document.
func (s stage) decide(m marked, notes *refinedweb.Notes) decided {
	doc, result := m.doc, Result{Text: m.doc.Text}
	if len(m.runs) > 0 || m.passage.copies > 0 {
		start := time.Now()
		result = s.examine(m, notes)
		notes.Spend(time.Since(start))
	}

	d := decided{doc: doc}
	if len(result.Spans) > 0 {
		d.record = s.evidence(doc, result)
	}
	if s.Annotate || s.Strategy == Mask {
		setSpans(&d.doc.Fields, result.Spans)
	}
	switch {
	case s.Annotate:
		d.doc.Fields.SetText(verdictField, s.action(doc.Text, result))
	case result.Reason != "":
		d.reason = result.Reason
	case len(result.Text) < len(doc.Text):
		notes.Edit(doc, doc.Text, result.Text)
		d.doc.Text = result.Text
	}
	return d
}

// examine finds a document's spans and its fate, and tells the report.
func (s stage) examine(m marked, notes *refinedweb.Notes) Result {
	text := m.doc.Text
	same := slices.Index(m.runs, m.passage.Span)
	locate(text, m.counts, m.runs)
	if m.passage.copies > 0 {
		run := []tokens.Span{m.passage.Span}
		if same >= 0 {
			run[0] = m.runs[same]
		} else {
			locate(text, m.counts, run)
		}
		if passage := text[run[0].Start:run[0].End]; prose.Chars(passage) >= s.MinSpanChars {
			notes.Sample("passage", refinedweb.Sample{Document: m.doc.Name(), URL: m.doc.URL, Text: passage, Weight: m.passage.copies})
		}
	}
	result, measure := s.resolve(text, m.runs)
	if len(result.Spans) > 0 {
		var bytes int
		for _, span := range result.Spans {
			bytes += span.End - span.Start
		}
		notes.Measure(measure)
		notes.Count("documents_with_spans", 1)
		notes.Count("spans", int64(len(result.Spans)))
		notes.Count("span_bytes", int64(bytes))
	}
	return result
}

// action names what the strategy does to a document.
func (s stage) action(text string, result Result) string {
	switch {
	case result.Reason != "":
		return "drop"
	case len(result.Text) < len(text), len(result.Spans) > 0 && s.Strategy == Mask:
		return string(s.Strategy)
	default:
		return "keep"
	}
}

const excerptBytes = 200

// evidence returns the record of a document's spans. Its text is the start of
// the longest.
func (s stage) evidence(doc refinedweb.Document, result Result) *refinedweb.Document {
	var longest string
	for _, span := range result.Spans {
		if span.End-span.Start > len(longest) {
			longest = doc.Text[span.Start:span.End]
		}
	}
	end := min(len(longest), excerptBytes)
	for 0 < end && end < len(longest) && !utf8.RuneStart(longest[end]) {
		end--
	}
	record := &refinedweb.Document{Text: longest[:end], Origin: doc.Origin}
	record.Fields.SetText("document", doc.Name())
	record.Fields.SetText("verdict", s.action(doc.Text, result))
	setSpans(&record.Fields, result.Spans)
	return record
}

// setSpans lists spans as JSON arrays of [start, end].
func setSpans(fields *refinedweb.Fields, spans []Span) {
	add := func(list []byte, start, end int) []byte {
		if len(list) > 1 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(append(list, '['), int64(start), 10)
		return append(strconv.AppendInt(append(list, ','), int64(end), 10), ']')
	}
	chars, bytes := []byte("["), []byte("[")
	for _, span := range spans {
		chars, bytes = add(chars, span.CharStart, span.CharEnd), add(bytes, span.Start, span.End)
	}
	fields.SetJSON(spansField, string(chars)+"]")
	fields.SetJSON(byteSpansField, string(bytes)+"]")
}
