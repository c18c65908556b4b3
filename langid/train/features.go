package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
	"github.com/refinedweb-go/refinedweb/langid"
)

const (
	// sampleBytes of the examples decide the features, which bounds the memory of counting them.
	sampleBytes = 128 << 20
	// maxWordBytes keeps sentences of scripts without spaces out of the dictionary.
	maxWordBytes = 48

	minBuckets = 1 << 14
	maxBuckets = 2_000_000
	minDim     = 16
	maxDim     = 64
)

// chooseFeatures returns a model without weights. Its words and n-grams are the
// commonest in the sample, so pruning comes before training and costs nothing.
func (c Config) chooseFeatures(ctx context.Context, examples Examples) (*fasttext.File, error) {
	model := &fasttext.File{Args: fasttext.Args{
		Dim:        int32(cmp.Or(c.Dim, min(max(fasttext.Stride(len(examples.Labels)), minDim), maxDim))),
		Epochs:     int32(c.Epochs),
		MinCount:   int32(c.MinCount),
		WordNgrams: int32(c.WordNgrams),
		Loss:       fasttext.Softmax,
		Model:      fasttext.Supervised,

		// Classifiers use none of these, and fastText writes these values.
		Window: 5, Negatives: 5, RateUpdate: 100, Sampling: 1e-4,
	}}
	size, err := c.chooseWords(ctx, model, examples)
	if err != nil {
		return nil, err
	}
	if c.MaxN == 0 && size.inLongWords > size.bytes/3 { // as in Chinese, where hardly a "word" occurs twice
		c.MinN = 1
		c.MaxN = 3
	}
	model.Args.MinN = int32(c.MinN)
	model.Args.MaxN = int32(c.MaxN)
	if c.WordNgrams > 1 || c.MaxN > 0 {
		ngrams := int64(c.WordNgrams-1)*model.Tokens + int64(c.MaxN)*size.bytes/3
		model.Args.Buckets = int32(cmp.Or(int64(c.Buckets), min(max(ngrams, minBuckets), maxBuckets)))
	}
	if c.Quantise {
		if err := c.chooseNgrams(ctx, model, examples); err != nil {
			return nil, err
		}
	}
	bytes := 4 * int64(model.InputRows()) * int64(fasttext.Stride(int(model.Args.Dim)))
	if limit := langid.DefaultLimits().MaxModelBytes; bytes > limit {
		return nil, fmt.Errorf("the model would take %d bytes, and the limit is %d: lower dim or buckets", bytes, limit)
	}
	return model, nil
}

// sample calls visit on the first examples, up to sampleBytes of text.
func sample(ctx context.Context, examples Examples, visit func(Example)) error {
	left := sampleBytes
	for example, err := range examples.All {
		if err := cmp.Or(err, context.Cause(ctx), example.validate(len(examples.Labels))); err != nil {
			return err
		}
		visit(example)
		left -= len(example.Text)
		if left <= 0 {
			break
		}
	}
	return nil
}

// A sampleSize counts the bytes of the sample's words.
type sampleSize struct{ bytes, inLongWords int64 }

// chooseWords fills the dictionary with words and labels.
func (c Config) chooseWords(ctx context.Context, model *fasttext.File, examples Examples) (size sampleSize, err error) {
	counts := map[string]*int64{}
	labels := make([]float64, len(examples.Labels))
	var texts int64
	err = sample(ctx, examples, func(example Example) {
		texts++
		for _, share := range example.Target {
			labels[share.Label] += float64(share.Probability)
		}
		for word := range fasttext.Words(example.Text) {
			model.Tokens++
			size.bytes += int64(len(word))
			if len(word) > maxWordBytes {
				size.inLongWords += int64(len(word))
			} else if count := counts[word]; count != nil {
				*count++
			} else if !strings.HasPrefix(word, fasttext.LabelPrefix) {
				counts[strings.Clone(word)] = new(int64(1))
			}
		}
	})
	if err != nil {
		return size, err
	}
	delete(counts, fasttext.EndOfLine)
	var words []fasttext.Entry
	for word, count := range counts {
		if *count >= int64(c.MinCount) {
			words = append(words, fasttext.Entry{Text: word, Count: *count})
		}
	}
	slices.SortFunc(words, func(a, b fasttext.Entry) int {
		if a.Count != b.Count {
			return cmp.Compare(b.Count, a.Count)
		}
		return strings.Compare(a.Text, b.Text)
	})
	// Every text has the end of its line, whose row so serves as the bias.
	model.Words = append([]fasttext.Entry{{Text: fasttext.EndOfLine, Count: texts}}, words[:min(len(words), c.MaxWords)]...)
	for i, label := range examples.Labels {
		model.Labels = append(model.Labels, fasttext.Entry{Text: fasttext.LabelPrefix + label, Count: int64(labels[i])})
	}
	return size, nil
}

// chooseNgrams prunes the buckets to the commonest.
func (c Config) chooseNgrams(ctx context.Context, model *fasttext.File, examples Examples) error {
	scanner := fasttext.NewIndex(model).NewScanner()
	counts := make([]int64, model.InputRows())
	err := sample(ctx, examples, func(example Example) {
		scanner.Scan(example.Text, func(rows []uint32) {
			for _, row := range rows {
				counts[row]++
			}
		})
	})
	if err != nil {
		return err
	}
	counts = counts[len(model.Words):]
	if c.MinN <= 1 && c.MaxN > 0 {
		// Single characters tell Chinese from Japanese. Those of ASCII say little, and would cost a quarter of the time.
		for char := range rune(128) {
			counts[fasttext.Hash(string(char))%uint32(len(counts))] = 0
		}
	}
	var buckets []int
	for bucket, count := range counts {
		if count > 0 {
			buckets = append(buckets, bucket)
		}
	}
	slices.SortStableFunc(buckets, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	buckets = buckets[:min(len(buckets), c.MaxNgrams)]
	slices.Sort(buckets) // the order that fasttext.Index gives to rows
	model.Pruned = true
	for row, bucket := range buckets {
		model.Kept = append(model.Kept, fasttext.Kept{Bucket: int32(bucket), Row: int32(row)})
	}
	return nil
}
