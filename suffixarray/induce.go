package suffixarray

// While inducing, a slot holds p if suffix p-1 is L-type and ^p if it is S-type,
// so a scan knows without reading the text which slots concern it. 0 is an empty
// slot or the first suffix, and concerns neither.

// A direction mirrors the scan from the right onto the one from the left: XOR
// with it turns a slot's index into a number that grows as the scan goes on, and
// the contents of a slot that concerns the scan into a positive number.
type direction int

const (
	fromLeft  direction = 0
	fromRight direction = -1
)

// induceL places the L-type suffixes, given the LMS ones.
func induceL[C letter, P Position](text []C, b buckets[P], sa []P) {
	copy(b.next, b.bounds)
	last := len(text) - 1 // is induced by the empty suffix, which has no slot
	sa[b.next[text[last]]] = signed(P(last), text[last-1], text[last], fromLeft)
	b.next[text[last]]++
	induce(text, b.next, sa, fromLeft)
}

// induceS places the S-type suffixes, given the L-type ones.
func induceS[C letter, P Position](text []C, b buckets[P], sa []P) {
	for c, end := range b.bounds[1:] {
		b.next[c] = ^(end - 1)
	}
	induce(text, b.next, sa, fromRight)
}

// signed returns what a slot holds for suffix p, which starts with c and follows
// before. After an equal letter it has the type that this scan places.
func signed[C letter, P Position](p P, before, c C, dir direction) P {
	return p ^ P((int64(before)-int64(c)+int64(dir))>>63)
}

// positive returns 1 if p > 0 and 0 otherwise, without a branch.
func positive[P Position](p P) int { return int(uint64(-int64(p)) >> 63) }

// induce is one scan; next holds each bucket's free slot, mirrored.
func induce[C letter, P Position](text []C, next, sa []P, dir direction) {
	start := -len(sa) & int(dir)
	if len(sa) < blocksFrom {
		induceSlots(text, next, sa, start, start+len(sa), dir)
	} else {
		induceBlocks(text, next, sa, start, start+len(sa), dir)
	}
}

// induceSlots scans from start to stop, slot by slot.
func induceSlots[C letter, P Position](text []C, next, sa []P, start, stop int, dir direction) {
	for from := start; from < stop; from++ {
		if p := sa[from^int(dir)] ^ P(dir); p > 0 {
			p--
			c := text[p]
			to := next[c]
			next[c] = to + 1
			sa[int(to)^int(dir)] = signed(p, text[int(p)-positive(p)], c, dir)
		}
	}
}

const blockSlots = 512

// A block is the work that some neighbouring slots give rise to.
type block[C letter, P Position] struct {
	from     [blockSlots]P // the inducing slot, mirrored
	to       [blockSlots]P // the slot to fill
	suffixes [blockSlots]P
	letters  [blockSlots]C
}

// induceBlocks is induceSlots for a text that outgrows the caches, where that
// would wait for one miss after another. It takes a block of slots through each
// step together, in loops whose branches and addresses do not depend on what they
// load, and the misses overlap. Inlined, the loops would run out of registers.
func induceBlocks[C letter, P Position](text []C, next, sa []P, start, stop int, dir direction) {
	var b block[C, P]
	for start < stop {
		end := min(start+blockSlots, stop)
		n := b.collect(sa, start, end, dir)
		b.read(text, n, dir)
		n, reached := b.assign(next, n, end)
		b.write(sa, n, dir)
		induceSlots(text, next, sa, reached, end, dir)
		start = end
	}
}

// collect lists the slots from start to end that concern the scan.
//
//go:noinline
func (b *block[C, P]) collect(sa []P, start, end int, dir direction) (n int) {
	for slot := start; slot < end; slot++ {
		p := sa[slot^int(dir)] ^ P(dir)
		b.from[n&(blockSlots-1)] = P(slot)
		b.suffixes[n&(blockSlots-1)] = p - 1
		n += positive(p)
	}
	return n
}

// read fetches the first letter of each suffix, and the type of the one before.
//
//go:noinline
func (b *block[C, P]) read(text []C, n int, dir direction) {
	for i, p := range b.suffixes[:n] {
		b.letters[i] = text[p] // alone in its loop, so that many are under way at once
	}
	for i, p := range b.suffixes[:n] {
		b.suffixes[i] = signed(p, text[int(p)-positive(p)], b.letters[i], dir)
	}
}

// assign gives each suffix its slot. If one lands inside the block, it stops
// short of that slot, which the scan must see before those that follow.
//
//go:noinline
func (b *block[C, P]) assign(next []P, n, end int) (assigned, reached int) {
	for i, c := range b.letters[:n] {
		if int(b.from[i]) >= end {
			return i, end
		}
		slot := next[c]
		next[c] = slot + 1
		b.to[i] = slot
		if int(slot) < end {
			end = int(slot)
		}
	}
	return n, end
}

// write fills the assigned slots.
//
//go:noinline
func (b *block[C, P]) write(sa []P, n int, dir direction) {
	for i, slot := range b.to[:n] {
		sa[int(slot)^int(dir)] = b.suffixes[i]
	}
}
