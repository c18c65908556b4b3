package langid

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
)

// Limits bound what a model file may cost. A file past one is refused before
// the memory that it asks for is allocated. A limit of 0 means its default.
type Limits struct {
	MaxModelBytes int64 `toml:"max_model_bytes" json:"max_model_bytes" comment:"Refuse a model that takes more bytes than this, on disk or in memory."`
	MaxDimensions int   `toml:"max_dimensions" json:"max_dimensions" comment:"Refuse a model with longer vectors than this."`
	MaxNgram      int   `toml:"max_ngram" json:"max_ngram" comment:"Refuse a model with longer character or word n-grams than this."`
}

// DefaultLimits allows 8 GiB, 4,096 dimensions and n-grams of 32.
func DefaultLimits() Limits {
	return Limits{MaxModelBytes: 8 << 30, MaxDimensions: 4096, MaxNgram: 32}
}

func (l Limits) validate() error {
	if l.MaxModelBytes < 0 || l.MaxDimensions < 0 || l.MaxNgram < 0 {
		return fmt.Errorf("max_model_bytes, max_dimensions and max_ngram are %d, %d and %d; none may be negative",
			l.MaxModelBytes, l.MaxDimensions, l.MaxNgram)
	}
	return nil
}

// Prediction is a label and the model's probability for it.
type Prediction struct {
	// Label has no "__label__" prefix.
	Label string `json:"label"`
	// Score is from 0 to 1, or up to about 1.0001: fastText adds 1e-5 to each
	// probability that it multiplies.
	Score float64 `json:"score"`
}

// Model is a supervised fastText model. It is safe for concurrent use.
type Model struct {
	index   *fasttext.Index
	input   []float32
	output  *output
	labels  []string
	sha256  string
	scratch sync.Pool
}

// scratch is the memory of one prediction.
type scratch struct {
	scanner *fasttext.Scanner
	hidden  []float32
	scores  []float32
	best    ranking
}

// Load reads a .bin or .ftz model within [DefaultLimits].
func Load(path string) (*Model, error) { return DefaultLimits().Load(path) }

// Load reads a .bin or .ftz model within the limits.
func (l Limits) Load(path string) (*Model, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("model %s: not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	defer file.Close()
	m, err := l.read(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", path, err)
	}
	return m, nil
}

func (l Limits) read(r io.Reader, size int64) (*Model, error) {
	digest := sha256.New()
	usual := DefaultLimits()
	f, err := fasttext.Read(io.TeeReader(r, digest), size, fasttext.Limits{
		Bytes: cmp.Or(l.MaxModelBytes, usual.MaxModelBytes),
		Dim:   cmp.Or(l.MaxDimensions, usual.MaxDimensions),
		Ngram: cmp.Or(l.MaxNgram, usual.MaxNgram),
	})
	if err != nil {
		return nil, err
	}
	m := &Model{index: fasttext.NewIndex(f), output: newOutput(f), sha256: hex.EncodeToString(digest.Sum(nil))}
	m.input = m.index.Input(f)
	for _, label := range f.Labels {
		m.labels = append(m.labels, strings.TrimPrefix(label.Text, fasttext.LabelPrefix))
	}
	stride := fasttext.Stride(int(f.Args.Dim))
	m.scratch.New = func() any {
		return &scratch{scanner: m.index.NewScanner(), hidden: make([]float32, stride), scores: make([]float32, len(m.labels))}
	}
	return m, nil
}

// Labels returns the model's labels, in the order of its file.
func (m *Model) Labels() []string { return slices.Clone(m.labels) }

// SHA256 returns the checksum of the model's file, in hexadecimal.
func (m *Model) SHA256() string { return m.sha256 }

// Predict returns the k likeliest labels of text, best first, or all of them if
// k is negative. They are what the fastText program gives for the text on one
// line, so a model with hierarchical softmax leaves out labels under 1e-5.
func (m *Model) Predict(text string, k int) []Prediction {
	if k < 0 {
		k = len(m.labels)
	}
	s := m.scratch.Get().(*scratch)
	defer m.scratch.Put(s)
	if k == 0 || !m.average(s, text) {
		return nil
	}
	s.best = ranking{k: k, heap: s.best.heap[:0]}
	m.output.rank(s)
	predictions := make([]Prediction, len(s.best.heap))
	for i, c := range s.best.sorted() {
		predictions[i] = Prediction{m.labels[c.label], float64(fasttext.Exp(c.logScore))}
	}
	return predictions
}

// Score returns the highest score that text gets for any of the labels, or 0 if
// [Model.Predict] gives none of them.
func (m *Model) Score(text string, labels ...string) float64 {
	for _, p := range m.Predict(text, -1) {
		if slices.Contains(labels, p.Label) {
			return p.Score
		}
	}
	return 0
}

// average sets s.hidden to the mean of the text's rows, if it has any.
func (m *Model) average(s *scratch, text string) bool {
	clear(s.hidden)
	n := 0
	s.scanner.Scan(text, func(rows []uint32) {
		fasttext.AddRows(s.hidden, m.input, rows)
		n += len(rows)
	})
	if n == 0 {
		return false
	}
	scale := float32(1 / float64(n))
	for i := range s.hidden {
		s.hidden[i] *= scale
	}
	return true
}
