package compare

import (
	"context"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/store/outdir"
)

const (
	excerptBytes = 600
	leadBytes    = 60 // of a changed text, before its first difference
)

// fetchSamples fills in the samples that the join has chosen.
func (c Config) fetchSamples(ctx context.Context, runs [2]Run, j *join) error {
	mask := c.mask(runs)
	var kept [2]map[entry]refinedweb.Document
	for i, run := range runs {
		wanted := j.only[i]
		for _, pair := range j.changed {
			wanted = append(wanted, pair[i])
		}
		var err error
		if kept[i], err = c.findKept(ctx, run, wanted); err != nil {
			return err
		}
		reasons, err := c.findReasons(ctx, runs[1-i], j.only[i])
		if err != nil {
			return err
		}
		for _, e := range j.only[i] {
			doc := kept[i][e]
			j.OnlySamples[i] = append(j.OnlySamples[i], Sample{name(doc), excerpt(mask(doc.Text)), reasons[e.identity]})
		}
	}
	for _, pair := range j.changed {
		a, b := kept[0][pair[0]], kept[1][pair[1]]
		j.ChangedSamples = append(j.ChangedSamples, Change{name(a), fromDifference(mask(a.Text), mask(b.Text))})
	}
	return nil
}

// findKept returns the documents of some entries, which are all of one run.
func (c Config) findKept(ctx context.Context, run Run, entries []entry) (map[entry]refinedweb.Document, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	wanted := map[entry]bool{}
	for _, e := range entries {
		wanted[e] = true
	}
	var mu sync.Mutex
	found := map[entry]refinedweb.Document{}
	err := c.readKept(ctx, run, func(doc refinedweb.Document) {
		e := entryOf(doc, entries[0].run())
		if !wanted[e] {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if other, ok := found[e]; !ok || precedes(doc.Origin, other.Origin) {
			found[e] = doc
		}
	})
	return found, err
}

func precedes(a, b refinedweb.Origin) bool {
	return a.File < b.File || a.File == b.File && a.Position < b.Position
}

// findReasons returns, by identity, why a run dropped some documents, as far as
// it says. Of several reasons it takes the first in the alphabet.
func (c Config) findReasons(ctx context.Context, run Run, entries []entry) (map[uint64]string, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	wanted := map[uint64]bool{}
	for _, e := range entries {
		wanted[e.identity] = true
	}
	var mu sync.Mutex
	reasons := map[uint64]string{}
	err := c.read(ctx, run, outdir.Rejected, func(doc refinedweb.Document) {
		identity := entryOf(doc, 0).identity
		if !wanted[identity] {
			return
		}
		reason := doc.Fields.Text(refinedweb.RejectedStageField) + ": " + doc.Fields.Text(refinedweb.RejectedReasonField)
		mu.Lock()
		defer mu.Unlock()
		if other, ok := reasons[identity]; !ok || reason < other {
			reasons[identity] = reason
		}
	})
	return reasons, err
}

func name(doc refinedweb.Document) string {
	if doc.URL != "" {
		return excerpt(doc.URL)
	}
	return excerpt(doc.Name())
}

// excerpt returns the start of a text. Mask it first: a cut could halve an address.
func excerpt(text string) string {
	if len(text) <= excerptBytes {
		return strings.Clone(text) // so as not to pin the record
	}
	return strings.ToValidUTF8(text[:excerptBytes], "") + "…"
}

// fromDifference returns excerpts of two texts that start shortly before they differ.
func fromDifference(a, b string) [2]string {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same <= leadBytes || a == b {
		return [2]string{excerpt(a), excerpt(b)}
	}
	start := same - leadBytes
	for start > 0 && !utf8.RuneStart(a[start]) {
		start--
	}
	return [2]string{"…" + excerpt(a[start:]), "…" + excerpt(b[start:])}
}
