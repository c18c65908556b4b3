package minhash

// This file computes thousands of minimum hashes without evaluating thousands
// of hash functions on every shingle, after Dahlgaard, Knudsen and Thorup,
// "Fast Similarity Sketching" (2017).
//
// In each of a fixed number of rounds, every shingle throws a dart at one
// register. The dart's value has the round in its top bits, and a register
// keeps the least value that it is given. So once all registers are hit, later
// rounds can change nothing, and a long text needs few.
//
// Hitting the last few registers by chance would take most of the time. So
// after the rounds comes a sweep, in which each register that is still open
// takes a classic minimum hash over all shingles, with values above any
// dart's. That is a multiplication and a minimum, eight at a time with AVX2.
//
// Either way, what a shingle offers a register depends on these two alone. So
// each register is a true minimum hash, and neither the order of the shingles,
// nor repeats, nor adding them in batches changes the result.

import (
	"math"
	"slices"
)

const (
	// rounds balances darts, which long texts need most of, against the sweep.
	rounds     = 32
	roundShift = 26
	swept      = 1 << 31 // set in the values of the sweep
	// lanes is how many registers the sweep takes at once.
	lanes = 32
)

// A sketch is a set of registers. The slices are padded to whole lanes.
type sketch struct {
	size      int
	registers []uint32
	factors   []uint32 // of each register's hash function in the sweep

	// The open registers, packed for the sweep.
	open, openValues, openFactors []uint32
}

// mix scrambles 64 bits one-to-one, as SplitMix64 does.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

const golden = 0x9e3779b97f4a7c15

// factor returns the i-th of a fixed series of random odd numbers.
func factor(i int) uint32 { return uint32(mix(uint64(i+1)*golden)) | 1 }

func wholeLanes(n int) int { return (n + lanes - 1) / lanes * lanes }

// reset makes s the sketch of the empty set, with size registers.
func (s *sketch) reset(size int) {
	if size != s.size {
		s.size = size
		for _, slice := range []*[]uint32{&s.registers, &s.factors, &s.open, &s.openValues, &s.openFactors} {
			*slice = make([]uint32, wholeLanes(size))
		}
		for i := range s.factors {
			s.factors[i] = factor(rounds + i)
		}
	}
	s.registers[0] = math.MaxUint32
	for n := 1; n < len(s.registers); n *= 2 {
		copy(s.registers[n:], s.registers[:n])
	}
}

func (s *sketch) signature() Signature { return s.registers[:s.size] }

// add adds the hashes of one or more shingles to the set.
// Only the first so many registers come out right.
func (s *sketch) add(shingles []uint64, needed int) {
	rest := s.registers[:needed] // from the first that a later round could change
	for round := range rounds {
		throw(s.registers[:s.size], shingles, factor(round), uint32(round)<<roundShift)
		i := slices.IndexFunc(rest, func(v uint32) bool { return v >= uint32(round+1)<<roundShift })
		if i < 0 {
			return
		}
		rest = rest[i:]
	}
	registers := s.registers[:wholeLanes(needed)]
	if 3*rounds*len(shingles) < 2*s.size { // so many are open that packing them would not pay
		sweep(registers, s.factors, shingles)
	} else {
		s.sweepOpen(registers, shingles)
	}
}

// throwPortable throws one round of darts. The low half of a shingle aims, and
// the high half breaks ties within the round. Inlined, it would run out of
// CPU registers.
//
//go:noinline
func throwPortable(registers []uint32, shingles []uint64, factor, round uint32) {
	for _, shingle := range shingles {
		at := uint64(uint32(shingle)*factor) * uint64(len(registers)) >> 32
		registers[at] = min(registers[at], round|uint32(shingle>>(64-roundShift)))
	}
}

// sweepOpen sweeps only the registers that no dart has hit. Even and odd ones
// keep to even and odd places, as they hash different halves of a shingle.
func (s *sketch) sweepOpen(registers []uint32, shingles []uint64) {
	open := s.open
	even, odd := 0, 1 // the next free places
	for i := 0; i+1 < len(registers); i += 2 {
		open[even] = uint32(i)
		open[odd] = uint32(i + 1)
		even += int(registers[i] / swept * 2)
		odd += int(registers[i+1] / swept * 2)
	}
	// Fill up with registers 0 and 1; sweeping a register again changes nothing.
	open = open[:wholeLanes(max(even, odd-1))]
	for _, from := range [...]int{even, odd} {
		for i := from; i < len(open); i += 2 {
			open[i] = uint32(i % 2)
		}
	}
	values, factors := s.openValues[:len(open)], s.openFactors[:len(open)]
	for i, at := range open {
		values[i] = registers[at]
		factors[i] = s.factors[at]
	}
	sweep(values, factors, shingles)
	for i, at := range open {
		registers[at] = values[i]
	}
}

// sweepPortable lowers each register to the least product of its factor and a
// shingle. Even registers take the low half of the shingle and odd ones the
// high half, so that a band depends on all 64 bits even for a single shingle.
func sweepPortable(registers, factors []uint32, shingles []uint64) {
	for i := 0; i < len(registers); i += 4 {
		r, f := (*[4]uint32)(registers[i:]), (*[4]uint32)(factors[i:])
		var a, b, c, d uint32 = math.MaxUint32, math.MaxUint32, math.MaxUint32, math.MaxUint32
		for _, shingle := range shingles {
			low, high := uint32(shingle), uint32(shingle>>32)
			a = min(a, low*f[0])
			b = min(b, high*f[1])
			c = min(c, low*f[2])
			d = min(d, high*f[3])
		}
		for j, least := range [...]uint32{a, b, c, d} {
			r[j] = min(r[j], swept|least>>1)
		}
	}
}
