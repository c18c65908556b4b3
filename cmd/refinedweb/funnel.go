package main

import (
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/tokenizer"
)

// recentCounts is a direct-mapped cache. A slot holds a text's hash, with its count in the low bits.
var recentCounts [1 << 14]atomic.Uint64

// countTokens counts GPT-2's tokens for the funnel. Stage after stage asks about
// the same short windows of a document, so it remembers the recent ones.
func countTokens(text string) int {
	const countBits = 1<<12 - 1
	hash := xxh3.HashString(text)
	slot := &recentCounts[hash%uint64(len(recentCounts))]
	if entry := slot.Load(); entry&^countBits == hash&^countBits {
		return int(entry & countBits)
	}
	count := tokenizer.GPT2().Count(text)
	if count <= countBits {
		slot.Store(hash&^countBits | uint64(count))
	}
	return count
}
