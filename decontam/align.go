package decontam

// This file finds the stretch of a text that has the least edit distance to a
// pattern, by Myers's bit-parallel algorithm ("A Fast Bit-Vector Algorithm for
// Approximate String Matching Based on Dynamic Programming", 1999).
//
// The table of distances has a row for each letter of the pattern and a column
// for each letter of the text. Neighbouring cells differ by at most one, so 64
// rows of a column are two words: where the distance rises, and where it falls.
// The table is filled 64 rows at a time, and only the last row is kept.

import "slices"

// An aligner is the scratch space of the search.
type aligner struct {
	equal [256]uint64 // for each letter, the rows that have it
	steps []int8      // along the last row, each cell minus the one before
}

// An alignment is the best place of a pattern in a text.
type alignment struct {
	edits int // letters inserted, deleted or replaced
	end   int // in the text
}

// align returns the first place with the fewest edits, if those are at most limit.
func (a *aligner) align(pattern, text []byte, limit int) (best alignment, ok bool) {
	a.steps = slices.Grow(a.steps[:0], len(text))[:len(text)]
	clear(a.steps) // a match may start anywhere
	rows := 0
	for block := range slices.Chunk(pattern, 64) {
		rows += len(block)
		best = a.advance(block, text, rows)
		if best.edits > limit {
			return alignment{}, false
		}
	}
	return best, true
}

// advance adds the rows of block, which make so many in all, and returns the
// least cell of the last one.
func (a *aligner) advance(block, text []byte, rows int) alignment {
	for row, letter := range block {
		a.equal[letter] |= 1 << row
	}
	var (
		rises, falls = ^uint64(0), uint64(0) // down the current column
		lastRow      = uint(len(block)-1) % 64
		steps        = a.steps[:len(text)]
		distance     = rows
		best         = alignment{edits: rows}
	)
	for column, letter := range text {
		risesAbove := uint64(-steps[column]) >> 63
		fallsAbove := uint64(steps[column]) >> 63
		equal := a.equal[letter]
		vertical := equal | falls
		equal |= fallsAbove
		horizontal := ((equal&rises + rises) ^ rises) | equal
		risesAcross := falls | ^(horizontal | rises)
		fallsAcross := rises & horizontal

		step := int(risesAcross>>lastRow&1) - int(fallsAcross>>lastRow&1)
		steps[column] = int8(step)
		distance += step
		if distance < best.edits {
			best = alignment{distance, column + 1}
		}

		risesAcross = risesAcross<<1 | risesAbove
		fallsAcross = fallsAcross<<1 | fallsAbove
		rises = fallsAcross | ^(vertical | risesAcross)
		falls = risesAcross & vertical
	}
	for _, letter := range block {
		a.equal[letter] = 0
	}
	return best
}
