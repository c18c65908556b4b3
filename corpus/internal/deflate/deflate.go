// Package deflate encodes DEFLATE (RFC 1951) from one slice into another.
//
// Text has a short match every few bytes, so an ordinary encoder spends its time
// on branches that cannot be predicted. This one has three passes with next to
// none. The first finds a candidate match for every position, the second chooses
// between matches and literals, and the third writes those in a Huffman code.
package deflate

import (
	"encoding/binary"
	"math/bits"
)

const (
	history   = 32 << 10 // how far back a match can reach, and how much is taken at a time
	minMatch  = 4
	maxMatch  = 258
	wordBytes = 8
	hashBits  = 15
	// A block, which has a Huffman code of its own, ends once it has so many tokens.
	blockTokens = 24 << 10
)

// An Encoder holds the memory for one call at a time. Its zero value is ready.
// Its arrays are sized so that a uint16 indexes them without a check.
type Encoder struct {
	// window is the history, then the input in hand, then room to read past that.
	window [2*history + 2*wordBytes + maxMatch]byte
	// short and long hold the last place in a window of each hash of 4 and 7 bytes.
	short, long [1 << hashBits]uint16
	candidates  [history + 1]uint16 // for each position, an earlier one
	block       block
}

// Append appends to dst the blocks that give src, and depend on nothing else. They
// end on a byte boundary. Unless they are the last, others can follow in the stream.
func (e *Encoder) Append(dst, src []byte, last bool) []byte {
	clear(e.window[:])
	clear(e.short[:])
	clear(e.long[:])
	if len(src) > 0 {
		e.window[0] = ^src[0] // the first byte's candidate lies before the stream, and must fail
	}
	out := bitWriter{bytes: dst}
	for len(src) > 0 {
		size := copy(e.window[history:2*history], src)
		src = src[size:]
		e.findCandidates(size)
		e.choose(uint(size))
		if e.block.size >= blockTokens || len(src) == 0 {
			e.block.write(&out)
		}
		copy(e.window[:history], e.window[history:])
	}
	return out.finish(last)
}

func (e *Encoder) word(at uint16) uint64 {
	return binary.LittleEndian.Uint64(e.window[int(at) : int(at)+wordBytes])
}

// findCandidates gives each position the last one with the same 7 bytes, or else
// the last whose 4 bytes have the same hash.
func (e *Encoder) findCandidates(size int) {
	const odd = 0x9e3779b185ebca87
	const shortFactor, longFactor = odd << 32 % (1 << 64), odd << 8 % (1 << 64) // which ignore the later bytes
	for i := range min(size, history) {
		at := uint16(history + i)
		word := e.word(at)
		short := &e.short[word*shortFactor>>(64-hashBits)]
		long := &e.long[word*longFactor>>(64-hashBits)]
		candidate := inReach(*short, at)
		better := inReach(*long, at)
		*short = at
		*long = at
		if (e.word(better)^word)<<8 == 0 {
			candidate = better
		}
		e.candidates[i] = candidate
	}
}

// inReach returns the place in the history of at that an entry stands for. The
// bytes there are unrelated if the entry is older than that.
func inReach(entry, at uint16) uint16 { return at - history + (entry-at)%history }

// common returns how many bytes two places share, up to a word.
func (e *Encoder) common(a, b uint16) int {
	return bits.TrailingZeros64(e.word(a)^e.word(b)) / 8
}

// choose takes each match, unless the next position has a longer one.
func (e *Encoder) choose(size uint) {
	b := &e.block
	count := b.size
	for i := uint(0); i < min(size, history); {
		at := uint16(history + i)
		candidate := e.candidates[i]
		length := e.common(at, candidate)
		next := e.common(at+1, e.candidates[i+1])
		if length == wordBytes {
			length = e.longMatch(int(at), int(candidate))
		}
		if length > int(size-i) { // which is rare, and so cheaper than min
			length = int(size - i)
		}
		distance := at - candidate - 1
		match := token(256+length-3) | token(distanceSymbol(distance))<<9 | token(distance)<<16
		literal := token(e.window[at]) | noDistance<<9
		// A mask chooses, since the compiler would make a branch of an if.
		isLiteral := int((int64(length-next) | int64(length-minMatch)) >> 63)
		b.tokens[uint16(count)] = match ^ (match^literal)&token(isLiteral)
		count++
		i += uint(length ^ (length^1)&isLiteral)
	}
	b.size = count
}

// longMatch returns how many bytes two places share whose first words are equal.
func (e *Encoder) longMatch(at, candidate int) int {
	for length := wordBytes; length < maxMatch; length += wordBytes {
		differ := binary.LittleEndian.Uint64(e.window[at+length:]) ^ binary.LittleEndian.Uint64(e.window[candidate+length:])
		if differ != 0 {
			return min(length+bits.TrailingZeros64(differ)/8, maxMatch)
		}
	}
	return maxMatch
}
