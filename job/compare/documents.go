package compare

// Documents are matched by a sort-merge join, in fixed memory. A first pass over
// the shards lists each document as a hash of its identity and a hash of its
// text. Sorting brings the two runs' entries for a document together. The
// samples are the first differences in that order, which is as good as random,
// and a second pass fetches their text.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/display"
	"github.com/refinedweb-go/refinedweb/phase/spill"
)

// Documents says which documents the runs kept.
//
// A document is known by its id field and its URL. One that has neither is known
// by its text, so if the runs edited it differently, each has it as its own.
type Documents struct {
	Same    int64    // kept by both, with the same text
	Changed int64    // kept by both, with different texts
	Only    [2]int64 // kept by one run alone
	Unnamed int64    // documents of both runs that have neither id nor URL

	OnlySamples    [2][]Sample
	ChangedSamples []Change
}

// A Sample is the start of a document that one run kept and the other did not.
type Sample struct {
	Name, Text string
	// Reason is why the other run dropped it, such as "quality: too_few_words",
	// if that run kept its rejected documents.
	Reason string
}

// A Change shows two texts of a document, from shortly before their first difference.
type Change struct {
	Name  string
	Texts [2]string
}

// An incomparable error says why the runs' documents cannot be matched.
type incomparable string

func (e incomparable) Error() string { return string(e) }

// An entry is a document of one run.
type entry struct {
	identity uint64
	text     uint64 // a hash, with the run's number in its lowest bit
}

func entryOf(doc refinedweb.Document, run int) entry {
	text := xxh3.HashString(doc.Text)
	e := entry{identity: text, text: text<<1 | uint64(run)}
	if isNamed(doc) {
		e.identity = xxh3.HashStringSeed(doc.Name(), xxh3.HashString(doc.URL))
	}
	return e
}

func (e entry) run() int { return int(e.text & 1) }

func isNamed(doc refinedweb.Document) bool {
	return doc.URL != "" || doc.Name() != doc.Origin.String()
}

func (c Config) compareDocuments(ctx context.Context, runs [2]Run) (*Documents, error) {
	scratch, err := os.MkdirTemp(c.TempDir, "refinedweb-compare-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	sorter := spill.NewSorter(scratch, cmp.Or(c.Memory, Default().Memory))
	defer sorter.Close()

	j := &join{samples: c.Samples}
	for i, run := range runs {
		unnamed, err := c.list(ctx, run, i, sorter)
		if err != nil {
			return nil, err
		}
		j.Unnamed += unnamed
	}
	for pair := range sorter.Sorted {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		j.add(entry{pair.Key, pair.Value})
	}
	j.endIdentity()
	if err := sorter.Err(); err != nil {
		return nil, err
	}
	if err := c.fetchSamples(ctx, runs, j); err != nil {
		return nil, err
	}
	return &j.Documents, nil
}

// list adds the entries of a run's documents to the sorter.
func (c Config) list(ctx context.Context, run Run, number int, sorter *spill.Sorter) (unnamed int64, err error) {
	var mu sync.Mutex
	var found int64
	err = c.readKept(ctx, run, func(doc refinedweb.Document) {
		e := entryOf(doc, number)
		mu.Lock()
		defer mu.Unlock()
		sorter.Add(spill.Pair{Key: e.identity, Value: e.text})
		found++
		if !isNamed(doc) {
			unnamed++
		}
	})
	if written := run.Report.Written(); err == nil && found != written {
		err = incomparable(fmt.Sprintf("%s holds %s, but its run wrote %s", run.Output, display.Plural(found, "document"), display.Count(written)))
	}
	return unnamed, err
}

// A join counts sorted entries. A run may hold several documents of one identity,
// as when a URL was crawled twice: equal texts pair up first, and then the others.
type join struct {
	Documents
	samples int
	only    [2][]entry // the samples
	changed [][2]entry

	last     entry
	waiting  int64    // copies of the last text in the first run, which the second may yet match
	unpaired [2]int64 // of the last identity
	example  [2]entry // one of those
}

func (j *join) add(e entry) {
	if e.identity != j.last.identity {
		j.endIdentity()
	} else if e.text>>1 != j.last.text>>1 {
		j.endText()
	}
	j.last = e
	switch {
	case e.run() == 0:
		j.waiting++
	case j.waiting > 0:
		j.waiting--
		j.Same++
	default:
		j.unpaired[1]++
		j.example[1] = e
	}
}

func (j *join) endText() {
	if j.waiting > 0 {
		j.unpaired[0] += j.waiting
		j.example[0] = entry{j.last.identity, j.last.text &^ 1}
		j.waiting = 0
	}
}

func (j *join) endIdentity() {
	j.endText()
	changed := min(j.unpaired[0], j.unpaired[1])
	j.Changed += changed
	if changed > 0 && len(j.changed) < j.samples {
		j.changed = append(j.changed, j.example)
	}
	for run, count := range j.unpaired {
		j.Only[run] += count - changed
		if count > changed && len(j.only[run]) < j.samples {
			j.only[run] = append(j.only[run], j.example[run])
		}
	}
	j.unpaired = [2]int64{}
}
