package langid

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/refinedweb-go/refinedweb/internal/fasttext"
)

// tinyModel finds "good" in the word "fine", and "spam" in the word "buy".
func tinyModel(loss fasttext.Loss) *fasttext.File {
	dense := func(rows ...[2]float32) fasttext.Matrix {
		m := fasttext.Matrix{Rows: len(rows), Dense: make([]float32, len(rows)*fasttext.Stride(2))}
		for i, row := range rows {
			copy(m.Dense[i*fasttext.Stride(2):], row[:])
		}
		return m
	}
	return &fasttext.File{
		Args:   fasttext.Args{Dim: 2, Loss: loss, Model: fasttext.Supervised, WordNgrams: 2, MinN: 2, MaxN: 4, Buckets: 1},
		Words:  []fasttext.Entry{{Text: "fine", Count: 2}, {Text: "buy", Count: 1}},
		Labels: []fasttext.Entry{{Text: "__label__good", Count: 3}, {Text: "__label__spam", Count: 2}, {Text: "__label__other", Count: 1}},
		Input:  dense([2]float32{50, 0}, [2]float32{0, 50}, [2]float32{}),
		Output: dense([2]float32{1, 0}, [2]float32{0, 1}, [2]float32{}),
	}
}

func prunedModel() *fasttext.File {
	quantised := func(dim int32) *fasttext.Quantised {
		centroids := slices.Repeat([]float32{1, -1, 2, 0.5}, int(dim)*fasttext.Centroids/4)
		return &fasttext.Quantised{Shape: fasttext.Shape{Dim: dim, Parts: 1, Width: dim, LastWidth: dim}, Codes: []byte{0, 1, 2}, Centroids: centroids}
	}
	f := tinyModel(fasttext.HierarchicalSoftmax)
	f.Args.Buckets, f.Pruned, f.Kept = 5, true, []fasttext.Kept{{Bucket: 3}}
	f.Input = fasttext.Matrix{Rows: 3, Quantised: quantised(2), Norms: quantised(1)}
	f.Output = f.Input
	return f
}

func parse(l Limits, data []byte) (*Model, error) {
	return l.read(bytes.NewReader(data), int64(len(data)))
}

func encoded(f *fasttext.File) []byte {
	var data bytes.Buffer
	_ = f.Write(&data) // a buffer takes all
	return data.Bytes()
}

func TestLoadRefusesBadFiles(t *testing.T) {
	edited := func(f *fasttext.File, edit func(*fasttext.File)) []byte {
		edit(f)
		return encoded(f)
	}
	dense := func(edit func(*fasttext.File)) []byte { return edited(tinyModel(fasttext.Softmax), edit) }
	patched := func(data []byte, at int, values ...uint32) []byte {
		for i, v := range values {
			binary.LittleEndian.PutUint32(data[at+4*i:], v)
		}
		return data
	}
	good := func() []byte { return encoded(tinyModel(fasttext.Softmax)) }
	const dictionary = 64
	inputShape := bytes.Index(good(), []byte("other\x00")) + 16
	// The header and the matrix agree on 2**26 rows of 4,096 floats.
	terabyte := patched(patched(good(), inputShape, 1<<26+2, 0, 4096), 8, 4096)
	terabyte = patched(terabyte, 40, 1<<26)

	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"empty":          {nil, "cut short"},
		"an error page":  {[]byte("<html><body>Not found</body></html>"), "not a fastText model"},
		"newer":          {patched(good(), 4, 13), "version 13"},
		"word vectors":   {dense(func(f *fasttext.File) { f.Args.Model = 2 }), "not a classifier"},
		"loss":           {dense(func(f *fasttext.File) { f.Args.Loss = 9 }), "unknown loss"},
		"no buckets":     {dense(func(f *fasttext.File) { f.Args.Buckets = 0 }), "without buckets"},
		"n-grams":        {dense(func(f *fasttext.File) { f.Args.MaxN = 1000 }), "max_ngram"},
		"dimensions":     {patched(good(), 8, 1<<30), "max_dimensions"},
		"a terabyte":     {terabyte, "claims 67108866 items of 16384 bytes"},
		"many words":     {patched(good(), dictionary, 2e9+3, 2e9), "claims"},
		"many buckets":   {patched(good(), dictionary+20, 0, 1<<10), "claims"},
		"many rows":      {patched(good(), inputShape, 0, 1<<10), "dictionary needs 3 x 2"},
		"no labels":      {dense(func(f *fasttext.File) { f.Labels = nil }), "0 labels"},
		"NaN":            {dense(func(f *fasttext.File) { f.Input.Dense[0] = float32(math.NaN()) }), "NaN"},
		"stray bytes":    {append(good(), 0), "stray"},
		"bucket":         {edited(prunedModel(), func(f *fasttext.File) { f.Kept[0].Bucket = 5 }), "bucket 5"},
		"row":            {edited(prunedModel(), func(f *fasttext.File) { f.Kept[0].Row = 1 }), "row 1"},
		"quantiser":      {edited(prunedModel(), func(f *fasttext.File) { f.Input.Quantised.Parts = 2 }), "does not fit"},
		"pruned, dense":  {dense(func(f *fasttext.File) { f.Pruned = true }), "not quantised"},
		"negative count": {dense(func(f *fasttext.File) { f.Labels[0].Count = -1 }), "count -1"},
	} {
		path := writeFile(t, string(c.data))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Load(path)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: error %v, want the path and %q", name, err, c.want)
		}
		if n := after.TotalAlloc - before.TotalAlloc; n > 1<<20 {
			t.Errorf("%s: allocated %d bytes", name, n)
		}
	}
	if _, err := Load(t.TempDir()); err == nil {
		t.Error("loaded a folder")
	}
}

