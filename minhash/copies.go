package minhash

import (
	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/phase"
)

// Copies holds the settings of exact-document deduplication: of documents
// whose text is the same byte for byte, one stays.
type Copies struct {
	KeepNewest  bool   `toml:"keep_newest" json:"keep_newest,omitempty" comment:"Keep the newest copy rather than the first."`
	DateField   string `toml:"date_field" json:"date_field,omitempty" comment:"The field that keep_newest goes by. Empty: date, timestamp or another usual one."`
	Counts      bool   `toml:"counts" json:"counts,omitempty" comment:"Give each survivor duplicate_count: how many documents it stands for."`
	AgainstOnly bool   `toml:"against_only" json:"against_only,omitempty" comment:"Compare only with the protected corpus, and leave the input's own copies."`
	Annotate    bool   `toml:"annotate" json:"annotate" comment:"Remove nothing; add fields that say which documents would go."`
}

// DefaultCopies returns settings that remove all copies but the first.
func DefaultCopies() Copies { return Copies{} }

// Validate returns nil, as all settings are possible.
func (Copies) Validate() error { return nil }

// Stage returns the stage "copies". It works as [Config.Stage] does, with the
// reasons "copy" and "protected_copy".
func (c Copies) Stage() refinedweb.Stage {
	oneBand := Config{Bands: 1, Keep: First, DateField: c.DateField, Counts: c.Counts, AgainstOnly: c.AgainstOnly, Annotate: c.Annotate}
	if c.KeepNewest {
		oneBand.Keep = Newest
	}
	s := &stage{Config: oneBand, name: "copies", reason: "copy", mark: phase.CopyMark, hash: hashWhole}
	return s.build(fingerprint.Of(c), fingerprint.Of(map[string]string{"format": keyFormat()}))
}

func hashWhole(text string, _ wanted) hashes { return hashes{keys: []uint64{xxh3.HashString(text)}} }
