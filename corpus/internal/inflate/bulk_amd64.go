//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

var useAssembly = cpu.X86.HasBMI2

// decodeAssembly is like decodeGo, and takes slices without their margins.
//
//go:noescape
func decodeAssembly(codes *tables, out []byte, end int, in []byte, bit int) (newBit, newEnd int)
