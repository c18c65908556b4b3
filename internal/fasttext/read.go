package fasttext

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

const (
	// maxWeight is far above any trained weight, and low enough that no sum of
	// products overflows, so that scores are always numbers.
	maxWeight = 1e6
	// maxCount is the count that fastText gives to unbuilt nodes of its tree.
	maxCount = 1e15
	// entryMemory is what a dictionary entry costs besides its text.
	entryMemory = 128
)

// Limits bound what a model may cost.
type Limits struct {
	Bytes int64 // of the file, and of the model in memory
	Dim   int
	Ngram int // longest character or word n-gram
}

// Read parses a supervised model of size bytes. Every size that the file claims
// is checked against the bytes that remain and the limits before it is allocated.
func Read(r io.Reader, size int64, limits Limits) (*File, error) {
	d := &decoder{r: bufio.NewReaderSize(r, 1<<16), left: size, limits: limits}
	if size > limits.Bytes {
		return nil, fmt.Errorf("the file has %d bytes, over max_model_bytes (%d)", size, limits.Bytes)
	}
	f := new(File)
	for _, part := range []struct {
		name string
		read func(*File)
	}{
		{"header", d.header},
		{"dictionary", d.dictionary},
		{"input matrix", d.input},
		{"output matrix", d.output},
	} {
		part.read(f)
		if d.err != nil {
			return nil, fmt.Errorf("%s: %w", part.name, d.err)
		}
	}
	if d.left > 0 {
		return nil, fmt.Errorf("%d stray bytes follow the model", d.left)
	}
	return f, nil
}

// decoder keeps its first error, after which it reads nothing.
type decoder struct {
	r      *bufio.Reader
	left   int64 // unread bytes of the file
	memory int64 // charged so far
	limits Limits
	err    error
}

var errShort = errors.New("the file is cut short")

func (d *decoder) failf(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

// claim reports whether n items fit, at stored bytes each in the rest of the
// file and at decoded bytes each in memory.
func (d *decoder) claim(n, stored, decoded int64) bool {
	switch {
	case n < 0:
		d.failf("negative size %d", n)
	case stored > 0 && n > d.left/stored:
		d.failf("%w: it claims %d items of %d bytes, and %d bytes remain", errShort, n, stored, d.left)
	case n > (d.limits.Bytes-d.memory)/decoded:
		d.failf("the model needs more memory than max_model_bytes (%d)", d.limits.Bytes)
	default:
		d.memory += n * decoded
	}
	return d.err == nil
}

func (d *decoder) fill(b []byte) {
	if d.err != nil {
		return
	}
	n, err := io.ReadFull(d.r, b)
	d.advance(n, err)
}

func (d *decoder) advance(n int, err error) {
	d.left -= int64(n)
	if d.left < 0 || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errShort
	}
	d.err = err
}

// next reads a value of fixed size.
func next[T any](d *decoder) (v T) {
	b := make([]byte, binary.Size(v))
	d.fill(b)
	if d.err == nil {
		_, d.err = binary.Decode(b, binary.LittleEndian, &v)
	}
	return v
}

func (d *decoder) header(f *File) {
	if next[int32](d) != magic {
		d.failf("not a fastText model")
	}
	v := next[int32](d)
	f.Args = next[Args](d)
	a := &f.Args
	if v == 11 {
		a.MaxN = 0 // classifiers of that version never used subwords
	}
	switch {
	case v > version:
		d.failf("format version %d is newer than %d", v, version)
	case a.Model != Supervised:
		d.failf("the file holds word vectors, not a classifier")
	case a.Loss < HierarchicalSoftmax || a.Loss > OneVersusAll:
		d.failf("unknown loss %d", a.Loss)
	case a.Dim < 1 || a.Buckets < 0 || a.MinN < 0 || a.MaxN < 0:
		d.failf("impossible options: dim %d, bucket %d, minn %d, maxn %d", a.Dim, a.Buckets, a.MinN, a.MaxN)
	case int(a.Dim) > d.limits.Dim:
		d.failf("%d dimensions are over max_dimensions (%d)", a.Dim, d.limits.Dim)
	case int(max(a.MaxN, a.WordNgrams)) > d.limits.Ngram:
		d.failf("n-grams of %d are over max_ngram (%d)", max(a.MaxN, a.WordNgrams), d.limits.Ngram)
	case a.Buckets == 0 && (a.MaxN > 0 || a.WordNgrams > 1):
		d.failf("n-grams without buckets")
	}
}

// counts opens the dictionary.
type counts struct {
	Size, Words, Labels int32
	Tokens, Kept        int64
}

