//go:build !amd64 || purego

package tokens

// merge appends the tokens of a short text.
func (v *vocabulary) merge(dst []uint16, text []byte) []uint16 { return v.mergePortable(dst, text) }
