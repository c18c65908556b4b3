package minhash

import (
	"cmp"
	"fmt"

	"golang.org/x/sys/cpu"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A stage removes documents that share a key in some band. Its phases are:
//
//	scan     write each shard's keys, band by band          (scan.go)
//	link     pair up the documents with equal keys          (link.go)
//	fetch    send each candidate's bits to its partners     (fetch.go)
//	verify   keep the pairs that are similar enough         (verify.go)
//	cluster  join the linked documents, and pick who stays  (cluster.go)
//	apply    carry out the verdicts on each shard           (apply.go)
//
// Without verification, link writes links rather than candidates, and fetch and
// verify are left out. From link on, a document is its number in the whole
// corpus, counted from 0 with the protected documents first.
type stage struct {
	Config
	name, reason string
	mark         string // the field that says, under Annotate, whether a document is a duplicate
	hash         func(text string, want wanted) hashes
}

// The kinds of file between the phases. Each is described beside its writer.
const (
	keysKind       = "keys"
	catalogKind    = "roster" // its name in saved indexes
	candidatesKind = "candidates"
	bitsKind       = "bits"
	linksKind      = "links"
	partnersKind   = "partners"
	verdictsKind   = "verdicts"
)

// keyFormat names how keys and bits are computed and stored. Its version must
// change with them, or a saved index would silently match nothing.
func keyFormat() string {
	if cpu.IsBigEndian { // hashes are taken of memory as it is
		return "1-big-endian"
	}
	return "1"
}

func (s *stage) build(settings, keySettings string) refinedweb.Stage {
	info := refinedweb.Info{Name: s.name, Fingerprint: settings, Index: keySettings, Columns: s.columns(), Advice: advice}
	if s.Annotate {
		info.Verdict = phase.VerdictOf(s.mark, s.reason)
	}
	return phase.New(info, s)
}

func (c Config) verifies() bool { return c.Verify > 0 }

// hasProtected reports whether the run has a protected corpus. All keys are then
// the paper's, as in a saved index: full bands, of tokens that are not joined.
func hasProtected(t *phase.Task) bool { return t.Protected || t.Layout.Protected > 0 }

// hasShortBands reports whether short texts get bands of their own (short.go).
func (s *stage) hasShortBands(t *phase.Task) bool { return s.suitsShortBands() && !hasProtected(t) }

func (s *stage) Plan(layout phase.Layout) phase.Plan {
	scanned := []string{keysKind, catalogKind}
	link := phase.Round{Name: "link", Tasks: s.linkTasks(layout), Reads: scanned, Writes: []string{linksKind}}
	cluster := phase.Round{Name: "cluster", Tasks: 1, Reads: []string{linksKind, catalogKind}, Writes: []string{verdictsKind}}
	plan := phase.Plan{
		ScanWrites: scanned,
		Rounds:     []phase.Round{link, cluster},
		ApplyReads: []string{verdictsKind},
		Scratch:    s.scratch(layout),
	}
	if s.verifies() {
		link.Writes = []string{candidatesKind}
		fetch := phase.Round{Name: "fetch", Tasks: fetchTasks(layout), Reads: []string{candidatesKind, catalogKind}, Writes: []string{bitsKind}}
		verify := phase.Round{Name: "verify", Tasks: verifyTasks(layout), Reads: []string{bitsKind, catalogKind}, Writes: []string{linksKind, partnersKind}}
		plan.Rounds = []phase.Round{link, fetch, verify, cluster}
		plan.ApplyReads = []string{verdictsKind, partnersKind}
	}
	return plan
}

// scratch estimates the size of the scans, which outweigh all later files.
func (s *stage) scratch(layout phase.Layout) int64 {
	const usualText, usualName, bytesPerShingle = 3000, 100, 5
	documents := cmp.Or(layout.Documents, layout.Bytes/usualText)
	text := layout.Bytes / max(documents, 1)
	each := int64(usualName + (keySize+1)*s.Bands)
	switch {
	case s.suitsShortBands() && layout.Protected == 0 && text < shortShingles*bytesPerShingle:
		each = usualName + (keySize+1)*shortBands + text
	case s.verifies():
		each += bitsSize
	}
	return documents * each
}

// linkTasks returns how many tasks share the bands. Each opens every shard's
// files, so small shards get few.
func (s *stage) linkTasks(layout phase.Layout) int {
	worthOpening := max(layout.Bytes/int64(max(layout.Shards, 1))>>17, layout.Bytes>>32, 1)
	return int(min(int64(layout.Partitions(256<<20, 256)), worthOpening, int64(s.Bands)))
}

// fetchTasks returns how many tasks share the shards.
func fetchTasks(layout phase.Layout) int { return max(min(verifyTasks(layout), layout.Shards), 1) }

// verifyTasks returns how many tasks share the documents.
func verifyTasks(layout phase.Layout) int {
	const bytesEach, worthATask = 1 << 30, 64 << 20
	return int(min(int64(layout.Partitions(bytesEach, 128)), layout.Bytes/worthATask+1))
}

// share returns the range of n things that falls to one of so many tasks.
func share(n, task, tasks int) (lo, hi int) { return task * n / tasks, (task + 1) * n / tasks }

func (s *stage) Reduce(t *phase.Task, round int) error {
	docs, err := numberDocuments(t)
	if err != nil {
		return err
	}
	if s.Keep == Newest && round == 0 && t.Index == 0 {
		if err := s.checkDates(t, docs); err != nil {
			return err
		}
	}
	rounds := []func(*phase.Task, numbering) error{s.link, s.cluster}
	if s.verifies() {
		rounds = []func(*phase.Task, numbering) error{s.link, s.fetch, s.verify, s.cluster}
	}
	return rounds[round](t, docs)
}

// checkEvery is how many turns a long loop takes between looks at the run.
const checkEvery = 1 << 16

// The counters that call for advice.
const (
	undatedCounter    = "without_date"
	unverifiedCounter = "unverified_links"
)

func advice(report *refinedweb.StageReport) (lines []string) {
	if report.Notes == nil {
		return nil
	}
	if n := report.Notes.Counts[undatedCounter]; n > 0 {
		lines = append(lines, fmt.Sprintf("%s had no date, and counted as the oldest", display.Plural(n, "document")))
	}
	if n := report.Notes.Counts[unverifiedCounter]; n > 0 {
		lines = append(lines, fmt.Sprintf("%s matched a saved index that is too old to verify links; make the index again to verify them",
			display.Plural(n, "document")))
	}
	return lines
}
