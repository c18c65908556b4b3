//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

var useAssembly = cpu.X86.HasBMI2

// The assembly checks its bounds once for up to two literals and a match, in
// which it may read and write this much.
const (
	inputMargin  = 32
	outputMargin = 2 + 258 + 32
)

// decodeBulk decodes the symbols that need no care: it stops before the end of
// the block, a fault, or the margins. It returns the positions that it reached.
func decodeBulk(codes *tables, out []byte, end int, in []byte, bit int) (newBit, newEnd int) {
	if !useAssembly || bit/8+inputMargin >= len(in) || end+outputMargin >= len(out) {
		return bit, end
	}
	return decodeBMI2(codes, out[:len(out)-outputMargin], end, in[:len(in)-inputMargin], bit)
}

//go:noescape
func decodeBMI2(codes *tables, out []byte, end int, in []byte, bit int) (newBit, newEnd int)
