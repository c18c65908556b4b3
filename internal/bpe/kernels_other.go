//go:build !amd64 || purego

package bpe

func (r *shortRow) mergeGuesses(pairs *pairTable, n int) uint32 {
	return r.mergeGuessesPortable(pairs, n)
}

func (t *shortTable) prepare(b *Batch, words int) { t.preparePortable(b, words) }

func (c *Cache[T]) appendHits(dst []T, b *Batch, from, to int) ([]T, int) {
	return c.appendHitsPortable(dst, b, from, to)
}

func (b *Batch) listWords(masks []uint64) int { return b.listWordsPortable(masks) }
