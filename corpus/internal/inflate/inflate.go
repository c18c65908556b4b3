// Package inflate decodes DEFLATE (RFC 1951) from one slice into another.
//
// A stream is a series of blocks. Each is stored, or is Huffman codes for literal
// bytes and for matches, which copy earlier output. Decoding straight into the
// caller's slice, with no reader or ring of history between, and with tables that
// give a symbol and its extra bits in one lookup, is what makes it fast.
//
// The whole state between two symbols is a bit position. So a decoder that runs
// out of input or room leaves the symbol untouched, and goes on there when it is
// called again.
package inflate

import (
	"encoding/binary"
	"errors"
)

// History is how far back a match can reach.
const History = 32 << 10

// Why [Decoder.Decode] stops before the end of the stream.
var (
	ErrNeedInput = errors.New("the input has run out")
	ErrNeedRoom  = errors.New("the output is full")
	ErrCorrupt   = errors.New("it is not valid DEFLATE")
)

// A Decoder holds its place in a stream. Its zero value is at the start of one.
type Decoder struct {
	place
	own   tables // of the current block, if it has its own codes
	codes *tables
}

type place struct {
	bit    int // in the input
	block  blockKind
	last   bool // the block ends the stream
	stored int  // bytes left of a stored block
}

type blockKind int

const (
	betweenBlocks blockKind = iota
	storedBlock
	codedBlock
)

// Reset starts a new stream.
func (d *Decoder) Reset() { d.place = place{} }

// Decode continues the stream from in, into out[start:]. The stream's earlier
// output, or its last [History] bytes, must be out[:start]. Bytes of out past
// the end of the output may be overwritten.
//
// It returns where the output ends, and how many bytes of in it is done with.
// The error is nil at the end of the stream.
func (d *Decoder) Decode(out []byte, start int, in []byte) (end, used int, err error) {
	end = start
	for err == nil {
		switch {
		case d.block == storedBlock:
			end, err = d.copyStored(out, end, in)
		case d.block == codedBlock:
			end, err = d.decodeSymbols(out, end, in)
		case d.last:
			return end, (d.bit + 7) / 8, nil
		default:
			err = d.readBlockHeader(in)
		}
	}
	used = d.bit / 8
	d.bit %= 8
	return end, used, err
}

// bitsAt returns at least 56 bits from a position on, with zeros past the end.
func bitsAt(in []byte, bit int) uint64 {
	if at := bit >> 3; at+8 <= len(in) {
		return binary.LittleEndian.Uint64(in[at:]) >> (bit & 7)
	}
	var padded [8]byte
	copy(padded[:], in[min(bit>>3, len(in)):])
	return binary.LittleEndian.Uint64(padded[:]) >> (bit & 7)
}

func (d *Decoder) readBlockHeader(in []byte) (err error) {
	bits := bitsAt(in, d.bit)
	next := place{bit: d.bit + 3, block: codedBlock, last: bits&1 == 1}
	switch bits >> 1 & 3 {
	case 0:
		next.block = storedBlock
		next.bit = (next.bit + 7) &^ 7
		length := bitsAt(in, next.bit)
		next.stored = int(uint16(length))
		next.bit += 32
		if uint16(length) != ^uint16(length>>16) {
			err = ErrCorrupt
		}
	case 1:
		d.codes = fixedCodes()
	case 2:
		d.codes = &d.own
		next.bit, err = d.own.read(in, next.bit)
	default:
		err = ErrCorrupt
	}
	if next.bit > 8*len(in) {
		return ErrNeedInput
	}
	if err == nil {
		d.place = next
	}
	return err
}

func (d *Decoder) copyStored(out []byte, end int, in []byte) (int, error) {
	rest := in[d.bit/8:]
	n := copy(out[end:], rest[:min(len(rest), d.stored)])
	d.bit += 8 * n
	d.stored -= n
	switch {
	case d.stored == 0:
		d.block = betweenBlocks
		return end + n, nil
	case n == len(rest):
		return end + n, ErrNeedInput
	}
	return end + n, ErrNeedRoom
}

// decodeSymbols decodes the rest of a coded block.
func (d *Decoder) decodeSymbols(out []byte, end int, in []byte) (int, error) {
	codes := d.codes
	d.bit, end = decodeBulk(codes, out, end, in, d.bit)
	for bit := d.bit; ; d.bit = bit {
		bits := bitsAt(in, bit)
		symbol := lookUp(codes.literals[:], literalBits, bits)
		bit += symbol.size()
		if symbol&(isLiteral|isEnd|isInvalid) != 0 {
			switch {
			case bit > 8*len(in):
				return end, ErrNeedInput
			case symbol&isInvalid != 0:
				return end, ErrCorrupt
			case symbol&isEnd != 0:
				d.bit = bit
				d.block = betweenBlocks
				return end, nil
			case end == len(out):
				return end, ErrNeedRoom
			}
			out[end] = byte(symbol.base())
			end++
			continue
		}
		length := symbol.value(bits)
		bits >>= symbol.size()
		symbol = lookUp(codes.distances[:], distanceBits, bits)
		bit += symbol.size()
		distance := symbol.value(bits)
		switch {
		case bit > 8*len(in):
			return end, ErrNeedInput
		case distance == 0 || distance > end:
			return end, ErrCorrupt
		case length > len(out)-end:
			return end, ErrNeedRoom
		}
		copyMatch(out[end-distance:], distance, length)
		end += length
	}
}

// copyMatch repeats the start of out at distance.
func copyMatch(out []byte, distance, length int) {
	for end := distance; end < distance+length; { // a match may overlap itself
		end += copy(out[end:distance+length], out[:end])
	}
}
