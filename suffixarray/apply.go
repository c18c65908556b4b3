package suffixarray

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/tokens"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// marked is a document with what the other steps found out about it.
type marked struct {
	doc    refinedweb.Document
	counts []byte // the tokens in each stretch, if there is anything to locate

	runs      []tokens.Span // of duplicated tokens
	protected []tokens.Span // the parts of them that are in the protected corpus
	source    string        // the name of the protected document that has the first
	passage   passage
}

// A passage is the run with the most copies among those whose first copy is in
// a document. So the report gets each passage from one document only.
type passage struct {
	tokens.Span
	copies int64
}

func (s stage) Apply(t *phase.Task, in iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		join := func(yield func(marked) bool) {
			if err := s.join(t, in, yield); err != nil {
				t.Fail(err)
			}
		}
		size := func(m marked) int { return m.doc.Footprint() }
		decider := decider{s.Config, s.tokeniser(t.Layout.Protected > 0), t.Notes()}
		for d := range phase.MapSized(t, join, size, func(_ int, m marked) decided { return decider.decide(m) }) {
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

	section := t.Index - bands.firstShard(band)
	j := joiner{
		length:   s.MinTokens,
		outlines: tokenFile.Section(outlineSection),
		marks:    markFile.Section(section),
		namer:    namer{task: t, marks: markFile.Section(section)},
	}
	j.next, j.more = readMark(j.marks)
	for doc := range in {
		m, err := j.read(doc)
		if err != nil || !yield(m) {
			return err
		}
	}
	if j.outlines.More() && t.Err() == nil {
		return tokenFile.Corrupt("describes more documents than its shard has")
	}
	return j.outlines.Err()
}

// A joiner reads a shard's outlines and marks in step with its documents.
type joiner struct {
	length          int // of a window
	outlines, marks *spill.Stream
	namer           namer

	next    mark
	more    bool   // next is valid
	segment uint64 // the first of the next document

	sizes, counts []byte
}

func (j *joiner) read(doc refinedweb.Document) (marked, error) {
	m := marked{doc: doc}
	textBytes := j.outlines.Uvarint()
	j.sizes = j.outlines.Next(j.sizes[:0], int(j.outlines.Uvarint()))
	j.counts = j.outlines.Next(j.counts[:0], int(j.outlines.Uvarint()))
	if err := j.outlines.Err(); err != nil {
		return m, err
	}
	if textBytes != uint64(len(doc.Text)) && (textBytes != 0 || !phase.IsMarkedDuplicate(doc)) {
		return m, fmt.Errorf("%s has changed since it was scanned", doc.Origin)
	}

	var nameErr error
	window := 0 // the first of the segment
	for _, size := range j.sizes {
		for j.more && j.next.place().segment() == j.segment {
			v := j.next.verdict()
			if v.protected() && len(m.protected) == 0 {
				m.source, nameErr = j.namer.name(v.source())
			}
			last := min(j.next.first()+j.next.windows(), int(size)) - 1
			m.add(window+j.next.first(), window+last+j.length, v)
			j.next, j.more = readMark(j.marks)
		}
		j.segment++
		window += int(size)
	}
	if len(m.runs) > 0 || m.passage.copies > 0 {
		m.counts = slices.Clone(j.counts)
	}
	return m, cmp.Or(j.marks.Err(), nameErr)
}

// add notes a verdict on the windows that cover some tokens. They come in order.
func (m *marked) add(start, end int, v verdict) {
	if v.duplicate() {
		m.runs = addRun(m.runs, start, end)
	}
	if v.protected() {
		m.protected = addRun(m.protected, start, end)
	}
	// Counts are lower bounds, so they vary a little along one passage.
	p, copies := &m.passage, v.copies()
	switch {
	case p.copies > 0 && start < p.End && copies >= p.copies/2 && copies <= 2*p.copies:
		p.End = max(p.End, end)
		p.copies = max(p.copies, copies)
	case copies > p.copies:
		*p = passage{tokens.Span{Start: start, End: end}, copies}
	}
}
