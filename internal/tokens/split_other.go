//go:build !amd64 || purego

package tokens

import "github.com/refinedweb-go/refinedweb/internal/bpe"

func split(b *bpe.Batch, size int) int { return splitPortable(b, size) }
