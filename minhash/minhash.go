// Package minhash removes near-duplicate documents.
//
// A document's signature is a sketch of its set of shingles, cut into bands.
// Two documents that agree on a whole band are linked, links are transitive,
// and one member of each cluster stays. With b bands of r rows, a pair whose
// shingles have the Jaccard similarity J is linked with probability
// 1 - (1 - J^r)^b.
//
// [Config.Stage] does this for a corpus of any size, in fixed memory. An
// [Index] answers queries one text at a time. [Copies] removes only documents
// whose text is the same byte for byte.
package minhash

import (
	"fmt"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
)

// A Unit is what shingles are made of.
type Unit string

// Both units are taken from the text without its punctuation, case and accents.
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
	Random  Keep = "random"  // by the seed
)

// Config holds the settings of near-duplicate removal.
type Config struct {
	Bands    int    `toml:"bands" json:"bands" comment:"Bands in a signature; one equal band links two documents. More bands catch less similar pairs."`
	Rows     int    `toml:"rows" json:"rows" comment:"Hashes in a band. More rows catch only more similar pairs."`
	Shingle  int    `toml:"shingle" json:"shingle" comment:"Units in a shingle. A shorter document matches only its exact copies."`
	Unit     Unit   `toml:"unit" json:"unit" comment:"What shingles are made of: tokens (GPT-2) or words."`
	Keep     Keep   `toml:"keep" json:"keep" comment:"Which member of a cluster stays: first, longest or random."`
	Seed     uint64 `toml:"seed" json:"seed" comment:"Picks the hash functions, and the member that random keeps."`
	Annotate bool   `toml:"annotate" json:"annotate" comment:"Remove nothing; add fields that say which documents would go."`
}

// Default returns the paper's settings: 450 bands of 20 hashes over 5-grams of
// tokens. They catch 76% of pairs with a similarity of 0.75, and 99% at 0.8.
func Default() Config {
	return Config{Bands: 450, Rows: 20, Shingle: 5, Unit: Tokens, Keep: First}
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
	case c.Shingle < 1 || c.Shingle > maxShingle:
		return fmt.Errorf("shingle is %d; it must be from 1 to %d", c.Shingle, maxShingle)
	case c.Unit != Tokens && c.Unit != Words:
		return fmt.Errorf("unit is %q; it must be %q or %q", c.Unit, Tokens, Words)
	case c.Keep != First && c.Keep != Longest && c.Keep != Random:
		return fmt.Errorf("keep is %q; it must be %q, %q or %q", c.Keep, First, Longest, Random)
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
	s := &stage{
		name: "minhash", reason: "near_duplicate",
		bands: c.Bands, keys: c.bandKeys,
		keep: c.Keep, seed: c.Seed, annotate: c.Annotate,
	}
	return s.describe(fingerprint.Of(c), fingerprint.Of(map[string]any{
		"bands": c.Bands, "rows": c.Rows, "shingle": c.Shingle, "unit": c.Unit, "seed": c.Seed, "format": keyFormat(),
	}))
}
