//go:build !amd64 || purego

package inflate

var useAssembly = false

func decodeAssembly(*tables, []byte, int, []byte, int) (newBit, newEnd int) { panic("no assembly") }
