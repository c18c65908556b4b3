package minhash

import (
	"golang.org/x/sys/cpu"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A stage removes documents that share a key in any band, in four steps:
//
//	scan     each shard's keys, band by band           (scan.go)
//	link     the documents with equal keys, by band    (link.go)
//	cluster  the linked documents, and pick who stays  (cluster.go)
//	apply    the verdicts to each shard                (apply.go)
//
// From link on, a document is its number in the whole corpus, counted from 0
// with the protected documents first.
type stage struct {
	name, reason string

	bands int
	keys  func(text string) []uint64 // one for each band

	keep     Keep
	seed     uint64
	annotate bool
}

// The kinds of file between the steps. Each is described beside its writer.
const (
	keysKind     = "keys"
	rosterKind   = "roster"
	linksKind    = "links"
	verdictsKind = "verdicts"
)

// keyFormat names how keys are computed and stored. Its version must change
// with them, or a saved index would silently match nothing.
func keyFormat() string {
	if cpu.IsBigEndian { // hashes are taken of memory as it is
		return "1-big-endian"
	}
	return "1"
}

func (s *stage) describe(settings, keySettings string) refinedweb.Stage {
	return phase.New(refinedweb.Info{Name: s.name, Fingerprint: settings, Index: keySettings}, s)
}

func (s *stage) Plan(layout phase.Layout) phase.Plan {
	const usualText, usualName = 3000, 100 // bytes a document
	return phase.Plan{
		ScanWrites: []string{keysKind, rosterKind},
		Rounds: []phase.Round{
			{Name: "link", Tasks: s.linkTasks(layout), Reads: []string{keysKind, rosterKind}, Writes: []string{linksKind}},
			{Name: "cluster", Tasks: 1, Reads: []string{linksKind, rosterKind}, Writes: []string{verdictsKind}},
		},
		ApplyReads: []string{verdictsKind},
		Scratch:    layout.Bytes / usualText * int64(9*s.bands+usualName),
	}
}

// linkTasks returns how many tasks share the bands. Each opens every shard's
// files, so small shards get few.
func (s *stage) linkTasks(layout phase.Layout) int {
	worthOpening := max(layout.Bytes/int64(max(layout.Shards, 1))>>17, layout.Bytes>>32, 1)
	return int(min(int64(layout.Partitions(256<<20, 256)), worthOpening, int64(s.bands)))
}

func (s *stage) Reduce(t *phase.Task, round int) error {
	c, err := countDocuments(t)
	if err != nil {
		return err
	}
	if round == 0 {
		return s.link(t, c)
	}
	return s.cluster(t, c)
}