func TestLoadRefusesEveryCut(t *testing.T) {
	for _, data := range [][]byte{encoded(tinyModel(fasttext.Softmax)), encoded(prunedModel())} {
		for n := 0; n < len(data); n += 1 + n/200 {
			if _, err := parse(Limits{}, data[:n]); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%d of %d bytes: error %v", n, len(data), err)
			}
		}
	}
}

func TestMemoryLimitCountsTheDecodedModel(t *testing.T) {
	_, err := Limits{MaxModelBytes: int64(len(embeddedFile))}.Load("model.ftz")
	if err == nil || !strings.Contains(err.Error(), "more memory than max_model_bytes") {
		t.Errorf("error %v", err)
	}
}

func TestVersion11HasNoSubwords(t *testing.T) {
	f := tinyModel(fasttext.Softmax)
	old := encoded(f)
	old[4], f.Args.MaxN = 11, 0
	got, want := load(t, writeFile(t, string(old))), load(t, writeFile(t, string(encoded(f))))
	if a, b := got.Predict("fine day", -1), want.Predict("fine day", -1); !slices.Equal(a, b) {
		t.Errorf("got %v, want %v", a, b)
	}
}

func TestPredictIsRepeatableAcrossGoroutines(t *testing.T) {
	texts, _ := invented(200, 20)
	var want [][]Prediction
	for _, text := range texts {
		want = append(want, Embedded().Predict(text, 3))
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for _, i := range rand.Perm(len(texts)) {
				if got := Embedded().Predict(texts[i], 3); !slices.Equal(got, want[i]) {
					t.Errorf("text %d: %v, then %v", i, want[i], got)
				}
			}
		})
	}
	wg.Wait()
}

func TestExpAndLogRoundLikeTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	near := func(got float32, want float64) bool {
		return got == float32(want) || math.Nextafter32(got, float32(want)) == float32(want)
	}
	for range 100_000 {
		x := random.Float32()*200 - 112
		if got := fasttext.Exp(x); !near(got, math.Exp(float64(x))) {
			t.Fatalf("fasttext.Exp(%v) = %v", x, got)
		}
		p := fasttext.Exp(-20 * random.Float32())
		if got := fasttext.LogSmoothed(p); !near(got, math.Log(float64(p)+1e-5)) {
			t.Fatalf("fasttext.LogSmoothed(%v) = %v", p, got)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for loss := fasttext.HierarchicalSoftmax; loss <= fasttext.OneVersusAll; loss++ {
		f.Add(encoded(tinyModel(loss)), "fine, buy é語 __label__good </s>")
	}
	f.Add(encoded(prunedModel()), "buy a fine\x00\x80word")
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		m, err := parse(Limits{MaxModelBytes: 1 << 20}, data)
		if err != nil {
			return
		}
		for _, k := range []int{1, 2, -1} {
			previous := 1.1
			for _, p := range m.Predict(text, k) {
				if ordered := p.Score >= 0 && p.Score <= previous; !ordered {
					t.Fatalf("score %v after %v", p.Score, previous)
				}
				previous = p.Score
			}
		}
	})
}
