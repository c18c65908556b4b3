//go:build !purego

package minhash

import "golang.org/x/sys/cpu"

func throw(registers []uint32, shingles []uint64, factor, round uint32) {
	if n := len(shingles) &^ 7; n > 0 && cpu.X86.HasAVX2 {
		throwAVX2(registers, shingles[:n], factor, round)
		shingles = shingles[n:]
	}
	throwPortable(registers, shingles, factor, round)
}

// throwAVX2 is throwPortable for a positive multiple of eight shingles.
//
//go:noescape
func throwAVX2(registers []uint32, shingles []uint64, factor, round uint32)

func sweep(registers, factors []uint32, shingles []uint64) {
	if cpu.X86.HasAVX2 {
		sweepAVX2(registers, factors[:len(registers)], shingles)
	} else {
		sweepPortable(registers, factors, shingles)
	}
}

// sweepAVX2 is sweepPortable for whole lanes and at least one shingle.
//
//go:noescape
func sweepAVX2(registers, factors []uint32, shingles []uint64)

func packBits(dst []byte, registers, factors []uint32) {
	if cpu.X86.HasAVX2 {
		packBitsAVX2(dst, registers[:8*len(dst)], factors[:8*len(dst)])
	} else {
		packBitsPortable(dst, registers, factors)
	}
}

// packBitsAVX2 is packBitsPortable for at least one byte.
//
//go:noescape
func packBitsAVX2(dst []byte, registers, factors []uint32)
