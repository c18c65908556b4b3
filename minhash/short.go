package minhash

// A short text would spend nearly all its time and scratch space on 9,000 hashes
// and 450 keys. Once links are verified, bands need only find the similar pairs,
// and no longer tell them from the others, so far fewer do: 32 bands of 8 find
// 99.7% of pairs at 0.8, where 450 bands of 20 find 99.5%.
//
// A short text gets only these short bands. A somewhat longer one, which could
// be similar to it, gets both kinds. A long one gets only the full bands.

const (
	shortBands = 32
	shortRows  = 8

	// A short text has at most so many shingles and bytes.
	shortShingles = 256
	shortBytes    = 2048
	// nearShortShingles is the most that a text has if it is 0.7 similar to a short one.
	nearShortShingles = shortShingles * 10 / 7
)

// suitsShortBands reports whether the short bands stand in well for the full
// ones. Other bands or a lower threshold are taken at their word.
func (c Config) suitsShortBands() bool {
	usual := Default()
	return c.Bands == usual.Bands && c.Rows == usual.Rows && c.Verify >= usual.Verify
}

// shortKeys returns the keys of the short bands. On so few registers, the sweep
// alone is quicker than darts.
func (s *signer) shortKeys(shingles []uint64) []uint64 {
	s.short.reset(shortBands * shortRows)
	sweep(s.short.registers, s.short.factors, shingles)
	return s.short.signature().keys(shortRows)
}
