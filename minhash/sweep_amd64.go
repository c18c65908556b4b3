//go:build !purego

package minhash

import "golang.org/x/sys/cpu"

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
