package deflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	klauspost "github.com/klauspost/compress/flate"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// roundTrip encodes the parts as one stream, which compress/flate must decode.
// What the encoder did before must make no difference.
func roundTrip(t *testing.T, used *Encoder, parts ...[]byte) {
	t.Helper()
	var packed, fresh []byte
	for i, part := range parts {
		packed = used.Append(packed, part, i == len(parts)-1)
		fresh = new(Encoder).Append(fresh, part, i == len(parts)-1)
	}
	in := bytes.NewReader(packed)
	got, err := io.ReadAll(flate.NewReader(in))
	if want := slices.Concat(parts...); err != nil || !bytes.Equal(got, want) || in.Len() > 0 {
		t.Fatalf("got %d of %d bytes, with %d left over: %v", len(got), len(want), in.Len(), err)
	}
	if !bytes.Equal(packed, fresh) {
		t.Fatal("a fresh encoder gave other bytes")
	}
}

// sample returns matches of every length and distance, among bytes so uneven
// that their Huffman tree is too deep.
func sample(rng *rand.Rand, size int) []byte {
	var data []byte
	spread := 1 + rng.ExpFloat64()*20
	rarity := 1 << rng.IntN(12)
	for len(data) < size {
		if len(data) == 0 || rng.IntN(rarity) > 0 {
			data = append(data, byte(rng.ExpFloat64()*spread))
			continue
		}
		distance := 1 + rng.IntN(min(len(data), 1<<rng.IntN(17)))
		for range 3 + rng.IntN(1<<rng.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

func TestRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	e := new(Encoder)
	for range 100 {
		roundTrip(t, e, sample(rng, rng.IntN(1<<rng.IntN(19))), nil, sample(rng, rng.IntN(100)))
	}
	noise := make([]byte, 4*history)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, size := range []int{0, 1, 4, 9, 259, history - 1, history, history + 1, 3*history + 5} {
		roundTrip(t, e, make([]byte, size), bytes.Repeat([]byte{0xff}, size), noise[:size])
		roundTrip(t, e, bytes.Repeat(noise[:size], 3))
	}
}

func TestCodesAreCompleteAndShortEnough(t *testing.T) {
	fibonacci := []uint32{1, 1}
	for i := range 20 {
		fibonacci = append(fibonacci, fibonacci[i]+fibonacci[i+1])
	}
	for _, counts := range [][]uint32{fibonacci, {0, 0, 0}, {5, 0, 0}, {0, 0, 5}} {
		for _, maxSize := range []uint32{7, maxCodeBits} {
			room := 1 << maxSize
			for symbol, c := range buildCodes(counts, maxSize) {
				if c.size > maxSize || c.size == 0 && counts[symbol] > 0 {
					t.Fatalf("%v: symbol %d has %d bits", counts, symbol, c.size)
				}
				if c.size > 0 {
					room -= 1 << (maxSize - c.size)
				}
			}
			if room != 0 {
				t.Errorf("%v in %d bits: the code leaves room for %d", counts, maxSize, room)
			}
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(sample(rand.New(rand.NewPCG(3, 4)), 500), uint8(70))
	e := new(Encoder)
	f.Fuzz(func(t *testing.T, data []byte, times uint8) {
		roundTrip(t, e, data, bytes.Repeat(data[:min(len(data), 1000)], int(times)))
	})
}

// BenchmarkVersusKlauspost compresses English and many scripts, beside that
// library's default level.
func BenchmarkVersusKlauspost(b *testing.B) {
	for _, name := range []string{"c4.json.gz", "dolma-cc.jsonl.gz"} {
		b.Run(name, func(b *testing.B) {
			stored, _ := os.ReadFile(testkit.Data(b, "shards/"+name))
			r, err := gzip.NewReader(bytes.NewReader(stored))
			if err != nil {
				b.Fatal(err)
			}
			text, _ := io.ReadAll(r)
			var ours []byte
			var theirs bytes.Buffer
			e := new(Encoder)
			w, _ := klauspost.NewWriter(nil, klauspost.DefaultCompression)
			testkit.Versus(b, func() { ours = e.Append(ours[:0], text, true) }, func() {
				theirs.Reset()
				w.Reset(&theirs)
				_, _ = w.Write(text)
				_ = w.Close()
			})
			b.ReportMetric(float64(len(ours))/float64(theirs.Len()), "x-size")
		})
	}
}
