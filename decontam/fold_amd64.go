//go:build !purego

package decontam

import "golang.org/x/sys/cpu"

func foldASCII(dst []byte, text string) (written, read int) {
	if !cpu.X86.HasAVX2 {
		return foldASCIIPortable(dst, text)
	}
	return foldASCIIAVX2(dst[:len(text)], text, &setBits)
}

// foldASCIIAVX2 takes 16 bytes at a time, and leaves a shorter rest unread.
//
//go:noescape
func foldASCIIAVX2(dst []byte, text string, setBits *[256][8]byte) (written, read int)

// setBits lists the set bits of each byte: the shuffle that packs what a mask selects.
var setBits = func() (table [256][8]byte) {
	for mask := range table {
		list := table[mask][:0]
		for bit := range byte(8) {
			if mask>>bit&1 == 1 {
				list = append(list, bit)
			}
		}
	}
	return table
}()
