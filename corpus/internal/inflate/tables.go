package inflate

import (
	"math/bits"
	"sync"
)

// A table is indexed by the next bits of input. A code longer than that has an
// entry that points to a second table, which its further bits index.
const (
	literalBits  = 11
	distanceBits = 8
	lengthBits   = 7 // of the code in which the other codes' lengths are sent
	maxCodeBits  = 15

	literalSymbols  = 288
	distanceSymbols = 32
	endOfBlock      = 256
)

// tables decode one block. Each has room for the second tables of any code.
// The assembly knows this layout.
type tables struct {
	literals  [4096]entry // and the lengths of matches
	distances [1024]entry
}

// An entry decodes one symbol. From the lowest bits up, it holds
//
//	8   the bits of the code and of the extra bits after it
//	4   the bits of the code alone; in a pointer, the bits that index its table
//	4   flags
//	16  the literal, the least length or distance, or where a second table starts
//
// An invalid distance has the value 0.
type entry uint32

const (
	isInvalid entry = 1 << (12 + iota)
	isEnd
	isPointer
	isLiteral
)

func (e entry) size() int      { return int(e & 63) }
func (e entry) codeBits() uint { return uint(e >> 8 & 15) }
func (e entry) base() int      { return int(e >> 16) }

// value returns the length or distance, given the bits that start with its code.
func (e entry) value(bits uint64) int {
	return e.base() + int(bits&(1<<e.size()-1)>>e.codeBits())
}

func lookUp(table []entry, tableBits uint, bits uint64) entry {
	e := table[bits&(1<<tableBits-1)]
	if e&isPointer != 0 {
		return table[e.base()+int(bits>>tableBits&(1<<e.codeBits()-1))]
	}
	return e
}

// meanings holds each symbol's entry, before the length of its code is added.
var meanings = func() (m struct {
	literals  [literalSymbols]entry
	distances [distanceSymbols]entry
}) {
	for literal := range endOfBlock {
		m.literals[literal] = entry(literal)<<16 | isLiteral
	}
	m.literals[endOfBlock] = isEnd
	fillRanges(m.literals[257:285], 3, 4)
	m.literals[285] = 258 << 16
	m.literals[286] = isInvalid
	m.literals[287] = isInvalid
	fillRanges(m.distances[:30], 1, 2)
	return m
}()

// fillRanges numbers the lengths or distances from first. After the first two
// groups of symbols, each group has one more extra bit.
func fillRanges(symbols []entry, first, group int) {
	for i := range symbols {
		extra := max(i/group-1, 0)
		symbols[i] = entry(first<<16 | extra)
		first += 1 << extra
	}
}

var fixedCodes = sync.OnceValue(func() *tables {
	var lengths [literalSymbols + distanceSymbols]uint8
	for symbol := range lengths {
		switch {
		case symbol >= literalSymbols:
			lengths[symbol] = 5
		case symbol < 144 || symbol >= 280:
			lengths[symbol] = 8
		case symbol < 256:
			lengths[symbol] = 9
		default:
			lengths[symbol] = 7
		}
	}
	t := new(tables)
	t.build(lengths[:literalSymbols], lengths[literalSymbols:])
	return t
})

// lengthOrder is the order in which the lengths of the code for lengths are sent.
var lengthOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// read builds the tables from a block's header, and returns the position of the
// last bit that it looked at.
func (t *tables) read(in []byte, bit int) (int, error) {
	counts := bitsAt(in, bit)
	literals := int(counts&31) + 257
	distances := int(counts>>5&31) + 1
	bit += 14
	var lengthLengths [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:counts>>10&15+4] {
		lengthLengths[symbol] = uint8(bitsAt(in, bit) & 7)
		bit += 3
	}
	var table [1 << lengthBits]entry
	if literals > 286 || distances > 30 || !buildTable(table[:], lengthBits, lengthLengths[:], meanings.literals[:]) {
		return bit, ErrCorrupt
	}
	var lengths [literalSymbols + distanceSymbols]uint8
	bit, ok := readLengths(lengths[:literals+distances], &table, in, bit)
	if !ok || lengths[endOfBlock] == 0 || !t.build(lengths[:literals], lengths[literals:][:distances]) {
		return bit, ErrCorrupt
	}
	return bit, nil
}

