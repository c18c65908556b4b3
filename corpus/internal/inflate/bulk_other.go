//go:build !amd64 || purego

package inflate

var useAssembly = false

// decodeBulk leaves all symbols to [Decoder.decodeSymbols].
func decodeBulk(_ *tables, _ []byte, end int, _ []byte, bit int) (newBit, newEnd int) {
	return bit, end
}
