package filters

// This file finds what a text repeats, comparing lines and tokens by 64-bit keys.
//
// Counting the n-grams of nine sizes one by one would cost nine table look-ups
// for each token. But an (n+1)-gram can occur twice only if both n-grams in it
// do, so each size looks only at the survivors of the size before. In prose,
// little is left by the 5-grams.

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/refinedweb-go/refinedweb/internal/reuse"
	"github.com/refinedweb-go/refinedweb/internal/text/prose"
)

const (
	longestTopGram = 4
	longestGram    = 10
)

// A finder holds the buffers for one text at a time.
type finder struct {
	// spread scatters keys over slots. It is random so that no page can be
	// written to fill one slot; results do not depend on it.
	spread uint64

	keys   []uint64 // the items to compare
	first  []uint32 // for each item, the earliest that equals it
	copies []uint32 // for each earliest item, how many equal it
	slots  []uint32 // open-addressed table of item numbers, from 1
	sieve  []uint8  // small counts or flags, for sift and repeated

	starts []uint32 // for each n-gram, its first token
	before []uint32 // for each token, the characters in all earlier tokens
	batch  [256]prose.Token

	lines, paragraphs []block
}

var finders = sync.Pool{New: func() any { return &finder{spread: rand.Uint64() | 1} }}

// A block is a line or a paragraph.
type block struct {
	key   uint64
	chars int
}

// A tally counts blocks, and those among them that repeat an earlier one.
type tally struct{ total, repeats, repeatChars int }

// blocks tallies the lines and paragraphs of text and counts its characters,
// of which a line ending is one and a blank line has none.
func (f *finder) blocks(text string) (lines, paragraphs tally, chars int) {
	f.lines = f.lines[:0]
	f.paragraphs = f.paragraphs[:0]
	previous := -1
	for line := range prose.Lines(text) {
		b := block{prose.Key(line.Text), prose.Chars(line.Text)}
		f.lines = append(f.lines, b)
		if line.Number == previous+1 {
			p := &f.paragraphs[len(f.paragraphs)-1]
			*p = block{pair(p.key, b.key), p.chars + 1 + b.chars}
		} else {
			f.paragraphs = append(f.paragraphs, b)
		}
		previous = line.Number
		chars += b.chars + min(len(text)-line.End(), 1)
	}
	return f.tally(f.lines), f.tally(f.paragraphs), chars
}

func (f *finder) tally(blocks []block) tally {
	f.keys = f.keys[:0]
	for _, b := range blocks {
		f.keys = append(f.keys, b.key)
	}
	f.group()
	t := tally{total: len(blocks)}
	for i, b := range blocks {
		if f.first[i] != uint32(i) {
			t.repeats++
			t.repeatChars += b.chars
		}
	}
	return t
}

// nGrams returns, for each n, the characters in the commonest n-gram (up to
// longestTopGram) or in the repeated n-grams (beyond).
func (f *finder) nGrams(text string) (chars [longestGram + 1]int) {
	f.readPairs(text)
	f.sift()
	for n := 2; n <= longestGram && len(f.keys) > 1; n++ {
		f.group()
		if n <= longestTopGram {
			chars[n] = f.commonest(n)
		} else {
			chars[n] = f.repeated(n)
		}
		f.lengthen()
	}
	return chars
}

// pair is the key of one item followed by another.
func pair(a, b uint64) uint64 { return bits.RotateLeft64(a*0x9e3779b97f4a7c15, 29) + b }

// readPairs makes the items the 2-grams of text, after one that opens it.
func (f *finder) readPairs(text string) {
	likely := len(text) / 4
	f.keys = slices.Grow(f.keys[:0], likely)
	f.before = append(slices.Grow(f.before[:0], likely), 0)
	var previous uint64
	var chars uint32
	for text != "" {
		var tokens []prose.Token
		tokens, text = prose.Scan(f.batch[:], text)
		keys := extend(&f.keys, len(tokens))
		before := extend(&f.before, len(tokens))
		for i, token := range tokens {
			chars += token.Chars
			keys[i] = pair(previous, token.Key)
			before[i] = chars
			previous = token.Key
		}
	}
}

