//go:build !purego

package tokens

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// merge appends the tokens of a short text.
func (v *vocabulary) merge(dst []uint16, text []byte) []uint16 {
	if len(text) > shortText || !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 || !cpu.X86.HasBMI2 {
		return v.mergePortable(dst, text)
	}
	dst = slices.Grow(dst, len(text))
	return dst[:len(dst)+mergeAVX2(v, dst[len(dst):cap(dst)], text)]
}

// mergeAVX2 is mergePortable with the ranks in two registers. It writes the
// tokens of 1 to 32 bytes to out, and returns their number.
//
//go:noescape
func mergeAVX2(v *vocabulary, out []uint16, text []byte) int
