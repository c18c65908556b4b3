package minhash

import (
	"flag"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb"
)

func sketchOf(size int, batches ...[]uint64) Signature {
	var s sketch
	s.reset(size)
	for _, batch := range batches {
		s.add(batch, size)
	}
	return s.registers[:size]
}

// plainSketch takes the least of all that each shingle offers each register.
func plainSketch(size int, shingles []uint64) Signature {
	registers := slices.Repeat(Signature{math.MaxUint32}, size)
	for i := range registers {
		f := factor(rounds + i)
		for _, shingle := range shingles {
			registers[i] = min(registers[i], swept|uint32(shingle>>(i%2*32))*f>>1)
		}
	}
	for round := range rounds {
		for _, shingle := range shingles {
			at, _ := bits.Mul32(uint32(shingle)*factor(round), uint32(size))
			registers[at] = min(registers[at], uint32(round)<<roundShift|uint32(shingle>>(64-roundShift)))
		}
	}
	return registers
}

func TestSketchMatchesItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 2, 31, 112, 1001, 9000} {
		for _, n := range []int{1, 2, 7, 187, 188, 700, 3001} {
			set := randomShingles(rng, n)
			want := plainSketch(size, set)
			if !slices.Equal(sketchOf(size, set), want) {
				t.Fatalf("%d registers, %d shingles: wrong sketch", size, n)
			}
			if cut := rng.IntN(n); !slices.Equal(sketchOf(size, set[cut:], set[:cut+1]), want) {
				t.Fatalf("%d registers, %d shingles: batches change the sketch", size, n)
			}
		}
	}
}

func TestPortableCodeGivesTheSameBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 50 {
		var a, b sketch
		size, set := 1+rng.IntN(300), randomShingles(rng, 1+rng.IntN(100))
		a.reset(size)
		b.reset(size)
		throw(a.registers, set, factor(1), 1<<roundShift)
		throwPortable(b.registers, set, factor(1), 1<<roundShift)
		sweep(a.registers, a.factors, set)
		sweepPortable(b.registers, b.factors, set)
		if !slices.Equal(a.registers, b.registers) {
			t.Fatalf("%d registers differ", size)
		}
		got, want := make([]byte, len(a.registers)/8), make([]byte, len(a.registers)/8)
		packBits(got, a.registers, a.factors)
		packBitsPortable(want, a.registers, a.factors)
		if !slices.Equal(got, want) {
			t.Fatalf("the bits of %d registers differ", size)
		}
	}
}

func TestBitsAloneAreThoseOfTheWholeSignature(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	few := Default()
	few.Bands = 26
	for _, config := range []Config{Default(), few} {
		for _, words := range []int{1, 40, 250, 5000} {
			for _, text := range []string{prose(rng, words), georgian(rng, words)} {
				for _, want := range []wanted{{bits: true}, {bits: true, joinedKeys: true}} {
					if !slices.Equal(config.bitsOfText(text), config.hash(text, want).bits) {
						t.Errorf("%d bands, %d words, %+v: the bits differ", config.Bands, words, want)
					}
				}
			}
		}
	}
}

func shareABand(a, b Signature, rows int) bool {
	for i := 0; i < len(a); i += rows {
		if slices.Equal(a[i:i+rows], b[i:i+rows]) {
			return true
		}
	}
	return false
}

func curve(j float64) float64 { return 1 - math.Pow(1-math.Pow(j, 20), 450) }

// checkCurve fails if the share caught is four standard errors off the curve.
func checkCurve(t *testing.T, similarity float64, caught, pairs int) {
	t.Helper()
	got, want := float64(caught)/float64(pairs), curve(similarity)
	t.Logf("similarity %.2f: caught %.4f, curve %.4f", similarity, got, want)
	if math.Abs(got-want) > 4*math.Sqrt(want*(1-want)/float64(pairs))+1.5/float64(pairs) {
		t.Error("off the curve")
	}
}

