package minhash

import (
	"cmp"
	"errors"
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A scanned is what is left of a document after scanning.
type scanned struct {
	hashes
	entry
}

// Scan writes a shard's keys (keys.go) and its catalog (catalog.go).
func (s *stage) Scan(t *phase.Task, in iter.Seq[refinedweb.Document]) error {
	if s.AgainstOnly && !hasProtected(t) {
		return errors.New("against_only is set, but there is no protected corpus: name one with --against")
	}
	want := wanted{
		shortBands: s.hasShortBands(t),
		bits:       s.verifies() || t.Protected, // a saved index serves under any threshold
		joinedKeys: s.verifies() && !hasProtected(t),
	}
	keys, err := createKeys(t, s.families(t))
	if err != nil {
		return err
	}
	defer keys.out.Abort()
	catalog, err := createCatalog(t, want.bits, s.ranksByFields())
	if err != nil {
		return err
	}
	defer catalog.out.Abort()

	size := func(doc refinedweb.Document) int { return doc.Footprint() + keySize*s.Bands } // keys far outweigh a short text
	work := func(_ int, doc refinedweb.Document) scanned { return s.scanDocument(t, doc, want) }
	for doc := range phase.MapSized(t, in, size, work) {
		keys.add(doc.keys, doc.shortKeys)
		catalog.add(doc.entry, doc.hashes)
		if err := cmp.Or(keys.out.Err(), catalog.out.Err()); err != nil {
			t.Fail(err) // at once, so that the source stops too
			return err
		}
	}
	if err := t.Err(); err != nil {
		return err
	}
	if err := keys.commit(); err != nil {
		return err
	}
	return catalog.commit()
}

func (s *stage) scanDocument(t *phase.Task, doc refinedweb.Document, want wanted) scanned {
	result := scanned{s.hash(doc.Text, want), entry{length: uint64(len(doc.Text)), name: doc.Name()}}
	if group := t.Group(doc); group != "" {
		salt := xxh3.HashString(group)
		for _, keys := range [][]uint64{result.keys, result.shortKeys} {
			for i := range keys {
				keys[i] ^= salt
			}
		}
	}
	if s.Counts {
		result.count = countOf(doc)
	}
	if s.Keep == Newest && !t.Protected {
		result.date = dateOf(doc, s.DateField)
		if result.date == noDate {
			t.Notes().Count(undatedCounter, 1)
		}
	}
	return result
}

// ranksByFields reports whether clustering needs the documents' dates or counts.
func (c Config) ranksByFields() bool { return c.Counts || c.Keep == Newest }
