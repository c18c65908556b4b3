//go:build linux

package main

import (
	"iter"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/filters"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/langid"
	"github.com/refinedweb-go/refinedweb/linefix"
	"github.com/refinedweb-go/refinedweb/minhash"
	"github.com/refinedweb-go/refinedweb/suffixarray"
)

// recut cuts text into documents of about size bytes, up to total bytes.
func recut(text string, size, total int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for piece := range slices.Chunk([]byte(text[:min(total, len(text))]), size) {
			if !yield(strings.ToValidUTF8(string(piece), "")) {
				return
			}
		}
	}
}

type shape struct {
	name  string
	texts []string
}

// shapes returns the texts as they are, in two other sizes, and those that are not in the Latin script.
func shapes(all []string) []shape {
	text := strings.Join(all, "\n")
	foreign := slices.DeleteFunc(slices.Clone(all), func(text string) bool { return len(text) < 5*len([]rune(text))/4 })
	return []shape{
		{"pages", all}, {"200B", slices.Collect(recut(text, 200, 50e6))}, {"1MB", slices.Collect(recut(text, 1e6, 50e6))},
		{"non-Latin", slices.Repeat(foreign, 4)},
	}
}

// BenchmarkWideCommand times each stage and format through the command, start-up aside.
func BenchmarkWideCommand(b *testing.B) {
	c, all := build(b), texts(b, crawl(b))
	tiny := writeTexts(b, slices.Values(all[:1]), 1<<40, corpus.JSONL)
	measure := func(name, input string, args ...string) {
		b.Run(name, func(b *testing.B) {
			var start, spent cost
			for b.Loop() {
				start.add(c.run(append(args, tiny)...))
				spent.add(c.run(append(args, input)...))
			}
			report, err := job.ReadReport(c.output)
			must(b, err)
			reportRate(b, int(report.Stages[0].BytesOut), spent.cpu-start.cpu)
			b.ReportMetric(start.cpu.Seconds()/float64(b.N), "start-s")
			b.ReportMetric(float64(spent.resident)/1e6, "peak-MB")
		})
	}
	for _, shape := range shapes(all) {
		input := writeTexts(b, slices.Values(shape.texts), 1<<40, corpus.JSONL)
		for _, stage := range []string{"none", "language", "repetition", "quality", "lines", "c4", "pii", "tokens", "minhash", "exact"} {
			measure(shape.name+"/"+stage, input, "run", "--stages", stage)
		}
	}
	plain := writeTexts(b, slices.Values(all), 1<<40, corpus.JSONL)
	for _, format := range []corpus.Format{corpus.JSONLGzip, corpus.JSONLZstd, corpus.Parquet} {
		measure("write/"+string(format), plain, "run", "--stages=none", "--format", string(format))
		measure("read/"+string(format), writeTexts(b, slices.Values(all), 1<<40, format), "run", "--stages=none", "--format=jsonl")
	}
}

func reportRate(b *testing.B, bytes int, cpu time.Duration) {
	b.ReportMetric(float64(bytes*b.N)/1e6/cpu.Seconds(), "MB/cpu-s")
}

// BenchmarkWideLibrary times each stage through its method on strings, and through the iterator.
func BenchmarkWideLibrary(b *testing.B) {
	language, err := langid.Default().Load()
	must(b, err)
	repetition, quality, lines, near, exact := filters.DefaultRepetition(), filters.DefaultQuality(), linefix.Default(), minhash.Default(), suffixarray.Default()
	all := shapes(texts(b, crawl(b)))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, shape := range all {
		measure := func(name string, pass func()) {
			b.Run(shape.name+"/"+name, func(b *testing.B) {
				reportRate(b, len(strings.Join(shape.texts, "")), testkit.CPU(func() {
					for b.Loop() {
						pass()
					}
				}))
			})
		}
		docs := refinedweb.FromSeq(func(yield func(refinedweb.Document) bool) {
			for i := 0; i < len(shape.texts) && yield(refinedweb.Document{Text: shape.texts[i]}); {
				i++
			}
		})
		each := func(method func(string)) func() {
			return func() {
				for _, text := range shape.texts {
					method(text)
				}
			}
		}
		for _, rule := range []struct {
			stage  refinedweb.Stage
			method func()
		}{
			{language.Stage(), each(func(text string) { language.Check(text) })},
			{repetition.Stage(), each(func(text string) { repetition.Check(text) })},
			{quality.Stage(), each(func(text string) { quality.Check(text) })},
			{lines.Stage(), each(func(text string) { lines.Fix(text) })},
			{near.Stage(), each(func(text string) { _, err = near.Signature(text); must(b, err) })},
			{exact.Stage(), func() { _, err = exact.Dedup(shape.texts...); must(b, err) }},
		} {
			measure(rule.stage.Name()+"/string", rule.method)
			measure(rule.stage.Name()+"/iterator", func() {
				for _, err := range refinedweb.New(rule.stage).All(b.Context(), docs) {
					must(b, err)
				}
			})
		}
	}
}
