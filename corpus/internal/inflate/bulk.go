package inflate

import "encoding/binary"

// The bulk decoders check their bounds once for a few literals and a match, in
// which they may read and write this much.
const (
	inputMargin  = 32
	outputMargin = 3 + 258 + 32
)

// decodeBulk decodes the symbols that need no care: it stops before the end of
// the block, a fault, or the margins. It returns the positions that it reached.
func decodeBulk(codes *tables, out []byte, end int, in []byte, bit int) (newBit, newEnd int) {
	switch {
	case bit/8+inputMargin >= len(in) || end+outputMargin >= len(out):
		return bit, end
	case useAssembly:
		return decodeAssembly(codes, out[:len(out)-outputMargin], end, in[:len(in)-inputMargin], bit)
	}
	return decodeGo(codes, out, end, in, bit)
}

// decodeGo starts each turn with 56 bits or more, and the next symbol at hand.
func decodeGo(codes *tables, out []byte, end int, in []byte, bit int) (newBit, newEnd int) {
	const literalMask, distanceMask = 1<<literalBits - 1, 1<<distanceBits - 1
	bits := bitsAt(in, bit)
	symbol := codes.literals[bits&literalMask]
	for bit>>3+inputMargin < len(in) && end+outputMargin < len(out) {
		if symbol&isLiteral != 0 {
			for range 3 {
				out[end] = byte(symbol.base())
				end++
				bit += symbol.size()
				bits >>= symbol.size()
				symbol = codes.literals[bits&literalMask]
				if symbol&isLiteral == 0 {
					break
				}
			}
			bits = binary.LittleEndian.Uint64(in[bit>>3:bit>>3+8]) >> (bit & 7)
			if symbol&isLiteral != 0 {
				continue
			}
		}
		if symbol&(isPointer|isEnd|isInvalid) != 0 {
			if symbol&isPointer == 0 {
				break
			}
			symbol = lookUp(codes.literals[:], literalBits, bits)
			continue
		}
		length := symbol.value(bits)
		size := symbol.size()
		bits >>= size
		symbol = codes.distances[bits&distanceMask]
		if symbol&isPointer != 0 {
			symbol = lookUp(codes.distances[:], distanceBits, bits)
		}
		distance := symbol.value(bits)
		if distance == 0 || distance > end {
			break
		}
		bit += size + symbol.size()
		bits = binary.LittleEndian.Uint64(in[bit>>3:bit>>3+8]) >> (bit & 7)
		symbol = codes.literals[bits&literalMask]

		const step = 16
		if distance < step {
			copyMatch(out[end-distance:], distance, length)
			end += length
			continue
		}
		for to := end; to < end+length; to += step {
			from := to - distance
			*(*[step]byte)(out[to : to+step]) = *(*[step]byte)(out[from : from+step])
		}
		end += length
	}
	return bit, end
}
