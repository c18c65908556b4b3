//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/corpus"
)

// runWatched is run, and also returns the most scratch space that the job held.
func (c command) runWatched(args ...string) (spent cost, scratch int64) {
	stop := poll(20*time.Millisecond, func() { scratch = max(scratch, folderSize(filepath.Join(c.output, "job"))) })
	spent = c.run(args...)
	stop()
	return spent, scratch
}

// BenchmarkVerification sets dedup's verified links against the paper's unverified ones.
func BenchmarkVerification(b *testing.B) {
	c, input := build(b), writeTexts(b, slices.Values(texts(b, crawl(b))), 1<<40, corpus.JSONL)
	dedup := func(settings string) (cost, int64) {
		config := filepath.Join(b.TempDir(), "config.toml")
		must(b, os.WriteFile(config, []byte("[minhash]\n"+settings), 0o666))
		return c.runWatched("dedup", "--workers=1", "--config", config, input)
	}
	for _, variant := range []struct{ name, settings string }{{"450x20", ""}, {"26x11", "bands = 26\nrows = 11"}} {
		b.Run(variant.name, func(b *testing.B) {
			var verified, trusted time.Duration
			for b.Loop() {
				with, scratch := dedup(variant.settings)
				without, scratchWithout := dedup("verify = 0")
				verified += with.cpu
				trusted += without.cpu
				b.ReportMetric(float64(scratch)/float64(scratchWithout), "x-scratch")
			}
			b.ReportMetric(float64(verified)/float64(trusted), "x-cpu")
		})
	}
}

// BenchmarkShortTexts runs dedup on the crawl's text, cut between words into texts of 200 bytes.
func BenchmarkShortTexts(b *testing.B) {
	var short []string
	size := 0
	for _, text := range texts(b, crawl(b)) {
		for len(text) > 200 {
			gap := strings.IndexByte(text[195:], ' ')
			if gap < 0 {
				break
			}
			short = append(short, text[:195+gap])
			size += 195 + gap
			text = text[195+gap+1:]
		}
	}
	c, input := build(b), writeTexts(b, slices.Values(short), 1<<40, corpus.JSONL)
	var spent cost
	for b.Loop() {
		spent.add(c.run("dedup", "--workers=1", input))
	}
	b.ReportMetric(float64(b.N*size)/1e6/spent.cpu.Seconds(), "MB/cpu-s")
}

// BenchmarkOneBucket runs minhash on a million near-copies of one text, and on a tenth of them.
func BenchmarkOneBucket(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	words := strings.Fields("the ferry sails at nine from a quiet harbour and takes cars to every island in summer")
	var stem strings.Builder
	for range 40 {
		stem.WriteString(words[rng.IntN(len(words))] + " ")
	}
	nearCopies := func(n int) string {
		return writeTexts(b, func(yield func(string) bool) {
			for i := range n {
				if !yield(fmt.Sprint(stem.String(), i)) {
					return
				}
			}
		}, 1<<40, corpus.JSONL)
	}
	c, few, many := build(b), nearCopies(100_000), nearCopies(1_000_000)
	var inFew, inMany cost
	for b.Loop() {
		inFew.add(c.run("dedup", "--stages=minhash", "--memory=256MiB", few))
		inMany.add(c.run("dedup", "--stages=minhash", "--memory=256MiB", many))
	}
	b.ReportMetric(float64(inMany.cpu)/float64(inFew.cpu), "x-cpu")
	b.ReportMetric(float64(inMany.resident)/(1<<20), "peak-MiB")
}
