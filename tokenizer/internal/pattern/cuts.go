package pattern

import (
	"iter"
	"math/bits"
	"unicode/utf8"
)

// A Cut says what a pattern does between two neighbouring bytes, in any text.
type Cut uint8

const (
	// Crossed means that a match may span the place, or depend on what follows it.
	Crossed Cut = iota
	// Clear means that the two halves of a text have the matches of the whole.
	Clear
	// Boundary is Clear, and a match surely starts or ends there.
	Boundary
)

// Cuts returns the cut between any two bytes of valid UTF-8, by first and second.
func (p *Pattern) Cuts() *[256][256]Cut {
	// By the class before the place, the classes after it that give each cut.
	var clearBefore, boundaryBefore [maxClasses]uint64
	sure := p.sureClasses()
	for class := 1; class < p.classes; class++ {
		clearBefore[class] = p.clearAfter(class)
		boundaryBefore[class] = clearBefore[class]
		if sure>>class&1 == 0 {
			boundaryBefore[class] &= sure
		}
	}

	cuts := new([256][256]Cut)
	ending, starting := p.classesByByte()
	for first := range cuts {
		isClear, isBoundary := ^uint64(0), ^uint64(0)
		for class := range members(ending[first]) {
			isClear &= clearBefore[class]
			isBoundary &= boundaryBefore[class]
		}
		for second, after := range starting {
			switch {
			case ending[first] == 0 || after == 0: // inside a character
			case after&^isBoundary == 0:
				cuts[first][second] = Boundary
			case after&^isClear == 0:
				cuts[first][second] = Clear
			}
		}
	}
	return cuts
}

// clearAfter returns the classes that act like the end of the text when they
// follow the given one.
func (p *Pattern) clearAfter(before int) uint64 {
	set := ^uint64(0)
	for row := 0; row < len(p.next); row += p.classes {
		state := p.next[row+before].state()
		for class := range p.classes {
			if p.next[state+class] != p.next[state+endOfText] {
				set &^= 1 << class
			}
		}
	}
	return set
}

// sureClasses returns the classes that start a match whatever follows them.
func (p *Pattern) sureClasses() uint64 {
	set := ^uint64(0)
	for class := range p.classes {
		state := p.next[p.start()+class].state()
		for after := range p.classes {
			move := p.next[state+after]
			if !move.matched() {
				set &^= 1 << class
			}
		}
	}
	return set
}

// classesByByte returns the classes of the characters that end in each byte,
// and of those that start with it.
func (p *Pattern) classesByByte() (ending, starting [256]uint64) {
	for b, class := range p.ofByte[:p.multibyte] {
		ending[b] = 1 << class
		starting[b] = 1 << class
	}
	if p.multibyte == len(p.ofByte) {
		return ending, starting
	}
	for i, in := range p.intervals {
		if in.first < utf8.RuneSelf {
			continue
		}
		for r := in.first; r <= min(p.last(i), in.first+0x3f); r++ {
			ending[0x80|r&0x3f] |= 1 << in.class
		}
		for b := leadByte(in.first); b <= leadByte(p.last(i)); b++ {
			starting[b] |= 1 << in.class
		}
	}
	return ending, starting
}

// leadByte returns the first byte of a character of two or more.
func leadByte(r rune) rune {
	switch {
	case r < 1<<11:
		return 0xc0 | r>>6
	case r < 1<<16:
		return 0xe0 | r>>12
	}
	return 0xf0 | r>>18
}

func members(set uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; set != 0; set &= set - 1 {
			if !yield(bits.TrailingZeros64(set)) {
				return
			}
		}
	}
}
