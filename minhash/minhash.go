// Package minhash removes near-duplicate documents.
//
// A document's signature is a sketch of its set of shingles, cut into bands.
// Two documents that agree on a whole band are candidates: with b bands of r
// rows, a pair whose shingles have the Jaccard similarity J becomes one with
// probability 1 - (1 - J^r)^b. Candidates are linked if their estimated
// similarity is high enough. Links are transitive, and one member of each
// cluster stays.
//
// [Config.Stage] does this for a corpus of any size, on disk. An [Index]
// answers queries one text at a time. [Copies] removes only documents whose
// text is the same byte for byte.
package minhash

import (
	"fmt"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/phase"
)

// A Unit is what shingles are made of.
type Unit string

// Both units are taken from the text without its punctuation, case and accents.
// Unless Verify is 0, about five tokens that are pieces of characters count as one.
const (
	Tokens Unit = "tokens" // GPT-2 tokens
	Words  Unit = "words"  // runs of characters between white space
)

// Keep says which member of a cluster stays. Ties go to the first.
type Keep string

// The members that can stay.
const (
	First   Keep = "first"   // in input order
	Longest Keep = "longest" // in bytes of text
	Newest  Keep = "newest"  // by a date field; a document without a date is the oldest
	Random  Keep = "random"  // by the seed
)

// CountField is the field that says how many documents a survivor stands for,
// itself included. A document that comes with one counts as so many.
const CountField = "duplicate_count"

// Config holds the settings of near-duplicate removal.
type Config struct {
	Bands       int     `toml:"bands" json:"bands" comment:"Bands in a signature; one equal band makes two documents candidates. More bands catch less similar pairs."`
	Rows        int     `toml:"rows" json:"rows" comment:"Hashes in a band. More rows catch only more similar pairs."`
	Verify      float64 `toml:"verify" json:"verify,omitempty" comment:"The least estimated similarity at which candidates are linked. 0 trusts the bands."`
	Shingle     int     `toml:"shingle" json:"shingle" comment:"Units in a shingle. A shorter document matches only its exact copies."`
	Unit        Unit    `toml:"unit" json:"unit" comment:"What shingles are made of: tokens (GPT-2) or words."`
	ZeroNumbers bool    `toml:"zero_numbers" json:"zero_numbers,omitempty" comment:"Count every number as 0, so that texts that differ only in numbers are duplicates."`
	Keep        Keep    `toml:"keep" json:"keep" comment:"Which member of a cluster stays: first, longest, newest or random."`
	DateField   string  `toml:"date_field" json:"date_field,omitempty" comment:"The field that newest goes by. Empty: date, timestamp or another usual one."`
	Seed        uint64  `toml:"seed" json:"seed" comment:"Picks the hash functions, and the member that random keeps."`
	Counts      bool    `toml:"counts" json:"counts,omitempty" comment:"Give each survivor duplicate_count: how many documents it stands for."`
	AgainstOnly bool    `toml:"against_only" json:"against_only,omitempty" comment:"Compare only with the protected corpus, and leave the input's own duplicates."`
	Annotate    bool    `toml:"annotate" json:"annotate" comment:"Remove nothing; add fields that say which documents would go."`
}

// Default returns the paper's 450 bands of 20 hashes over 5-grams of tokens,
// with links verified at a similarity of 0.7. They catch 99% of pairs at 0.8,
// and none at 0.6.
func Default() Config {
	return Config{Bands: 450, Rows: 20, Verify: 0.7, Shingle: 5, Unit: Tokens, Keep: First}
}

const (
	maxBands   = 10_000
	maxHashes  = 1_000_000
	maxShingle = 1000
)

// Validate returns an error that names the first impossible setting.
func (c Config) Validate() error {
	switch {
	case c.Bands < 1 || c.Bands > maxBands:
		return fmt.Errorf("bands is %d; it must be from 1 to %d", c.Bands, maxBands)
	case c.Rows < 1 || c.Rows > maxHashes/c.Bands:
		return fmt.Errorf("rows is %d; with %d bands it must be from 1 to %d", c.Rows, c.Bands, maxHashes/c.Bands)
	case !(c.Verify >= 0 && c.Verify <= 1):
		return fmt.Errorf("verify is %v; it must be from 0 to 1", c.Verify)
	case c.Shingle < 1 || c.Shingle > maxShingle:
		return fmt.Errorf("shingle is %d; it must be from 1 to %d", c.Shingle, maxShingle)
	case c.Unit != Tokens && c.Unit != Words:
		return fmt.Errorf("unit is %q; it must be %q or %q", c.Unit, Tokens, Words)
	case c.Keep != First && c.Keep != Longest && c.Keep != Newest && c.Keep != Random:
		return fmt.Errorf("keep is %q; it must be %q, %q, %q or %q", c.Keep, First, Longest, Newest, Random)
	}
	return nil
}

// Stage returns the stage "minhash". It sees all its input before it emits any,
// and keeps the order. It rejects a cluster's other members as
// "near_duplicate", and all of a cluster that touches the pipeline's protected
// corpus as "protected_near_duplicate".
func (c Config) Stage() refinedweb.Stage {
	if err := c.Validate(); err != nil {
		return refinedweb.Invalid("minhash", err)
	}
	s := &stage{Config: c, name: "minhash", reason: "near_duplicate", mark: phase.NearDuplicateMark, hash: c.hash}
	return s.build(fingerprint.Of(c), fingerprint.Of(keySettings{c.Bands, keyFormat(), c.Rows, c.Seed, c.Shingle, c.Unit, c.ZeroNumbers}))
}

// keySettings are those that a saved index depends on.
type keySettings struct {
	Bands       int    `json:"bands"`
	Format      string `json:"format"`
	Rows        int    `json:"rows"`
	Seed        uint64 `json:"seed"`
	Shingle     int    `json:"shingle"`
	Unit        Unit   `json:"unit"`
	ZeroNumbers bool   `json:"zero_numbers,omitempty"`
}
