package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
)

// chooseFeatures returns a model without weights. Its words and n-grams are the
// commonest in the samples, so pruning comes before training and costs nothing.
func chooseFeatures(samples *sampler, s settings) *fasttext.File {
	f := &fasttext.File{Args: fasttext.Args{
		Dim: int32(s.dim), Buckets: int32(s.buckets), MinN: 1, MaxN: 4, WordNgrams: 1,
		Loss: fasttext.Softmax, Model: fasttext.Supervised,
		Window: 5, Epochs: 1, MinCount: 1, Negatives: 5, RateUpdate: 100, Sampling: 1e-4, // unused in prediction
	}}
	for _, l := range samples.languages {
		if l.label != unlisted {
			f.Labels = append(f.Labels, fasttext.Entry{Text: fasttext.LabelPrefix + l.label, Count: int64(l.weight * 1e6)})
		}
	}

	scanner := fasttext.NewIndex(f).NewScanner() // without words, so a row is a bucket
	words, buckets := map[string]int64{}, make([]int64, s.buckets)
	for range s.samples / 16 {
		text := samples.next().text
		for word := range strings.FieldsFuncSeq(text, fasttext.IsSpace) {
			if len(word) <= 24 && word != fasttext.EndOfLine && !strings.HasPrefix(word, fasttext.LabelPrefix) {
				words[word]++
				f.Tokens++
			}
		}
		scanner.Scan(text, func(rows []uint32) {
			for _, bucket := range rows {
				buckets[bucket]++
			}
		})
	}
	// Single characters tell Chinese from Japanese. Those of ASCII say little, and would cost a quarter of the time.
	for c := range rune(128) {
		if !fasttext.IsSpace(c) {
			buckets[fasttext.Hash(string(c))%uint32(s.buckets)] = 0
		}
	}

	words[fasttext.EndOfLine] = f.Tokens
	for _, word := range commonest(words, s.words) {
		f.Words = append(f.Words, fasttext.Entry{Text: word, Count: words[word]})
	}
	f.Pruned = true
	kept := commonest(maps.Collect(slices.All(buckets)), s.ngrams)
	for row, bucket := range slices.Sorted(slices.Values(kept)) { // the order that fasttext.Index gives to rows
		f.Kept = append(f.Kept, fasttext.Kept{Bucket: int32(bucket), Row: int32(row)})
	}
	return f
}

func commonest[K cmp.Ordered](counts map[K]int64, n int) []K {
	maps.DeleteFunc(counts, func(_ K, count int64) bool { return count < 2 })
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b K) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	return keys[:min(n, len(keys))]
}
