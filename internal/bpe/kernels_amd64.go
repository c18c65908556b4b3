//go:build !purego

package bpe

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func (r *shortRow) mergeGuesses(pairs *pairTable, n int) uint32 {
	if hasAVX2 {
		return mergeGuessesAVX2(r, pairs, n)
	}
	return r.mergeGuessesPortable(pairs, n)
}

func (b *Batch) listWords(masks []uint64) int {
	if hasAVX2 {
		return listWordsBMI(b, masks)
	}
	return b.listWordsPortable(masks)
}

func (t *shortTable) prepare(b *Batch, words int) {
	if hasAVX2 {
		prepareAVX2(t, b, words)
		return
	}
	t.preparePortable(b, words)
}

func (c *Cache[T]) appendHits(dst []T, b *Batch, from, to int) ([]T, int) {
	if !hasAVX2 {
		return c.appendHitsPortable(dst, b, from, to)
	}
	const mostTokens, mostWritten = 7, 16 // for a word
	dst = slices.Grow(dst, mostTokens*(to-from)+mostWritten)
	out := unsafe.Pointer(&dst[:len(dst)+1][len(dst)])
	next, count := copyHitsAVX2(c.short, &c.packing, out, b, from, to)
	return dst[:len(dst)+count], next
}

// mergeGuessesAVX2 is mergeGuessesPortable with the choices in four registers.
//
//go:noescape
func mergeGuessesAVX2(r *shortRow, pairs *pairTable, n int) uint32

// listWordsBMI is listWordsPortable, for one mask or more, with no branch for each word.
//
//go:noescape
func listWordsBMI(b *Batch, masks []uint64) int

// prepareAVX2 is preparePortable with true prefetches.
//
//go:noescape
func prepareAVX2(t *shortTable, b *Batch, words int)

// copyHitsAVX2 unpacks a whole entry for each word, which is quicker than a part of it.
//
//go:noescape
func copyHitsAVX2(t *shortTable, p *packing, out unsafe.Pointer, b *Batch, from, to int) (next, count int)
