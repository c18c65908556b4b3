package minhash

// Links are verified by one bit of each of 3,072 minimum hashes, after Li and
// König, "b-Bit Minwise Hashing" (2010). Two texts' bits agree where the hashes
// do, and half the time elsewhere. The estimate of a similarity J so has the
// standard error sqrt((1 - J²) / 3072): 0.014 at 0.6, which is then seven
// errors from 0.7, and 0.011 at 0.8, which is nine.

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	bitCount = 3072
	bitsSize = bitCount / 8
)

// packBitsPortable sets each bit of dst from a register. It is the top bit of a
// product with the register's factor, as a shingle leaves the same low bits in
// all the registers that its darts hit.
func packBitsPortable(dst []byte, registers, factors []uint32) {
	for i := range dst {
		r, f := (*[8]uint32)(registers[8*i:]), (*[8]uint32)(factors[8*i:])
		var packed uint32
		for bit := range r {
			packed |= r[bit] * f[bit] >> 31 << bit
		}
		dst[i] = byte(packed)
	}
}

// agreement returns how many of two texts' bits are equal.
func agreement(a, b []byte) int {
	x, y := (*[bitsSize]byte)(a), (*[bitsSize]byte)(b)
	differ := 0
	for i := 0; i < bitsSize; i += 8 {
		differ += bits.OnesCount64(binary.LittleEndian.Uint64(x[i:]) ^ binary.LittleEndian.Uint64(y[i:]))
	}
	return bitCount - differ
}

// similarity estimates the Jaccard similarity of texts with so many equal bits.
func similarity(agreement int) float64 { return float64(2*agreement-bitCount) / bitCount }

// minAgreement is the inverse of similarity, rounded up.
func minAgreement(similarity float64) int { return int(math.Ceil((1 + similarity) * bitCount / 2)) }
