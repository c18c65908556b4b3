//go:build !amd64 || purego

package lex

func scanText(src []byte, i int) (ink, end int) { return scanTextPortable(src, i) }

func scanRaw(src []byte, i int) int { return scanRawPortable(src, i) }

func scanAttributes(src []byte, i int) (end int, selfClosing bool) {
	return scanAttributesPortable(src, i)
}