// sift drops most 2-grams that occur once. It has no branch to mispredict,
// which makes it several times cheaper than grouping them.
func (f *finder) sift() {
	keys := f.keys[min(len(f.keys), 1):]
	shift, size := tableSize(6 * len(keys))
	f.sieve = reuse.Zeroed(f.sieve, size)
	sieve, spread := f.sieve, f.spread
	for _, key := range keys {
		seen := &sieve[key*spread>>shift]
		*seen = *seen&1<<1 | 1 // 1 for once, 3 for more often
	}
	starts := reuse.Resized(f.starts, len(keys))
	kept := 0
	for i, key := range keys {
		keys[kept] = key
		starts[kept] = uint32(i)
		kept += int(sieve[key*spread>>shift] >> 1)
	}
	f.keys = append(f.keys[:0], keys[:kept]...)
	f.starts = starts[:kept]
}

// group finds the equal keys with a hash table, and fills first and copies.
func (f *finder) group() {
	keys := f.keys
	shift, size := tableSize(2 * len(keys))
	f.slots = reuse.Zeroed(f.slots, size)
	f.first = reuse.Resized(f.first, len(keys))
	f.copies = reuse.Zeroed(f.copies, len(keys))
	slots, first, copies := f.slots, f.first, f.copies
	for i, key := range keys {
		at := key * f.spread >> shift
		for slots[at] != 0 && keys[slots[at]-1] != key {
			at = (at + 1) & uint64(size-1)
		}
		if slots[at] == 0 {
			slots[at] = uint32(i + 1)
		}
		first[i] = slots[at] - 1
		copies[first[i]]++
	}
}

// commonest returns the length of the commonest n-gram, joined by spaces, times
// its occurrences. Among equals it takes the earliest.
func (f *finder) commonest(n int) int {
	most := slices.Max(f.copies)
	if most < 2 {
		return 0
	}
	start := f.starts[slices.Index(f.copies, most)]
	return (f.chars(start, n) + n - 1) * int(most)
}

// repeated walks the n-grams. At one that it has met before, it adds the
// characters of its tokens and jumps past it.
func (f *finder) repeated(n int) (chars int) {
	f.sieve = reuse.Zeroed(f.sieve, len(f.starts))
	met := f.sieve
	next := 0 // the first token after the last repeat
	for i, start := range f.starts {
		if int(start) < next {
			continue
		}
		if met[f.first[i]] != 0 {
			chars += f.chars(start, n)
			next = int(start) + n
		}
		met[f.first[i]] = 1
	}
	return chars
}

// chars returns the characters in n tokens.
func (f *finder) chars(start uint32, n int) int { return int(f.before[int(start)+n] - f.before[start]) }

// lengthen replaces the n-grams by the (n+1)-grams that may occur twice.
func (f *finder) lengthen() {
	keys, starts, first, copies := f.keys, f.starts, f.first, f.copies
	kept := 0
	leftRepeats := oneIf(copies[0] > 1)
	for i := 1; i < len(keys); i++ {
		start := starts[i-1]
		rightRepeats := oneIf(copies[first[i]] > 1)
		keys[kept] = pair(uint64(first[i-1]), uint64(first[i]))
		starts[kept] = start
		kept += leftRepeats & rightRepeats & oneIf(starts[i] == start+1)
		leftRepeats = rightRepeats
	}
	f.keys = keys[:kept]
	f.starts = starts[:kept]
}

// oneIf compiles without a branch.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// tableSize returns a power of two above n, and the shift that brings a hash below it.
func tableSize(n int) (shift uint, size int) {
	width := uint(bits.Len(uint(n) | 1))
	return (64 - width) & 63, 1 << width
}

// extend lengthens a buffer by n elements of any value, and returns those.
func extend[T any](buf *[]T, n int) []T {
	old := len(*buf)
	*buf = slices.Grow(*buf, n)[:old+n]
	return (*buf)[old:]
}
