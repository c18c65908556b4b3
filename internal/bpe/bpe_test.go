package bpe

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomVocabulary joins tokens of a few letters at random. Unlike a trained one,
// it lists merges before those of their parts, and makes a token in several ways.
func randomVocabulary(rng *rand.Rand, letters string, merges int) Vocabulary {
	v := Vocabulary{Unknown: None}
	ids := map[string]uint32{}
	for b := range v.Bytes {
		v.Bytes[b] = uint32(b)
		v.Texts = append(v.Texts, string([]byte{byte(b)}))
	}
	pick := func() uint32 {
		if made := len(v.Texts) - len(v.Bytes); made > 0 && rng.IntN(3) > 0 {
			return uint32(len(v.Bytes) + rng.IntN(1+rng.IntN(made)))
		}
		return uint32(letters[rng.IntN(len(letters))])
	}
	for len(v.Merges) < merges {
		left, right := pick(), pick()
		text := v.Texts[left] + v.Texts[right]
		if len(text) > 80 {
			continue
		}
		if _, ok := ids[text]; !ok {
			ids[text] = uint32(len(v.Texts))
			v.Texts = append(v.Texts, text)
		}
		v.Merges = append(v.Merges, Merge{left, right, ids[text]})
	}
	if rng.IntN(2) == 0 {
		rng.Shuffle(merges, func(i, j int) { v.Merges[i], v.Merges[j] = v.Merges[j], v.Merges[i] })
	}
	return v
}

// bruteForce is the package comment, step by step.
func bruteForce(v Vocabulary) func(text []byte) []uint32 {
	ranks := map[[2]uint32]int{}
	for rank, merge := range v.Merges {
		ranks[[2]uint32{merge.Left, merge.Right}] = rank
	}
	return func(text []byte) (row []uint32) {
		for _, b := range text {
			row = append(row, v.Bytes[b])
		}
		for {
			best, place := len(v.Merges), 0
			for i := 1; i < len(row); i++ {
				if rank, ok := ranks[[2]uint32(row[i-1:])]; ok && rank < best {
					best, place = rank, i
				}
			}
			if place == 0 {
				return row
			}
			row = slices.Replace(row, place-1, place+1, v.Merges[best].Merged)
		}
	}
}

func randomWord(rng *rand.Rand, letters string) []byte {
	word := make([]byte, 1+rng.IntN(1<<rng.IntN(9)))
	for i := range word {
		word[i] = letters[rng.IntN(len(letters))]
	}
	return word
}

func mustNew(t *testing.T, v Vocabulary) *Model {
	model, err := New(v)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestMergesMatchBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		letters := "abcdef"[:1+rng.IntN(6)]
		v := randomVocabulary(rng, letters, 1<<rng.IntN(12))
		merger, plain := NewMerger[uint32](mustNew(t, v)), bruteForce(v)
		for range 100 {
			word := randomWord(rng, letters)
			if got, want := merger.AppendPiece(nil, word), plain(word); !slices.Equal(got, want) {
				t.Fatalf("%s gives %v, want %v", word, got, want)
			}
		}
	}
}

func TestMergingEqualsItsPortableTwin(t *testing.T) {
	rng, m := rand.New(rand.NewPCG(2, 2)), GPT2()
	wrongGuesses := 0
	for range 20_000 {
		word := randomWord(rng, "etaoinshr =")
		n := min(len(word), shortSymbols)
		a := shortRow{live: 1<<(n+2) - 1}
		for place := range n + 2 {
			a.tokens[place] = edge
			if 1 <= place && place <= n {
				a.tokens[place] = m.Bytes[word[place-1]]
				a.choices[place-1] = m.pairs.guess(pairOf(a.tokens[place-1], a.tokens[place]))<<placeBits | uint32(place-1)
			}
		}
		b := a
		got, want := a.mergeGuesses(&m.pairs, n), b.mergeGuessesPortable(&m.pairs, n)
		if got != want || a.live != b.live || a.tokens != b.tokens {
			t.Fatalf("the twins differ on %q", word)
		}
		wrongGuesses += min(int(got), 1)
	}
	if wrongGuesses == 0 {
		t.Error("no wrong guess was tried")
	}
}

