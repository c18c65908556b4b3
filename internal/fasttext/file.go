// Package fasttext holds what the langid package and its trainer share: the
// layout of fastText's model files, and the way text becomes matrix rows.
//
// A .bin and a .ftz file have one little-endian layout:
//
//	Header       i32 magic, version
//	Args         12 i32 and one f64
//	Dictionary   i32 size, words, labels; i64 tokens, kept buckets (-1: all)
//	Entries      NUL-ended bytes, i64 count, i8 type; words first, then labels
//	Kept buckets i32 bucket, i32 row
//	Input        u8 quantised, matrix
//	Output       u8 quantised (counts only if the input is too), matrix
//
//	Dense matrix      i64 rows, columns; f32 by row
//	Quantised matrix  u8 has norms; i64 rows, columns; i32 size; codes;
//	                  quantiser; with norms, a code a row and their quantiser
//	Quantiser         i32 dim, parts, width, last width; dim x 256 f32
package fasttext

const (
	magic   = 793712314
	version = 12

	// Supervised is the Args.Model of a classifier.
	Supervised = 3
	// LabelPrefix starts every label in a model trained with default options.
	LabelPrefix = "__label__"
	// EndOfLine is the word that fastText adds to every text.
	EndOfLine = "</s>"
	// Centroids is how many values a code of a quantiser can take.
	Centroids = 256
)

// Loss says how the output matrix gives probabilities.
type Loss int32

// The losses, numbered as in the file.
const (
	HierarchicalSoftmax Loss = iota + 1
	NegativeSampling
	Softmax
	OneVersusAll
)

// Args are the training options, in the file's order.
type Args struct {
	Dim, Window, Epochs, MinCount, Negatives int32
	WordNgrams                               int32
	Loss                                     Loss
	Model                                    int32
	Buckets                                  int32
	MinN, MaxN                               int32
	RateUpdate                               int32
	Sampling                                 float64
}

// Entry is a word or a label, with how often training saw it.
type Entry struct {
	Text  string
	Count int64
}

// Kept places an n-gram bucket that survived pruning. Row counts from the end
// of the words' rows.
type Kept struct{ Bucket, Row int32 }

// File is a supervised model as it is stored.
type File struct {
	Args          Args
	Words, Labels []Entry
	Tokens        int64
	Pruned        bool
	Kept          []Kept
	Input, Output Matrix
}

// InputRows returns how many rows the input matrix has: one for each word, then
// one for each n-gram bucket that is kept.
func (f *File) InputRows() int {
	if f.Pruned {
		return len(f.Words) + len(f.Kept)
	}
	return len(f.Words) + int(f.Args.Buckets)
}

// Matrix is either Dense, or Quantised with optional Norms.
type Matrix struct {
	Rows      int
	Dense     []float32 // rows of Stride(dim) values
	Quantised *Quantised
	Norms     *Quantised // one value a row, by which the row is multiplied
}

// Quantised is a product-quantised matrix. Each row is cut into parts of Width
// columns, the last being LastWidth, and each part is stored as the code of
// its nearest centroid.
type Quantised struct {
	Shape
	Codes     []byte
	Centroids []float32
}

// Shape says how a quantiser cuts rows, in the file's order.
type Shape struct{ Dim, Parts, Width, LastWidth int32 }

// Stride is the length of a row in memory: dim, padded with zeros to whole
// blocks for [AddRows].
func Stride(dim int) int { return (dim + block - 1) / block * block }

// Norm returns the factor of a row.
func (m *Matrix) Norm(row int) float32 {
	if m.Norms == nil {
		return 1
	}
	return m.Norms.Centroids[m.Norms.Codes[row]]
}

// Decode writes a row, times scale, to the start of dst.
func (q *Quantised) Decode(dst []float32, row int, scale float32) {
	parts, width := int(q.Parts), int(q.Width)
	codes := q.Codes[row*parts:][:parts]
	if width == 2 && q.LastWidth == 2 { // fastText's default
		for part, code := range codes {
			v := (*[2]float32)(q.Centroids[2*(part*Centroids+int(code)):])
			*(*[2]float32)(dst[2*part:]) = [2]float32{scale * v[0], scale * v[1]}
		}
		return
	}
	for part, code := range codes {
		n := width
		if part == parts-1 {
			n = int(q.LastWidth)
		}
		for i, v := range q.Centroids[part*Centroids*width+int(code)*n:][:n] {
			dst[part*width+i] = scale * v
		}
	}
}
