package minhash

import (
	"fmt"
	"iter"
	"math"
	"strconv"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A verdict is one document's place in its cluster.
type verdict struct {
	position, flags uint64
	cluster, size   int64
	keeper          string
	count           uint64  // of the whole cluster, if counts are asked for
	link            partner // if links are verified
}

// alone is the verdict on a document that is in no cluster.
var alone = verdict{position: math.MaxUint64, flags: isKeeper, size: 1}

func (v verdict) has(flag uint64) bool { return v.flags&flag != 0 }

// duplicateOf names the document for which this one goes, or is empty if it stays.
func (v verdict) duplicateOf() string {
	switch {
	case v.has(isKeeper):
		return ""
	case v.link.isProtected: // the closest of a cluster's protected documents
		return v.link.name
	}
	return v.keeper
}

func (s *stage) readVerdict(in *spill.Stream) verdict {
	if !in.More() {
		return alone
	}
	var v verdict
	v.position = in.Uvarint()
	v.flags = in.Uvarint()
	v.cluster = int64(in.Uvarint())
	v.size = int64(in.Uvarint())
	v.keeper = string(readString(nil, in))
	if s.Counts {
		v.count = in.Uvarint()
	}
	return v
}

func (s *stage) Apply(t *phase.Task, docs iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		err := t.Read(verdictsKind, 0, t.Index, t.Index+1, func(in *spill.Stream) error { return s.apply(t, docs, in, yield) })
		if err != nil {
			t.Fail(err)
		}
	}
}

func (s *stage) apply(t *phase.Task, docs iter.Seq[refinedweb.Document], verdicts *spill.Stream, yield func(refinedweb.Document) bool) (err error) {
	partners := partnersReader{task: t}
	defer partners.close()
	scanned := verdicts.Uvarint()
	next := s.readVerdict(verdicts)
	var position uint64
	for doc := range docs {
		v := alone
		if position == next.position {
			v = next
			next = s.readVerdict(verdicts)
		}
		if verdicts.Err() != nil {
			return verdicts.Err()
		}
		if v.cluster > 0 && s.verifies() {
			v.link, err = partners.read(position)
			if err != nil {
				return err
			}
		}
		position++
		goesOn := s.carryOut(t, &doc, v)
		if goesOn && !yield(doc) {
			return nil
		}
	}
	if position != scanned && t.Err() == nil {
		return fmt.Errorf("a shard that had %d documents when it was scanned now has %d", scanned, position)
	}
	return nil
}

// columns lists the fields that carryOut adds.
func (s *stage) columns() (columns []refinedweb.Column) {
	if s.Annotate {
		columns = []refinedweb.Column{
			{Name: s.name + "_cluster", Kind: refinedweb.KindInt},
			{Name: s.name + "_cluster_size", Kind: refinedweb.KindInt},
			{Name: s.mark, Kind: refinedweb.KindBool},
			{Name: s.name + "_duplicate_of", Kind: refinedweb.KindString},
		}
	}
	if s.Counts {
		columns = append(columns, refinedweb.Column{Name: CountField, Kind: refinedweb.KindInt})
	}
	return columns
}

// carryOut applies a verdict, and reports whether the document goes on.
func (s *stage) carryOut(t *phase.Task, doc *refinedweb.Document, v verdict) bool {
	if v.cluster > 0 {
		report(t, *doc, v)
	}
	switch {
	case s.Annotate:
		doc.Fields.SetInt(s.name+"_cluster", v.cluster)
		doc.Fields.SetInt(s.name+"_cluster_size", v.size)
		doc.Fields.SetJSON(s.mark, strconv.FormatBool(!v.has(isKeeper)))
		doc.Fields.SetText(s.name+"_duplicate_of", v.duplicateOf())
	case !v.has(isKeeper):
		reason := s.reason
		if v.has(keeperIsProtected) {
			reason = "protected_" + reason
		}
		doc.Fields.SetText(s.name+"_duplicate_of", v.duplicateOf())
		t.Reject(*doc, reason)
		return false
	}
	if s.Counts {
		doc.Fields.SetInt(CountField, int64(v.countFor(*doc)))
	}
	if !s.Annotate && !s.AgainstOnly && phase.IsMarkedDuplicate(*doc) {
		s.unmark(doc)
	}
	return true
}

// unmark takes back an earlier stage's or run's word that a survivor is a
// duplicate. Its copies are gone, and later stages would pass over it.
func (s *stage) unmark(doc *refinedweb.Document) {
	marks := []string{phase.CopyMark}
	if s.mark == phase.NearDuplicateMark {
		marks = append(marks, phase.NearDuplicateMark, phase.AllRepeatedMark)
	}
	for _, mark := range marks {
		if _, ok := doc.Fields.Get(mark); ok {
			doc.Fields.SetJSON(mark, "false")
		}
		if _, ok := doc.Fields.Get(mark + "_of"); ok {
			doc.Fields.SetText(mark+"_of", "")
		}
	}
	if countOf(*doc) == 0 && !phase.IsMarkedDuplicate(*doc) {
		doc.Fields.SetInt(CountField, 1)
	}
}

// countFor returns how many documents doc stands for. One that is only marked
// as a duplicate stands for none, so that a later stage does not count it twice.
func (v verdict) countFor(doc refinedweb.Document) uint64 {
	switch {
	case v.cluster == 0:
		return countOf(doc)
	case v.has(isKeeper):
		return v.count
	}
	return 0
}

const excerptBytes = 200

// report records the evidence for one member of a cluster.
func report(t *phase.Task, doc refinedweb.Document, v verdict) {
	notes, name := t.Notes(), doc.Name()
	notes.Count("cluster_members", 1)
	if v.has(isRepresentative) {
		notes.Count("clusters", 1)
		notes.Sample("cluster", refinedweb.Sample{Document: name, URL: doc.URL, Text: doc.Text, Weight: v.size})
	}
	if v.link.agreement == unverified {
		notes.Count(unverifiedCounter, 1)
	}

	record := refinedweb.Document{Text: notes.Excerpt(doc.Text, excerptBytes), URL: doc.URL, Origin: doc.Origin}
	record.Fields.SetText("document", name)
	record.Fields.SetInt("cluster", v.cluster)
	record.Fields.SetInt("cluster_size", v.size)
	record.Fields.SetJSON("duplicate", strconv.FormatBool(!v.has(isKeeper)))
	record.Fields.SetText("kept", v.keeper)
	record.Fields.SetJSON("kept_is_protected", strconv.FormatBool(v.has(keeperIsProtected)))
	if v.has(keeperIsProtected) {
		record.Fields.SetText("protected_document", v.duplicateOf())
	}
	if v.link.isLinked {
		record.Fields.SetText("linked_to", v.link.name)
		record.Fields.SetFloat("similarity", v.link.similarity())
	}
	t.Record(record)
}

// similarity returns the link's estimate to three places, or NaN if it is unverified.
func (p partner) similarity() float64 {
	if p.agreement == unverified {
		return math.NaN()
	}
	return math.Round(1000*similarity(p.agreement)) / 1000
}
