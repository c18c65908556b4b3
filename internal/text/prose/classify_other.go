//go:build !amd64 || purego

package prose

func classify(b *block, text string) { classifyPortably(b, text) }
