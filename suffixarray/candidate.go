package suffixarray

import (
	"encoding/binary"
	"slices"
)

// A candidate is a segment that may share windows with others, as it is stored:
//
//	candidate = u64(place) u24(copies) u8(windows) u16(token)*
type candidate []byte

const (
	candidateHeader = 12
	copiesBits      = 24
)

var le = binary.LittleEndian

// appendCandidate appends the candidate that has the given stored tokens.
func appendCandidate(dst []byte, p place, copies int64, tokens []byte, length int) candidate {
	windows := len(tokens)/2 - length + 1
	dst = le.AppendUint64(dst, uint64(p))
	dst = le.AppendUint32(dst, uint32(min(copies, 1<<copiesBits-1))|uint32(windows)<<copiesBits)
	return append(dst, tokens...)
}

func (c candidate) place() place   { return place(le.Uint64(c)) }
func (c candidate) copies() uint32 { return le.Uint32(c[8:]) % (1 << copiesBits) }
func (c candidate) windows() int   { return int(c[11]) }
func (c candidate) tokens() []byte { return c[candidateHeader:] }

// size needs only the header.
func (c candidate) size(length int) int { return candidateHeader + 2*(c.windows()+length-1) }

func (c candidate) window(i, length int) []byte { return c.tokens()[2*i:][:2*length] }

// minimizer is computed anew, as storing it would add a fifth to a compressed candidate.
func (c candidate) minimizer(length int) uint64 {
	return minimizerOfWindow(appendLoaded(make([]uint16, 0, 64), c.window(0, length)))
}

// eachCandidate calls use on each of the candidates that stand end to end in records.
func eachCandidate(records []byte, length int, use func(candidate)) {
	for len(records) > 0 {
		size := candidate(records).size(length)
		use(records[:size])
		records = records[size:]
	}
}

// appendStored appends tokens as files hold them.
func appendStored(dst []byte, tokens []uint16) []byte {
	dst = slices.Grow(dst, 2*len(tokens))
	for ; len(tokens) >= 4; tokens = tokens[4:] {
		dst = le.AppendUint64(dst, uint64(tokens[0])|uint64(tokens[1])<<16|uint64(tokens[2])<<32|uint64(tokens[3])<<48)
	}
	for _, token := range tokens {
		dst = le.AppendUint16(dst, token)
	}
	return dst
}

// appendLoaded is the inverse of appendStored.
func appendLoaded(dst []uint16, stored []byte) []uint16 {
	for ; len(stored) >= 2; stored = stored[2:] {
		dst = append(dst, le.Uint16(stored))
	}
	return dst
}
