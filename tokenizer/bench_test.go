package tokenizer_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/extract"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/tokenizer"
)

// eachTokenizer runs a benchmark for GPT-2 and each published file.
func eachTokenizer(b *testing.B, run func(*testing.B, *tokenizer.Tokenizer)) {
	for _, path := range append([]string{"gpt2"}, publishedFiles(b)...) {
		b.Run(strings.TrimSuffix(filepath.Base(path), ".json"), func(b *testing.B) {
			tok, err := tokenizer.Load(path)
			if err != nil {
				b.Fatal(err)
			}
			run(b, tok)
		})
	}
}

// benchmarkCold encodes the texts once a turn, each time with an empty cache.
func benchmarkCold(b *testing.B, tok *tokenizer.Tokenizer, texts []string) {
	var ids []uint32
	var spent time.Duration
	size := 0
	for b.Loop() {
		spent += testkit.CPU(func() {
			cold := tok.Cold()
			for _, text := range texts {
				ids = cold(ids[:0], text)
				size += len(text)
			}
		})
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(size)/1e6/spent.Seconds(), "MB/cpu-s")
}

func BenchmarkManuals(b *testing.B) {
	dir := os.Getenv("REFINEDWEB_CRAWL")
	if dir == "" {
		b.Skip("REFINEDWEB_CRAWL is not set")
	}
	texts := readTexts(b, dir, extract.Default().Stage())
	eachTokenizer(b, func(b *testing.B, tok *tokenizer.Tokenizer) { benchmarkCold(b, tok, texts) })
}

func BenchmarkShards(b *testing.B) {
	for name, file := range map[string]string{"english": "shards/c4.json.gz", "205-languages": "language/flores.jsonl.gz"} {
		b.Run(name, func(b *testing.B) {
			texts := readTexts(b, testkit.Data(b, file))
			eachTokenizer(b, func(b *testing.B, tok *tokenizer.Tokenizer) { benchmarkCold(b, tok, texts) })
		})
	}
}

// The rate must not fall with the length.
func BenchmarkLongWord(b *testing.B) {
	eachTokenizer(b, func(b *testing.B, tok *tokenizer.Tokenizer) {
		rng := rand.New(rand.NewPCG(1, 1))
		for name, alphabet := range map[string]string{"a": "a", "equals": "=", "space": " ", "letters": "etaoinshr", "han": "的一是不了", "marks": "\u0301\u0323"} {
			letters := []rune(alphabet)
			for _, n := range []int{100_000, 1_000_000} {
				word := make([]rune, n)
				for i := range word {
					word[i] = letters[rng.IntN(len(letters))]
				}
				b.Run(name+"/"+strconv.Itoa(n), func(b *testing.B) { benchmarkCold(b, tok, []string{string(word)}) })
			}
		}
	})
}
