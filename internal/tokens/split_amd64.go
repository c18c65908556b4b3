//go:build !purego

package tokens

import (
	"golang.org/x/sys/cpu"

	"github.com/refinedweb-go/refinedweb/internal/bpe"
)

func split(b *bpe.Batch, size int) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 {
		return splitAVX2(&b.Text[0], size, &b.Words[0])
	}
	return splitPortable(b, size)
}

// splitAVX2 sees the words as a list of edges, each a start or an end in turn.
//
//go:noescape
func splitAVX2(text *byte, size int, words *bpe.Word) int
