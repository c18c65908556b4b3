package minhash

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// A verdict is one document's place in its cluster.
type verdict struct {
	position, flags uint64
	cluster, size   int64
	keeper          string
}

// alone is the verdict on a document that is in no cluster.
var alone = verdict{position: math.MaxUint64, flags: stays, size: 1}

func (v verdict) has(flag uint64) bool { return v.flags&flag != 0 }

func readVerdict(in *spill.Stream) verdict {
	if !in.More() {
		return alone
	}
	return verdict{in.Uvarint(), in.Uvarint(), int64(in.Uvarint()), int64(in.Uvarint()), string(readString(nil, in))}
}

func (s *stage) Apply(t *phase.Task, docs iter.Seq[refinedweb.Document]) iter.Seq[refinedweb.Document] {
	return func(yield func(refinedweb.Document) bool) {
		err := readSections(t, verdictsKind, 0, t.Index, t.Index+1, func(in *spill.Stream) error {
			scanned, next, position := in.Uvarint(), readVerdict(in), uint64(0)
			for doc := range docs {
				v := alone
				if position == next.position {
					v, next = next, readVerdict(in)
				}
				if position++; in.Err() != nil || s.judge(t, &doc, v) && !yield(doc) {
					return nil
				}
			}
			if position != scanned && t.Err() == nil {
				return fmt.Errorf("a shard that had %d documents when it was scanned now has %d", scanned, position)
			}
			return nil
		})
		if err != nil {
			t.Fail(err)
		}
	}
}

// judge carries out a verdict, and reports whether the document goes on.
func (s *stage) judge(t *phase.Task, doc *refinedweb.Document, v verdict) bool {
	if v.cluster > 0 {
		report(t, *doc, v)
	}
	if v.has(stays) {
		v.keeper = ""
	}
	switch {
	case s.annotate:
		doc.Fields.SetInt(s.name+"_cluster", v.cluster)
		doc.Fields.SetInt(s.name+"_cluster_size", v.size)
		doc.Fields.SetJSON(s.name+"_duplicate", strconv.FormatBool(!v.has(stays)))
		doc.Fields.SetText(s.name+"_duplicate_of", v.keeper)
	case !v.has(stays):
		reason := s.reason
		if v.has(protected) {
			reason = "protected_" + reason
		}
		doc.Fields.SetText(s.name+"_duplicate_of", v.keeper)
		t.Reject(*doc, reason)
		return false
	}
	return true
}

const excerptBytes = 200

// report records the evidence for one member of a cluster.
func report(t *phase.Task, doc refinedweb.Document, v verdict) {
	t.Notes().Count("cluster_members", 1)
	if v.has(speaks) {
		t.Notes().Count("clusters", 1)
		t.Notes().Sample("cluster", refinedweb.Sample{Document: doc.Name(), URL: doc.URL, Text: doc.Text, Weight: v.size})
	}
	record := refinedweb.Document{
		Text: strings.ToValidUTF8(doc.Text[:min(len(doc.Text), excerptBytes)], ""),
		URL:  doc.URL, Origin: doc.Origin,
	}
	record.Fields.SetText("document", doc.Name())
	record.Fields.SetInt("cluster", v.cluster)
	record.Fields.SetInt("cluster_size", v.size)
	record.Fields.SetJSON("duplicate", strconv.FormatBool(!v.has(stays)))
	record.Fields.SetText("kept", v.keeper)
	record.Fields.SetJSON("kept_is_protected", strconv.FormatBool(v.has(protected)))
	t.Record(record)
}
