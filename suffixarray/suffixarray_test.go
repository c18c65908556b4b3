package suffixarray

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// checkIndex compares Build and LCP, at both widths, with sorting and counting.
func checkIndex[S Symbol](t *testing.T, text []S) {
	t.Helper()
	order, shared := make([]int, len(text)), make([]int, len(text))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(text[a:], text[b:]) })
	for i := 1; i < len(order); i++ {
		a, b := text[order[i-1]:], text[order[i]:]
		for shared[i] < min(len(a), len(b)) && a[shared[i]] == b[shared[i]] {
			shared[i]++
		}
	}
	defer func(table, blocks int) { tableFrom, blocksFrom = table, blocks }(tableFrom, blocksFrom)
	for range 2 {
		checkWidth[int32](t, text, order, shared)
		checkWidth[int64](t, text, order, shared)
		tableFrom, blocksFrom = 0, 0 // as for a long text
	}
}

func checkWidth[P Position, S Symbol](t *testing.T, text []S, order, shared []int) {
	t.Helper()
	same := func(a P, b int) bool { return int(a) == b }
	sa, err := Build[P](text)
	if err != nil || !slices.EqualFunc(sa, order, same) {
		t.Fatalf("Build(%v) = %v, %v; want %v", text, sa, err, order)
	}
	if lcp := LCP(text, sa); !slices.EqualFunc(lcp, shared, same) {
		t.Fatalf("LCP(%v) = %v; want %v", text, lcp, shared)
	}
}

// randomText strings together words from a small random vocabulary, with runs
// and copies, so that recursion goes deep. The extreme values are likely.
func randomText[S Symbol](rng *rand.Rand) []S {
	alphabet := []S{0, ^S(0), ^S(0) - 1}
	for range rng.IntN(1 << rng.IntN(8)) {
		alphabet = append(alphabet, S(rng.Uint32()>>rng.IntN(32)))
	}
	words := make([][]S, 1+rng.IntN(1<<rng.IntN(7)))
	for i := range words {
		for range 1 + rng.IntN(6) {
			letter := alphabet[rng.IntN(len(alphabet))]
			words[i] = append(words[i], slices.Repeat([]S{letter}, 1+rng.IntN(1<<rng.IntN(4)))...)
		}
	}
	var text []S
	size := rng.IntN(1 << rng.IntN(13))
	for len(text) < size {
		text = append(text, words[rng.IntN(len(words))]...)
		if rng.IntN(30) == 0 {
			from := rng.IntN(len(text))
			text = append(text, text[from:min(from+200, len(text))]...)
		}
	}
	return text[:size]
}

func TestIndexEqualsBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 400 {
		checkIndex(t, randomText[byte](rng))
		checkIndex(t, randomText[byte](rng))
		checkIndex(t, randomText[uint16](rng))
		checkIndex(t, randomText[uint32](rng))
	}
}

func TestIndexOfEveryShortText(t *testing.T) {
	for size := range 9 {
		for code := range int(math.Pow(3, float64(size))) {
			text := make([]byte, size)
			for i := range text {
				text[i], code = byte(code%3), code/3
			}
			checkIndex(t, text)
		}
	}
}

func TestIndexOfFibonacciWords(t *testing.T) {
	for a, b := []byte("a"), []byte("ab"); len(b) < 5000; a, b = b, slices.Concat(b, a) {
		checkIndex(t, b)
	}
}

// An array is right if each suffix is below the next in its first byte, or else
// in the rank of what follows that.
func TestIndexOfRealText(t *testing.T) {
	text := []byte(strings.Join(shardTexts(t), "\n"))[:4<<20]
	sa, err := Build[int32](text)
	if err != nil {
		t.Fatal(err)
	}
	rank := make([]int, len(text)+1)
	for i, p := range sa {
		rank[p] = i + 1
	}
	for i := 1; i < len(sa); i++ {
		if p, q := sa[i-1], sa[i]; cmp.Or(cmp.Compare(text[p], text[q]), cmp.Compare(rank[p+1], rank[q+1])) >= 0 {
			t.Fatalf("suffix %d is sorted before %d", p, q)
		}
	}
}

func FuzzBuild(f *testing.F) {
	f.Add([]byte("mississippi"))
	f.Add(slices.Repeat([]byte("\xff\x00\xfe\xff\xff"), 40))
	f.Fuzz(func(t *testing.T, text []byte) { checkIndex(t, text[:min(len(text), 2000)]) })
}
