//go:build linux

package main

import (
	"slices"
	"testing"

	"github.com/refinedweb-go/refinedweb/corpus"
)

// reportCPU reports the CPU time of one command over that of another, start-up aside.
func reportCPU(b *testing.B, c command, ours, plain []string) {
	oneText := writeTexts(b, slices.Values([]string{"One text."}), 1, corpus.JSONL)
	var first, second, startUp cost
	for b.Loop() {
		first.add(c.run(append(ours, "--workers=1")...))
		second.add(c.run(append(plain, "--workers=1")...))
		startUp.add(c.run("run", "--stages=none", "--workers=1", oneText))
	}
	b.ReportMetric(float64(first.cpu-startUp.cpu)/float64(second.cpu-startUp.cpu), "x-cpu")
}

func BenchmarkAnnotate(b *testing.B) {
	input := writeTexts(b, slices.Values(texts(b, crawl(b))), 1<<40, corpus.JSONL)
	reportCPU(b, build(b), []string{"filter", "--annotate", input}, []string{"filter", input})
}

// The condition keeps every document, so that both commands write as much.
func BenchmarkWhere(b *testing.B) {
	measuring := build(b)
	measuring.run("filter", "--annotate", writeTexts(b, slices.Values(texts(b, crawl(b))), 1<<40, corpus.JSONL))
	const condition = `signals.flagged_words >= 0 || verdict == ""`
	reportCPU(b, build(b), []string{"select", "--where", condition, measuring.output}, []string{"run", "--stages=none", measuring.output})
}
