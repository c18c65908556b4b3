package tokens

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAppendCountingCountsEachStretch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"Word, ", "naïve ", "\n\n", "... ", "слово ", strings.Repeat("日本語", 20), strings.Repeat("x", 300), "a ", "\xff"}
	for range 300 {
		var text strings.Builder
		variety := 1 + rng.IntN(len(pieces))
		for range rng.IntN(500) {
			text.WriteString(pieces[rng.IntN(variety)])
		}
		var want []byte
		for _, stretch := range Stretches(text.String()) {
			want = binary.AppendUvarint(want, uint64(len(Append(nil, stretch))))
		}
		tokens, counts := AppendCounting(nil, nil, text.String())
		if !slices.Equal(counts, want) || !slices.Equal(tokens, Append(nil, text.String())) {
			t.Fatalf("%q: the counts are %v, want %v", text.String(), counts, want)
		}
	}
}
