package deflate

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A token is a literal or a match. From the lowest bits up, it holds
//
//	9   the literal, or 256 plus the length less 3
//	7   the distance's symbol, or noDistance
//	16  the distance less 1
type token uint32

const (
	literalSymbols  = 286 // with the end of the block, and the lengths
	distanceSymbols = 30
	endOfBlock      = 256
	noDistance      = 31
	maxCodeBits     = 15
)

// A block is tokens that wait for their Huffman code.
type block struct {
	tokens [1 << 16]token
	size   int
}

// rangeOf returns the symbol for a length or distance, both counted from 0, and its
// extra bits. Each doubling is divided among 2^log symbols.
func rangeOf(value, log int) (symbol, extraBits int) {
	extraBits = max(bits.Len(uint(value))-1-log, 0)
	return extraBits<<log + value>>extraBits, extraBits
}

// lengthSymbol takes the length less 3.
func lengthSymbol(length int) (symbol, extraBits int) {
	if length == maxMatch-3 {
		return literalSymbols - 1, 0
	}
	symbol, extraBits = rangeOf(length, 2)
	return endOfBlock + 1 + symbol, extraBits
}

// distanceTable holds the symbol for each distance below 256, and for each 128 above.
var distanceTable = func() (t [2][256]uint8) {
	for i := range 256 {
		near, _ := rangeOf(i, 1)
		far, _ := rangeOf(i<<7, 1)
		t[0][i] = uint8(near)
		t[1][i] = uint8(far)
	}
	return t
}()

// distanceSymbol takes the distance less 1. It is rangeOf by table.
func distanceSymbol(distance uint16) uint8 {
	far := (255 - uint32(distance)) >> 31 // 1 or 0, without a branch
	return distanceTable[far][uint8(distance>>(7*far&7))]
}

// write writes the block, and empties it.
func (b *block) write(out *bitWriter) {
	var symbolCounts [512]uint32
	var distanceCounts [32]uint32
	for _, t := range b.tokens[:b.size] {
		symbolCounts[t&511]++
		distanceCounts[t>>9&31]++
	}
	var counts [literalSymbols]uint32
	copy(counts[:], symbolCounts[:endOfBlock])
	counts[endOfBlock] = 1
	for length, count := range symbolCounts[256:] {
		symbol, _ := lengthSymbol(length)
		counts[symbol] += count
	}
	literals := buildCodes(counts[:], maxCodeBits)
	distances := buildCodes(distanceCounts[:distanceSymbols], maxCodeBits)

	out.write(code{0b100, 3}) // not the last, and with codes of its own
	writeSizes(out, literals, distances)
	writeTokens(out, b.tokens[:b.size], newTokenCodes(literals, distances))
	out.write(literals[endOfBlock])

	b.size = 0
}

// tokenCodes holds the bits for each half of a token, extra bits included.
type tokenCodes struct {
	first  [512]code
	second [32]struct {
		code         // less the symbol's least distance, so that adding the token's gives the extra bits
		shift uint32 // of the extra bits
	}
}

func newTokenCodes(literals, distances []code) *tokenCodes {
	c := new(tokenCodes)
	copy(c.first[:], literals[:endOfBlock])
	for length := range 256 {
		symbol, extraBits := lengthSymbol(length)
		own := literals[symbol]
		c.first[256+length] = code{own.bits | uint32(length%(1<<extraBits))<<own.size, own.size + uint32(extraBits)}
	}
	least := uint32(0)
	for symbol, own := range distances {
		_, extraBits := rangeOf(int(least), 1)
		c.second[symbol].code = code{own.bits - least<<own.size, own.size + uint32(extraBits)}
		c.second[symbol].shift = own.size
		least += 1 << extraBits
	}
	return c
}

func writeTokens(out *bitWriter, tokens []token, codes *tokenCodes) {
	const maxTokenBytes = 6
	end := len(out.bytes)
	bytes := slices.Grow(out.bytes, maxTokenBytes*len(tokens)+wordBytes)
	bytes = bytes[:cap(bytes)]
	pending, size := out.pending, out.size
	for _, t := range tokens {
		first := codes.first[t&511]
		second := &codes.second[t>>9&31]
		distance := second.bits + uint32(t>>16)<<(second.shift&31)
		pending |= (uint64(first.bits) | uint64(distance)<<(first.size&63)) << (size & 63)
		size += first.size + second.size
		binary.LittleEndian.PutUint64(bytes[end:end+wordBytes], pending)
		end += int(size / 8)
		pending >>= size & 56
		size %= 8
	}
	*out = bitWriter{bytes[:end], pending, size}
}

// A bitWriter appends bits, from the lowest of each byte up.
type bitWriter struct {
	bytes   []byte
	pending uint64
	size    uint32 // of pending, which is less than a byte
}

func (w *bitWriter) write(c code) {
	w.pending |= uint64(c.bits) << w.size
	for w.size += c.size; w.size >= 8; w.size -= 8 {
		w.bytes = append(w.bytes, byte(w.pending))
		w.pending >>= 8
	}
}

// finish reaches a byte boundary with an empty stored block.
func (w *bitWriter) finish(last bool) []byte {
	header := code{size: 3}
	if last {
		header.bits = 1
	}
	w.write(header)
	w.write(code{size: -w.size % 8})
	return append(w.bytes, 0, 0, 0xff, 0xff)
}