func TestEveryTokenOfGPT2EncodesToItself(t *testing.T) {
	merger := NewMerger[uint16](GPT2())
	for token, text := range GPT2().Texts[:GPT2Tokens] {
		if got := merger.AppendPiece(nil, []byte(text)); !slices.Equal(got, []uint16{uint16(token)}) {
			t.Fatalf("%q gives %v, want %d", text, got, token)
		}
	}
}

func TestCacheGivesWhatWasEncoded(t *testing.T) {
	checkCache[uint16](t, 1<<16)
	checkCache[uint32](t, 1<<16)
	checkCache[uint32](t, MaxTokens)
}

func checkCache[T Token](t *testing.T, vocabulary int) {
	rng, words, encoded := rand.New(rand.NewPCG(3, 3)), 0, 0
	cache := NewCache[T](&Model{Texts: make([]string, vocabulary)})
	encode := func(dst []T, word []byte) []T {
		for i, b := range word {
			dst = append(dst, T(vocabulary-1-(int(b)*7919+i)%vocabulary))
		}
		return dst
	}
	for range 300 {
		var b Batch
		var want []T
		n := 0
		for size := 0; size < BatchBytes-256; n++ {
			word := randomWord(rng, "\x00a"[:1+rng.IntN(2)])
			b.Words[n] = Word{uint16(size), uint16(size + len(word))}
			size += copy(b.Text[size:], word)
			want = encode(want, word)
		}
		words += n
		got := cache.Append(nil, &b, n, func(dst []T, word []byte) []T {
			encoded++
			return encode(dst, word)
		})
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}

		twin := b
		cache.short.preparePortable(&twin, n)
		hits, next := cache.appendHits(nil, &b, 0, n)
		twinHits, twinNext := cache.appendHitsPortable(nil, &twin, 0, n)
		if twin.keys != b.keys || twin.sets != b.sets || next != twinNext || !slices.Equal(hits, twinHits) {
			t.Fatal("the portable twins differ")
		}
	}
	if encoded > words/2 {
		t.Errorf("%d of %d words were encoded", encoded, words)
	}
}

func TestFillCutsWhereTheTableSays(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 1))
	var batch, twin Batch
	for _, share := range []float64{0, 0.01, 0.2, 0.9, 1} {
		var table CutTable
		for pair := range table {
			if rng.Float64() < share {
				table[pair] = 1
			}
		}
		for _, size := range []int{1, 2, 63, 64, 65, 700, BatchBytes - 1, BatchBytes, BatchBytes + 1} {
			text := make([]byte, size)
			for i := range text {
				text[i] = byte(rng.Uint32())
			}
			var want []Word
			masks := make([]uint64, BatchBytes/blockBytes)
			for start := 0; start < size; {
				end := start + 1
				for end < size && table[bytePair(text[end-1], text[end])] == 0 {
					end++
				}
				if got := table.FirstWord(text[start:]); got != end-start {
					t.Fatalf("the first word has %d bytes, want %d", got, end-start)
				}
				if size > BatchBytes && end >= BatchBytes {
					break
				}
				want = append(want, Word{uint16(start), uint16(end)})
				masks[(end-1)/blockBytes] |= 1 << ((end - 1) % blockBytes)
				start = end
			}
			words, twinWords := table.Fill(&batch, text), twin.listWordsPortable(masks)
			if !slices.Equal(batch.Words[:words], want) || !slices.Equal(twin.Words[:twinWords], want) {
				t.Fatalf("%d bytes give %v and %v, want %v", size, batch.Words[:words], twin.Words[:twinWords], want)
			}
		}
	}
}