// readLengths reads the run-length coded lengths of a block's codes.
func readLengths(lengths []uint8, table *[1 << lengthBits]entry, in []byte, bit int) (end int, ok bool) {
	for i := 0; i < len(lengths); {
		bits := bitsAt(in, bit)
		symbol := table[bits&(1<<lengthBits-1)]
		bit += symbol.size()
		bits >>= symbol.size()
		run := 1
		switch length := symbol.base(); {
		case symbol&isInvalid != 0, length == 16 && i == 0:
			return bit, false
		case length < 16:
			lengths[i] = uint8(length)
		case length == 16: // the length before, again
			run = 3 + int(bits&3)
			bit += 2
			for j := i; j < min(i+run, len(lengths)); j++ {
				lengths[j] = lengths[i-1]
			}
		case length == 17: // zeros
			run = 3 + int(bits&7)
			bit += 3
		default:
			run = 11 + int(bits&127)
			bit += 7
		}
		i += run
		if i > len(lengths) {
			return bit, false
		}
	}
	return bit, true
}

func (t *tables) build(literals, distances []uint8) bool {
	return buildTable(t.literals[:], literalBits, literals, meanings.literals[:]) &&
		buildTable(t.distances[:], distanceBits, distances, meanings.distances[:])
}

// buildTable fills a table for the canonical Huffman code in which each symbol
// has the given length, and reports whether there is such a code.
func buildTable(table []entry, tableBits int, lengths []uint8, meanings []entry) bool {
	var counts [maxCodeBits + 1]int
	for _, length := range lengths {
		counts[length&15]++
	}
	var next [maxCodeBits + 1]int // where the next symbol of each length goes in sorted
	used := 0
	unused := 1 // of the codes of each length in turn
	for length := 1; length <= maxCodeBits; length++ {
		next[length] = used
		used += counts[length]
		unused = 2*unused - counts[length]
	}
	// As in zlib, a code may leave room only if it has no symbol, or one of one bit.
	if unused != 0 && (used > 1 || used != counts[1]) {
		return false
	}
	next[0] = used
	var sorted [literalSymbols]entry
	for symbol, length := range lengths {
		sorted[next[length&15]] = meanings[symbol] + entry(length)<<8 + entry(length)
		next[length&15]++
	}

	// Codes are sent from their top bit down, so a table's index is a code reversed.
	// The table for n+1 bits starts as two copies of that for n.
	symbols := sorted[:used]
	code := uint16(0) // the next one, in the top bits
	table[0] = isInvalid | 1
	for length := 1; length <= tableBits; length++ {
		copy(table[1<<(length-1):1<<length], table)
		for _, symbol := range symbols[:counts[length]] {
			table[bits.Reverse16(code)] = symbol
			code += 1 << (16 - length)
		}
		symbols = symbols[counts[length]:]
	}
	addSecondTables(table, tableBits, symbols, code)
	return true
}

// addSecondTables enters the symbols whose codes, from code on, are longer than
// the first table's index. Those that share an index are neighbours, and the last
// of them is the longest.
func addSecondTables(table []entry, tableBits int, symbols []entry, code uint16) {
	start := 1 << tableBits
	for len(symbols) > 0 {
		count := 0
		for room := 1 << (16 - tableBits); room > 0; count++ {
			room -= 1 << (16 - symbols[count].codeBits())
		}
		secondBits := int(symbols[count-1].codeBits()) - tableBits
		table[bits.Reverse16(code)] = entry(start<<16|secondBits<<8) | isPointer
		second := table[start:][:1<<secondBits]
		for _, symbol := range symbols[:count] {
			step := 1 << (int(symbol.codeBits()) - tableBits)
			for i := int(bits.Reverse16(code)) >> tableBits; i < len(second); i += step {
				second[i] = symbol
			}
			code += 1 << (16 - symbol.codeBits())
		}
		symbols = symbols[count:]
		start += len(second)
	}
}
