package bpe

// BatchBytes is the most text that a Batch holds.
const BatchBytes = 1024

// A Batch is a short text, cut into words, on its way through a cache. Each
// pass over it is a loop without hard branches, so that waits for memory overlap.
type Batch struct {
	Text  [BatchBytes + 128]byte // with room to read whole vectors past the end
	Words [BatchBytes + 32]Word  // with room to write past the last

	keys [BatchBytes]key
	sets [BatchBytes + 1]uint32
	sum  uint64 // of nothing useful; it keeps the early loads from being optimised away
}

// A Word is a range of a batch's text.
type Word struct{ Start, End uint16 }

// Append appends the tokens of the first so many words of a batch, from the
// cache or else from encode.
func (c *Cache[T]) Append(dst []T, b *Batch, words int, encode EncodeFunc[T]) []T {
	c.Prepare(b, words)
	return c.AppendRange(dst, b, 0, words, encode)
}

// Prepare readies the first so many words of a batch for [Cache.AppendRange].
func (c *Cache[T]) Prepare(b *Batch, words int) { c.short.prepare(b, words) }

// AppendRange is [Cache.Append] for the prepared words in [from, to).
func (c *Cache[T]) AppendRange(dst []T, b *Batch, from, to int, encode EncodeFunc[T]) []T {
	for i := from; i < to; i++ {
		dst, i = c.appendHits(dst, b, i, to)
		if i == to {
			break
		}
		if word := b.Text[b.Words[i].Start:b.Words[i].End]; len(word) <= shortWord {
			dst = c.appendShort(dst, b.keys[i], word, encode)
		} else {
			dst = c.appendLong(dst, word, encode)
		}
	}
	return dst
}

// preparePortable fills the batch's keys and sets, and starts to load the sets from memory.
func (t *shortTable) preparePortable(b *Batch, words int) {
	var sum uint64
	for i := range min(words, BatchBytes) {
		start, end := uint(b.Words[i].Start), uint(b.Words[i].End)
		k := keyOf((*[shortWord + 1]byte)(b.Text[start%BatchBytes:]), end-start)
		set := k.set()
		b.keys[i] = k
		b.sets[i] = uint32(set)
		sum += t[set][0].key.lo
	}
	b.sum = sum
}

// appendHitsPortable appends the tokens of the words in [from, to), as long as
// each has them in the front of its set, and returns the first that has not.
func (c *Cache[T]) appendHitsPortable(dst []T, b *Batch, from, to int) ([]T, int) {
	for i := from; i < to; i++ {
		entry := &c.short[b.sets[i]%(1<<shortBits)][0]
		if entry.key != b.keys[i] || entry.count == manyTokens {
			return dst, i
		}
		dst = c.unpack(dst, entry.tokens[:], entry.count)
	}
	return dst, to
}