func (d *decoder) dictionary(f *File) {
	c := next[counts](d)
	if c.Words < 0 || c.Labels < 1 || c.Words+c.Labels != c.Size {
		d.failf("%d entries cannot be %d words and %d labels", c.Size, c.Words, c.Labels)
	}
	if !d.claim(int64(c.Size), 10, entryMemory) {
		return
	}
	f.Tokens, f.Pruned = c.Tokens, c.Kept >= 0
	f.Words, f.Labels = d.entries(c.Words, 0), d.entries(c.Labels, 1)
	// A pruned model is indexed by a bit and a half for each word and bucket.
	if f.Pruned && d.claim((int64(c.Words)+int64(f.Args.Buckets))/64+1, 0, 12) && d.claim(c.Kept, 8, 20) {
		f.Kept = d.kept(int(c.Kept), f.Args.Buckets)
	}
}

func (d *decoder) entries(n int32, kind byte) []Entry {
	entries := make([]Entry, n)
	var tail [9]byte
	for i := 0; i < len(entries) && d.err == nil; i++ {
		text, err := d.r.ReadString(0)
		d.advance(len(text), err)
		d.fill(tail[:])
		if !d.claim(int64(len(text)), 0, 1) {
			break
		}
		e := Entry{text[:len(text)-1], int64(binary.LittleEndian.Uint64(tail[:]))}
		if tail[8] != kind || e.Count < 0 || e.Count >= maxCount {
			d.failf("entry %.40q has type %d and count %d", e.Text, tail[8], e.Count)
		}
		entries[i] = e
	}
	return entries
}

func (d *decoder) kept(n int, buckets int32) []Kept {
	raw := make([]byte, 8*n)
	d.fill(raw)
	kept := make([]Kept, n)
	seen := make([]uint64, buckets/64+1)
	for i := range kept {
		pair := binary.LittleEndian.Uint64(raw[8*i:])
		k := Kept{Bucket: int32(pair), Row: int32(pair >> 32)}
		if k.Bucket < 0 || k.Bucket >= buckets || k.Row < 0 || int(k.Row) >= n || seen[k.Bucket/64]>>(k.Bucket%64)&1 != 0 {
			d.failf("bucket %d cannot be kept as row %d", k.Bucket, k.Row)
			break
		}
		seen[k.Bucket/64] |= 1 << (k.Bucket % 64)
		kept[i] = k
	}
	return kept
}

func (d *decoder) input(f *File) {
	quantised := next[bool](d)
	if f.Pruned && !quantised {
		d.failf("the model is pruned but not quantised")
	}
	f.Input = d.matrix(quantised, f.InputRows(), int(f.Args.Dim))
}

func (d *decoder) output(f *File) {
	quantised := next[bool](d) && f.Input.Quantised != nil
	f.Output = d.matrix(quantised, len(f.Labels), int(f.Args.Dim))
}

func (d *decoder) matrix(quantised bool, rows, dim int) Matrix {
	m := Matrix{Rows: rows}
	hasNorms := quantised && next[bool](d)
	if size := next[[2]int64](d); size != [2]int64{int64(rows), int64(dim)} {
		d.failf("it claims %d x %d values, and the dictionary needs %d x %d", size[0], size[1], rows, dim)
	}
	stride := Stride(dim)
	if !quantised {
		m.Dense = d.floats(rows, dim, stride)
		return m
	}
	if d.claim(int64(rows), 1, 4*int64(stride)) { // the room to decode it
		m.Quantised = d.quantised(int64(next[int32](d)), rows, dim)
	}
	if hasNorms {
		m.Norms = d.quantised(int64(rows), rows, 1)
	}
	return m
}

func (d *decoder) quantised(size int64, rows, dim int) *Quantised {
	if !d.claim(size, 1, 1) {
		return nil
	}
	q := &Quantised{Codes: make([]byte, size)}
	d.fill(q.Codes)
	q.Shape = next[Shape](d)
	if int(q.Dim) != dim || q.Parts < 1 || q.LastWidth < 1 || q.LastWidth > q.Width ||
		int64(q.Parts-1)*int64(q.Width)+int64(q.LastWidth) != int64(dim) || size != int64(rows)*int64(q.Parts) {
		d.failf("quantiser %+v with %d codes does not fit %d x %d values", q.Shape, size, rows, dim)
	}
	q.Centroids = d.floats(dim, Centroids, Centroids)
	return q
}

// floats reads rows of n values, and lays them out stride apart.
func (d *decoder) floats(rows, n, stride int) []float32 {
	if !d.claim(int64(rows), 4*int64(n), 4*int64(stride)) {
		return nil
	}
	values, raw := make([]float32, rows*stride), make([]byte, 4*n)
	for row := 0; row < rows && d.err == nil; row++ {
		d.fill(raw)
		dst := values[row*stride:][:n]
		for i := range dst {
			v := math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
			if usable := -maxWeight <= v && v <= maxWeight; !usable {
				d.failf("row %d holds the weight %g", row, v)
			}
			dst[i] = v
		}
	}
	return values
}
