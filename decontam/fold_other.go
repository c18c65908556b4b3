//go:build !amd64 || purego

package decontam

func foldASCII(dst []byte, text string) (written, read int) { return foldASCIIPortable(dst, text) }
