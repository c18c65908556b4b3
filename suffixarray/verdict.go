package suffixarray

import (
	"math"

	"github.com/refinedweb-go/refinedweb/phase"
)

// A verdict is what is known of a window, a run of MinTokens tokens. Zero says
// that it is unique.
//
// The lowest bit is set for a duplicate. The bits above it hold, for the report,
// the number of copies, which only one of the copies carries. If the window is
// in the protected corpus they hold protectedBit and a source instead.
type verdict uint64

const (
	duplicateBit verdict = 1
	protectedBit verdict = 1 << 50
)

// A source is the place of a protected segment, packed to fit in a verdict.
type source uint64

func newSource(p place, protectedShards int) source {
	return source(p.segment()*uint64(protectedShards) + uint64(p.shard()))
}

func (s source) place(protectedShards int) place {
	return newPlace(int(uint64(s)%uint64(protectedShards)), uint64(s)/uint64(protectedShards))
}

func copiesVerdict(copies uint64) verdict { return verdict(min(copies, math.MaxInt32)) << 1 }
func protectedVerdict(s source) verdict   { return protectedBit | verdict(s)<<1 | duplicateBit }

func (v verdict) duplicate() bool { return v&duplicateBit != 0 }
func (v verdict) protected() bool { return v&protectedBit != 0 }
func (v verdict) source() source  { return source(v &^ protectedBit >> 1) }

func (v verdict) copies() int64 {
	if v.protected() {
		return 0
	}
	return int64(v >> 1)
}

// A policy gives verdicts on sets of equal windows.
type policy struct {
	keepFirst   bool
	againstOnly bool
	// strictShards is the number of shards whose windows get protected verdicts.
	strictShards int
}

func (c Config) policy(l phase.Layout) policy {
	p := policy{keepFirst: c.KeepFirst, againstOnly: c.AgainstOnly}
	if c.StrictProtection || c.AgainstOnly {
		p.strictShards = l.Protected
	}
	return p
}

func (p policy) protects(at place) bool { return at.shard() < p.strictShards }

// verdicts returns the verdicts on the first of some equal windows, which is
// in the given place, and on the later ones.
func (p policy) verdicts(first place, copies uint64) (onFirst, onLater verdict) {
	switch {
	case p.protects(first):
		return 0, protectedVerdict(newSource(first, p.strictShards))
	case p.againstOnly || copies < 2:
		return 0, 0
	case p.keepFirst:
		return copiesVerdict(copies), duplicateBit
	}
	return copiesVerdict(copies) | duplicateBit, duplicateBit
}
