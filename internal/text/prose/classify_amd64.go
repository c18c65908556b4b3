//go:build !purego

package prose

// classify describes text[:blockSize]. It needs only SSE2, which every amd64 has.
//
//go:noescape
func classify(b *block, text string)
