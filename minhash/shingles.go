package minhash

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/internal/tokens"
)

// batchShingles bounds the scratch space that a long text needs.
const batchShingles = 1 << 17

// A shingler gives the hashes of a text's shingles, in batches.
type shingler struct {
	config Config
	text   string
	tokens []uint16
	units  []uint64 // hashes of words or of joined tokens; if there are any, they replace tokens
	count  int      // of shingles, with repeats

	shingles []uint64 // of one batch
	current  int      // which that is, or -1
	recent   [1 << 13]uint64
}

// load takes a text, and leaves its pieces unjoined. Rows of emoji or symbols get no units, as they have too few
// shingles to be told apart by them.
func (s *shingler) load(c Config, text string) {
	if c.ZeroNumbers {
		text = zeroNumbers(text)
	}
	s.config = c
	s.text = text
	s.tokens = s.tokens[:0]
	s.units = s.units[:0]
	switch {
	case !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }):
	case c.Unit == Words:
		s.units = tokens.Words(s.units, text)
	default:
		s.tokens = tokens.Append(s.tokens, text)
	}
	s.start(max(len(s.units), len(s.tokens)))
}

// joinPieces makes the shingles of joined tokens (pieces.go), and reports whether that changes them.
func (s *shingler) joinPieces() bool {
	if !hasPieces(s.tokens) {
		return false
	}
	s.units = appendUnits(s.units, s.tokens)
	s.start(len(s.units))
	return true
}

// start prepares for the shingles of so many units. A text that has no shingle
// gets one for all its bytes, and so matches only its copies.
func (s *shingler) start(units int) {
	s.count = units - s.config.Shingle + 1
	s.current = -1
	if s.count < 1 {
		s.shingles = append(s.shingles[:0], xxh3.HashStringSeed(s.text, ^s.config.Seed))
		s.count = 1
		s.current = 0
	}
}

// unload frees what a long text took.
func (s *shingler) unload() {
	s.text = ""
	if cap(s.tokens) > batchShingles || cap(s.units) > batchShingles {
		s.tokens = nil
		s.units = nil
	}
}

func (s *shingler) batches() int { return (s.count + batchShingles - 1) / batchShingles }

// batch returns the i-th batch without most of its repeats. It is good until
// another is asked for.
func (s *shingler) batch(i int) []uint64 {
	if i == s.current {
		return s.shingles
	}
	start := i * batchShingles
	n := min(s.count-start, batchShingles)
	end := start + n + s.config.Shingle - 1
	hashes := slices.Grow(s.shingles[:0], n)[:n]
	if len(s.units) > 0 {
		hashShingles(hashes, s.units[start:end], s.config.Seed)
	} else {
		hashShingles(hashes, s.tokens[start:end], s.config.Seed)
	}
	s.shingles = s.dropRepeats(hashes)
	s.current = i
	return s.shingles
}

// hashShingles fills hashes from as many overlapping windows of units, by a
// rolling polynomial, which on so few bytes is much quicker than XXH3.
func hashShingles[T uint16 | uint64](hashes []uint64, units []T, seed uint64) {
	const base = 0xd1342543de82ef95
	salt := mix(seed + golden)
	width := len(units) - len(hashes) + 1
	var sum uint64
	power := uint64(1) // the weight of the unit that leaves the window
	for _, unit := range units[:width-1] {
		sum = sum*base + uint64(unit)
		power *= base
	}
	entering, leaving := units[width-1:][:len(hashes)], units[:len(hashes)]
	for i := range hashes {
		sum = sum*base + uint64(entering[i])
		hashes[i] = mix(sum ^ salt)
		sum -= power * uint64(leaving[i])
	}
}

// dropRepeats removes most repeats in place. They only cost time, but a text
// that is all repeats would cost a great deal.
func (s *shingler) dropRepeats(shingles []uint64) []uint64 {
	width := min(bits.Len(uint(len(shingles)))+1, bits.Len(uint(len(s.recent)-1)))
	clear(s.recent[:1<<width])
	s.recent[0] = math.MaxUint64 // the one slot where a zero could belong
	n := 0
	for _, shingle := range shingles {
		slot := &s.recent[shingle>>((64-width)&63)%uint64(len(s.recent))]
		shingles[n] = shingle
		if *slot != shingle {
			n++
		}
		*slot = shingle
	}
	return shingles[:n]
}

// zeroNumbers replaces each number with 0. A number is a run of digits of any
// script, with the points and commas between them.
func zeroNumbers(text string) string {
	var zeroed strings.Builder
	for {
		start := strings.IndexFunc(text, unicode.IsDigit)
		if start < 0 {
			break
		}
		zeroed.Grow(len(text))
		zeroed.WriteString(text[:start])
		zeroed.WriteByte('0')
		text = skipNumber(text[start:])
	}
	if zeroed.Len() == 0 {
		return text
	}
	zeroed.WriteString(text)
	return zeroed.String()
}

func skipNumber(text string) string {
	for {
		text = strings.TrimLeftFunc(text, unicode.IsDigit)
		separator, width := utf8.DecodeRuneInString(text)
		next, _ := utf8.DecodeRuneInString(text[width:])
		if !strings.ContainsRune(".,،٫٬", separator) || !unicode.IsDigit(next) {
			return text
		}
		text = text[width:]
	}
}
