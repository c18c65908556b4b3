//go:build !purego

package lex

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPCLMULQDQ

// The vector functions read whole blocks only. Each returns a negative offset
// where the portable function has to answer.

//go:noescape
func scanTextAVX2(src []byte, i int) (ink, end int)

//go:noescape
func scanRawAVX2(src []byte, i int) int

// scanAttributesAVX2 answers only if every value is in double quotes, directly
// after an equals sign that is directly after a name.
//
//go:noescape
func scanAttributesAVX2(src []byte, i int) int

func scanText(src []byte, i int) (ink, end int) {
	if hasVectors {
		if ink, end := scanTextAVX2(src, i); end >= 0 {
			return ink, end
		}
	}
	return scanTextPortable(src, i)
}

func scanRaw(src []byte, i int) int {
	if hasVectors {
		if at := scanRawAVX2(src, i); at >= 0 {
			return at
		}
	}
	return scanRawPortable(src, i)
}

func scanAttributes(src []byte, i int) (end int, selfClosing bool) {
	if hasVectors {
		if end := scanAttributesAVX2(src, i); end >= 0 {
			return end, src[end-1] == '/'
		}
	}
	return scanAttributesPortable(src, i)
}
