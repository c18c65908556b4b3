package minhash

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/phase"
)

func randomShingles(rng *rand.Rand, n int) []uint64 {
	shingles := make([]uint64, n)
	for i := range shingles {
		shingles[i] = rng.Uint64()
	}
	return shingles
}

// BenchmarkVersusSignature sets the sketch against the classic way at its
// fastest: the sweep alone, which is one multiplication and one minimum for each
// register and shingle, in vector instructions.
func BenchmarkVersusSignature(b *testing.B) {
	const hashes, shingles, documents = 9000, 700, 20
	rng := rand.New(rand.NewPCG(1, 1))
	var sets [documents][]uint64
	for i := range sets {
		sets[i] = randomShingles(rng, shingles)
	}
	var s sketch
	testkit.Versus(b, func() {
		for _, set := range sets {
			s.reset(hashes)
			s.add(set, hashes)
		}
	}, func() {
		for _, set := range sets {
			s.reset(hashes)
			sweep(s.registers, s.factors, set)
		}
	})
}

func BenchmarkSketch(b *testing.B) {
	for _, n := range []int{1, 40, 130, 150, 300, 700, 1300, 2500, 5000, 50_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			pool, s, i := randomShingles(rand.New(rand.NewPCG(1, 1)), 101*n), new(sketch), 0
			spent := testkit.CPU(func() {
				for b.Loop() {
					s.reset(9000)
					s.add(pool[i%101*n:][:n], 9000) // other sets in turn, or branches would be learned
					i++
				}
			})
			b.ReportMetric(float64(spent)/1e3/float64(b.N), "cpu-µs")
		})
	}
}

// BenchmarkStage runs the whole stage on distinct texts of many sizes, on
// copies of one, and on many small shards.
func BenchmarkStage(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		name                       string
		words, docs, copies, shard int
	}{
		{"200B", 40, 10_000, 1, 0},
		{"5KB", 1000, 2000, 1, 0},
		{"5KB-in-shards-of-20", 1000, 2000, 1, 20},
		{"1MB", 200_000, 10, 1, 0},
		{"copies", 10, 1, 20_000, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			var texts []string
			for range c.docs {
				texts = append(texts, prose(rng, c.words))
			}
			texts = slices.Repeat(texts, c.copies)
			p := refinedweb.New(phase.Local{Stage: Default().Stage(), ShardDocs: c.shard})
			spent := testkit.CPU(func() {
				for b.Loop() {
					discard := refinedweb.SinkFunc(func(refinedweb.Document) error { return nil })
					if _, err := p.Run(b.Context(), source("", texts), discard); err != nil {
						b.Fatal(err)
					}
				}
			})
			b.ReportMetric(float64(spent)/1e3/float64(b.N*len(texts)), "cpu-µs/doc")
		})
	}
}
