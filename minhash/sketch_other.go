//go:build !amd64 || purego

package minhash

func throw(registers []uint32, shingles []uint64, factor, round uint32) {
	throwPortable(registers, shingles, factor, round)
}

func sweep(registers, factors []uint32, shingles []uint64) {
	sweepPortable(registers, factors, shingles)
}

func packBits(dst []byte, registers, factors []uint32) { packBitsPortable(dst, registers, factors) }
