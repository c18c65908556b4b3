//go:build linux

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// BenchmarkVersusHuggingFace sets the whole command, with its start-up, against
// the library's encoding alone. Both use GPT-NeoX's tokenizer. The library is so
// slow that it gets only every tenth text.
func BenchmarkVersusHuggingFace(b *testing.B) {
	packed, err := os.ReadFile(testkit.Data(b, "tokenizers/gpt-neox.json.zst"))
	must(b, err)
	spec, err := zstd.DecodeTo(nil, packed)
	must(b, err)
	tokenizer := filepath.Join(b.TempDir(), "tokenizer.json")
	must(b, os.WriteFile(tokenizer, spec, 0o666))

	c, all := build(b), texts(b, crawl(b))
	input := writeTexts(b, slices.Values(all), 1<<40, corpus.JSONL)
	var tenth []string
	for ten := range slices.Chunk(all, 10) {
		tenth = append(tenth, ten[0])
	}
	listed, err := json.Marshal(tenth)
	must(b, err)
	list := filepath.Join(b.TempDir(), "texts.json")
	must(b, os.WriteFile(list, listed, 0o666))

	var ours, rival float64 // seconds
	for b.Loop() {
		said, err := testkit.Python(b, []string{"tokenizers"}, "../../../tokenizer/testdata/reference.py", "time", list, tokenizer).Output()
		must(b, err)
		seconds, err := strconv.ParseFloat(strings.TrimSpace(string(said)), 64)
		must(b, err)
		rival += seconds
		ours += c.run("export", "--format=tokens", "--no-shuffle", "--workers=1", "--tokenizer", tokenizer, input).cpu.Seconds()
	}
	rate := func(texts []string, seconds float64) float64 {
		return float64(b.N*len(strings.Join(texts, ""))) / 1e6 / seconds
	}
	b.ReportMetric(rate(all, ours), "ours-MB/s")
	b.ReportMetric(rate(tenth, rival), "rival-MB/s")
	b.ReportMetric(rate(all, ours)/rate(tenth, rival), "x-faster")
}

// BenchmarkShuffleMemory shuffles 2.5 GB as text, which takes more room than tokens.
func BenchmarkShuffleMemory(b *testing.B) {
	c, all := build(b), texts(b, crawl(b))
	copies := slices.Repeat(all, int(2.5e9/float64(len(strings.Join(all, ""))))+1)
	input := writeTexts(b, slices.Values(copies), 256<<20, corpus.JSONL)
	var spent cost
	for b.Loop() {
		spent.add(c.run("export", "--format=jsonl", "--memory=256MiB", input))
	}
	b.ReportMetric(float64(spent.resident)/(1<<20), "peak-MiB")
}
