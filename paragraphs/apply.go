package paragraphs

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// The fields of an annotated document.
const (
	duplicateField = phase.AllRepeatedMark
	spansField     = "paragraphs_byte_spans"
)

func (c Config) columns() []refinedweb.Column {
	if !c.Annotate {
		return nil
	}
	span := refinedweb.Column{Kind: refinedweb.KindList, Of: []refinedweb.Column{{Kind: refinedweb.KindInt}}}
	return []refinedweb.Column{
		{Name: duplicateField, Kind: refinedweb.KindBool},
		{Name: spansField, Kind: refinedweb.KindList, Of: []refinedweb.Column{span}},
	}
}

func (a algorithm) Apply(t *phase.Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		if err := a.apply(t, in, yield); err != nil {
			t.Fail(err)
		}
	}
}

func (a algorithm) apply(t *phase.Task, in iter.Seq[refinedweb.Document], yield func(refinedweb.Document) bool) error {
	repeats := t.Sorter()
	defer repeats.Close()
	err := t.Gather(repeatsKind, sortTasks(t.Layout), t.Index, t.Index+1, func(_ int, in *spill.Stream) error {
		for pair := range in.Pairs {
			repeats.Add(pair)
		}
		return nil
	})
	if err != nil {
		return err
	}
	nextRepeat, stop := iter.Pull(repeats.Sorted)
	defer stop()
	repeat, more := nextRepeat()
	var (
		units []unit
		first uint64 // the number of the document's first unit
	)
	for doc := range in {
		units = a.unitsOf(units, doc, false)
		for more && repeat.Key-first < uint64(len(units)) {
			mark(t.Notes(), doc, &units[repeat.Key-first], repeat.Value)
			repeat, more = nextRepeat()
		}
		if err := repeats.Err(); err != nil {
			return err
		}
		first += uint64(len(units))
		goesOn := a.carryOut(t, &doc, units)
		if goesOn && !yield(doc) {
			return nil
		}
	}
	if more && t.Err() == nil {
		return fmt.Errorf("a shard has %d %ss, and had more when it was scanned", first, a.Unit)
	}
	return nil
}

// mark notes on a unit what the repeats file says of it.
func mark(notes *refinedweb.Notes, doc refinedweb.Document, u *unit, value uint64) {
	u.isRepeat = true
	u.isProtected = value&1 == 1
	if copies := int64(value >> 1); copies > 0 && u.goes() {
		notes.Sample("repeated", refinedweb.Sample{Document: doc.Name(), URL: doc.URL, Text: doc.Text[u.start:u.end], Weight: copies})
	}
}

// carryOut edits, annotates or rejects a document, and reports whether it goes on.
func (a algorithm) carryOut(t *phase.Task, doc *refinedweb.Document, units []unit) bool {
	isDuplicate := allRepeats(units)
	if isDuplicate {
		for i := range units {
			units[i].isSpared = false
		}
	}
	spans := spansOf(units)
	first := slices.IndexFunc(units, unit.goes)
	if first >= 0 {
		report(t, *doc, units[first:], spans)
	}
	switch {
	case a.Annotate:
		doc.Fields.SetJSON(duplicateField, strconv.FormatBool(isDuplicate))
		doc.Fields.SetJSON(spansField, spans)
	case isDuplicate:
		reason := "all_repeated"
		if !slices.ContainsFunc(units, func(u unit) bool { return !u.isProtected }) {
			reason = "protected_" + reason
		}
		t.Reject(*doc, reason)
		return false
	case first >= 0:
		rest := cut(doc.Text, units)
		t.Notes().Edit(*doc, doc.Text, rest)
		doc.Edit(rest)
	}
	return true
}

// spansOf returns, as JSON, the bounds of the units that go. Neighbours are one span.
func spansOf(units []unit) string {
	var spans strings.Builder
	for i, u := range units {
		if !u.goes() {
			continue
		}
		if i == 0 || !units[i-1].goes() {
			spans.WriteString(",[" + strconv.Itoa(u.start))
		}
		if i == len(units)-1 || !units[i+1].goes() {
			spans.WriteString("," + strconv.Itoa(u.end) + "]")
		}
	}
	return "[" + strings.TrimPrefix(spans.String(), ",") + "]"
}

const excerptBytes = 200

// report records the evidence for a document, given its units from the first that goes.
func report(t *phase.Task, doc refinedweb.Document, units []unit, spans string) {
	var removed, protected int64
	for _, u := range units {
		if u.goes() {
			removed++
		}
		if u.isProtected {
			protected++
		}
	}
	t.Notes().Count("units_removed", removed)
	if protected > 0 {
		t.Notes().Count("protected_units_removed", protected)
	}
	excerpt := t.Notes().Excerpt(doc.Text[units[0].start:units[0].end], excerptBytes)
	record := refinedweb.Document{Text: excerpt, URL: doc.URL, Origin: doc.Origin}
	record.Fields.SetText("document", doc.Name())
	record.Fields.SetInt("removed", removed)
	record.Fields.SetInt("protected", protected)
	record.Fields.SetJSON("byte_spans", spans)
	t.Record(record)
}
