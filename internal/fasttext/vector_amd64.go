package fasttext

// Language models take character n-grams of up to 4, and most of their time goes
// to hashing those. Here that is done for eight characters at once, with no regard
// to words: a space stands for "<" where an n-gram starts, and for ">" where it ends.

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/cpu"
)

const (
	vectorBytes = 2048
	// slack is for the spaces around the text, and for the kernels' last loads and stores.
	slack = 128
)

type vectorScanner struct{ *vectorBuffers }

type vectorBuffers struct {
	text [vectorBytes + slack]byte
	// Two masks have a bit for each byte: it is a space; it starts a character.
	spaces, starts [(vectorBytes + slack) / 8]byte
	// chars holds each character's bytes, from the lowest. A space has a lowest byte
	// of zero, and above it the dictionary's entry for the word that follows.
	chars    [vectorBytes + slack]uint32
	features [4 * (vectorBytes + slack)]uint32

	// For each word: its key and then its entry, and the place in chars of the space before it.
	entries [vectorBytes / 2]uint64
	places  [vectorBytes/2 + 1]uint16
	edges   [vectorBytes + slack]uint16
}

// scan returns the features of some first words of text, and the rest. It takes
// no word of a model, or of a stretch of text, that needs the general way.
func (v *vectorScanner) scan(x *Index, text string) (features []uint32, rest string) {
	if !cpu.X86.HasAVX2 || x.maxN != 4 || x.minN > 2 || x.wordNgrams > 1 || x.words >= 1<<24 || x.buckets >= 1<<30 || !x.plainLabels {
		return nil, text
	}
	batch := text
	if len(batch) > vectorBytes {
		batch = batch[:strings.LastIndexAny(batch[:vectorBytes], " \n")+1]
	}
	if batch == "" || !utf8.ValidString(batch) || strings.Contains(batch, LabelPrefix) || strings.Contains(batch, EndOfLine) {
		return nil, text
	}
	if v.vectorBuffers == nil {
		v.vectorBuffers = new(vectorBuffers)
	}

	size := (len(batch) + 2 + 63) &^ 63 // with a space before, and at least one after
	copy(v.text[1:], batch)
	clear(v.text[1+len(batch) : size+shortWord])
	chars := packChars(v.chars[:], v.spaces[:], v.starts[:], v.text[:size])
	clear(v.chars[chars : chars+16])
	chars -= size - 1 - len(batch) // the padding starts no n-gram
	v.markKnownWords(x, size)

	var singles uint32
	if x.minN <= 1 {
		singles = math.MaxUint32
	}
	n := hashNgrams(v.features[:], v.chars[:chars], singles, x.words, x.buckets, math.MaxUint32/x.buckets)
	return v.features[:n], text[len(batch):]
}

// markKnownWords puts each word's entry into the space before it.
func (b *vectorBuffers) markKnownWords(x *Index, size int) {
	var edges, words, chars int
	previous := uint64(1)
	for at := 0; at < size; at += 64 {
		spaces := binary.LittleEndian.Uint64(b.spaces[at/8:])
		starts := binary.LittleEndian.Uint64(b.starts[at/8:])
		changes := spaces ^ (spaces<<1 | previous)
		previous = spaces >> 63
		for ; changes != 0; changes &= changes - 1 {
			bit := bits.TrailingZeros64(changes)
			b.edges[edges] = uint16(at + bit)
			// A word's end writes the next word's place, which that word's start then corrects.
			b.places[(edges+1)/2] = uint16(chars + bits.OnesCount64(starts<<(63-bit)) - 2)
			edges++
		}
		chars += bits.OnesCount64(starts)
	}
	for ; words < edges/2; words++ {
		word := b.text[b.edges[2*words]:b.edges[2*words+1]]
		if len(word) <= shortWord {
			b.entries[words] = shortKey((*[shortWord]byte)(word[:shortWord]), len(word))
		} else {
			b.entries[words] = xxh3.Hash(word)
		}
	}
	x.dictionary.lookUp(b.entries[:words])
	for i, entry := range b.entries[:words] {
		b.chars[b.places[i]] = uint32(entry) << 8
	}
}

// compressions[m] lists the lanes whose bits are set in m.
//
//nolint:unused // the assembly reads it
var compressions = func() (table [256][8]byte) {
	for mask := range table {
		lanes := table[mask][:0]
		for lane := range byte(8) {
			if mask>>lane&1 != 0 {
				lanes = append(lanes, lane)
			}
		}
	}
	return table
}()

// packChars decodes text, which is UTF-8 and a multiple of 8 bytes, and returns its number of characters.
//
//go:noescape
func packChars(chars []uint32, spaces, starts, text []byte) int

// hashNgrams writes the features that start at each of chars, in fastText's order, and
// returns their number. Spaces must follow chars. Singles is all ones if one character is an n-gram.
//
//go:noescape
func hashNgrams(features, chars []uint32, singles, base, buckets, reciprocal uint32) int
