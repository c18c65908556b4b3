//go:build !amd64 || purego

package minhash

func sweep(registers, factors []uint32, shingles []uint64) {
	sweepPortable(registers, factors, shingles)
}