func TestCaughtPairsFollowTheCurve(t *testing.T) {
	for _, union := range []int{20, 200, 1000, 4000, 20_000} {
		t.Run(fmt.Sprint(union, " shingles"), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(3, uint64(union)))
			for _, similarity := range []float64{0.5, 0.6, 0.7, 0.75, 0.8} {
				caught := 0
				for range *curvePairs {
					all, apart := randomShingles(rng, union), int(math.Round(float64(union)*(1-similarity)))
					if shareABand(sketchOf(9000, all[apart/2:]), sketchOf(9000, all[:union-(apart+1)/2]), 20) {
						caught++
					}
				}
				checkCurve(t, similarity, caught, *curvePairs)
			}
		})
	}
}

// Each of these words is one token, so the texts' similarity is known.
var oneTokenWords = strings.Fields(`time year people way day man thing woman life child world school state
	family student group country problem hand part place case week company system program question work night
	point home water room mother area money story fact month book eye job word side kind head house friend
	father power hour game line end member law car city name team idea body back face`)

func randomWords(rng *rand.Rand, n int) []string {
	words := make([]string, n)
	for i := range words {
		words[i] = oneTokenWords[rng.IntN(len(oneTokenWords))]
	}
	return words
}

func prose(rng *rand.Rand, words int) string { return strings.Join(randomWords(rng, words), " ") }

func TestTextsFollowTheCurve(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, unit := range []Unit{Tokens, Words} {
		config := Default()
		config.Unit = unit
		for _, union := range []int{40, 800} {
			caught, pairs := 0, 200
			for range pairs {
				words := randomWords(rng, union+4)
				a, _ := config.Signature(strings.Join(words[union/8:], " "))
				b, _ := config.Signature(strings.Join(words[:len(words)-union/8], " "))
				if got := a.Similarity(b); math.Abs(got-0.75) > 0.025 {
					t.Fatalf("%s: similarity %.3f, want 0.75", unit, got)
				}
				if shareABand(a, b, 20) {
					caught++
				}
			}
			checkCurve(t, 0.75, caught, pairs)
		}
	}
}

func TestLongTextIsSignedInBatches(t *testing.T) {
	words := randomWords(rand.New(rand.NewPCG(5, 5)), 3*batchShingles)
	whole, _ := Default().Signature(strings.Join(words, " "))
	end, _ := Default().Signature(strings.Join(words[batchShingles*3/2:], " "))
	if got := whole.Similarity(end); math.Abs(got-0.5) > 0.025 {
		t.Errorf("a text and its second half have the similarity %.3f", got)
	}
}

// Saved indexes hold keys. If this fails, keyFormat needs a new version.
func TestKeysAreStable(t *testing.T) {
	var sum uint64
	for _, words := range []int{2, 50, 700, 5000} {
		for _, key := range Default().hash(prose(rand.New(rand.NewPCG(6, 6)), words), wanted{}).keys {
			sum = sum*31 + key
		}
	}
	if keyFormat() == "1" && sum != 0xa9bb5c6f4cb53844 {
		t.Errorf("the keys sum to %#x", sum)
	}
}

func TestValidateNamesTheSetting(t *testing.T) {
	for key, spoil := range map[string]func(*Config){
		"bands":   func(c *Config) { c.Bands = 0 },
		"rows":    func(c *Config) { c.Rows = math.MaxInt },
		"shingle": func(c *Config) { c.Shingle = -1 },
		"verify":  func(c *Config) { c.Verify = 70 },
		"unit":    func(c *Config) { c.Unit = "chars" },
		"keep":    func(c *Config) { c.Keep = "" },
	} {
		config := Default()
		spoil(&config)
		_, signErr := config.Signature("text")
		_, indexErr := NewIndex(config)
		for _, err := range []error{signErr, indexErr, refinedweb.New(config.Stage()).Validate()} {
			if err == nil || !strings.Contains(err.Error(), key+" is") {
				t.Errorf("bad %s: got %v", key, err)
			}
		}
	}
}

var curvePairs = flag.Int("curve-pairs", 200, "pairs for each point of the curve")
