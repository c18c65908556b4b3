package minhash

import (
	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
)

// Copies holds the settings of exact-document deduplication: of documents
// whose text is the same byte for byte, the first stays.
type Copies struct {
	Annotate bool `toml:"annotate" json:"annotate" comment:"Remove nothing; add fields that say which documents would go."`
}

// DefaultCopies returns settings that remove the copies.
func DefaultCopies() Copies { return Copies{} }

// Validate returns nil, as all settings are possible.
func (Copies) Validate() error { return nil }

// Stage returns the stage "copies". It works as [Config.Stage] does, with the
// reasons "copy" and "protected_copy".
func (c Copies) Stage() refinedweb.Stage {
	s := &stage{
		name: "copies", reason: "copy",
		bands: 1, keys: func(text string) []uint64 { return []uint64{xxh3.HashString(text)} },
		keep: First, annotate: c.Annotate,
	}
	return s.describe(fingerprint.Of(c), fingerprint.Of(map[string]string{"format": keyFormat()}))
}
