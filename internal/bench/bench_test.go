//go:build linux

package main

import (
	"bytes"
	"fmt"
	"index/suffixarray"
	"io/fs"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/markusmobius/go-trafilatura"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/testkit"
	"github.com/refinedweb-go/refinedweb/job"
)

var engines = []string{"trafilatura", "fast"}

func BenchmarkVersusRecipe(b *testing.B) {
	input := testkit.Data(b, "pages/articles.warc.gz")
	c, pages := build(b), documents(b, input)
	for _, engine := range engines {
		b.Run(engine, func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			var ours, rival time.Duration
			for b.Loop() {
				ours += c.net([]string{"run", "--workers=1", "--extractor", engine}, input).cpu
				rival += testkit.CPU(func() {
					for _, page := range pages {
						_, _ = trafilatura.Extract(bytes.NewReader(page.Page.Body), trafilatura.Options{ExcludeComments: true})
					}
				})
			}
			b.ReportMetric(ours.Seconds()*1e3/float64(b.N*len(pages)), "ours-ms/page")
			b.ReportMetric(rival.Seconds()*1e3/float64(b.N*len(pages)), "rival-ms/page")
			b.ReportMetric(float64(rival)/float64(ours), "x-faster")
		})
	}
}

// Start-up counts against us here.
func BenchmarkVersusDedup(b *testing.B) {
	c, all := build(b), texts(b, crawl(b))
	input, text := writeTexts(b, slices.Values(all), 1<<40, corpus.JSONL), []byte(strings.Join(all, "\n"))
	testkit.Versus(b, func() { c.run("dedup", "--workers=1", input) }, func() { suffixarray.New(text) })
	b.ReportMetric(float64(len(text))/1e6, "MB")
}

func BenchmarkCores(b *testing.B) {
	c, pages := build(b), documents(b, filepath.Join(testkit.Data(b, "pages"), "*.warc.gz"))
	pages = append(pages, documents(b, crawl(b))[:6000]...)
	for _, files := range []int{1, 16} {
		input := writePages(b, pages, files)
		for _, engine := range engines {
			b.Run(fmt.Sprintf("%s,files=%d", engine, files), func(b *testing.B) {
				var one, two cost
				for b.Loop() {
					one.add(c.net([]string{"run", "--workers=1", "--extractor", engine}, input))
					two.add(c.net([]string{"run", "--workers=2", "--extractor", engine}, input))
				}
				b.ReportMetric(float64(one.wall)/float64(two.wall), "x-faster")
				b.ReportMetric(float64(two.resident)/1e6, "peak-MB")
			})
		}
	}
}

func BenchmarkManyFiles(b *testing.B) {
	c, pages := build(b), documents(b, crawl(b))
	few, many := writePages(b, pages, 10), writePages(b, pages, 1000)
	var small, large cost
	for b.Loop() {
		large.add(c.run("run", few))
		small.add(c.run("run", many))
	}
	b.ReportMetric(float64(small.cpu)/float64(large.cpu), "x-cpu")
	b.ReportMetric((small.cpu-large.cpu).Seconds()*1e3/990/float64(b.N), "ms/file")
}

func BenchmarkPlanDump(b *testing.B) {
	c, listing := build(b), filepath.Join(b.TempDir(), "warc.paths")
	var paths []byte
	for i := range 90_000 {
		paths = fmt.Appendf(paths, "crawl-data/CC-MAIN-2024-10/segments/%d/warc/%05d.warc.gz\n", i/900, i)
	}
	must(b, os.WriteFile(listing, paths, 0o666))
	for b.Loop() {
		c.run("run", "--phases", "--base-url", "http://127.0.0.1:1/", listing)
	}
}

// mixture yields the real texts, and then made-up ones to a total of size bytes:
// walks along the real texts' pairs of words. Of those, one in six is a near-copy
// of an earlier one, and one in six quotes half of one.
func mixture(real []string, size int) iter.Seq[string] {
	words := strings.Fields(strings.Join(real, " "))
	places := map[string][]int32{}
	for i, word := range words[:len(words)-1] {
		places[word] = append(places[word], int32(i))
	}
	followers := make([][]int32, len(words))
	for i, word := range words {
		followers[i] = places[word]
	}
	var text func(doc uint64) string
	text = func(doc uint64) string {
		random := rand.New(rand.NewPCG(doc, 1))
		var out strings.Builder
		switch earlier := random.Uint64N(doc/6+1) * 6; doc % 6 {
		case 1:
			return text(earlier) + fmt.Sprint(doc)
		case 2:
			quoted := text(earlier + 3)
			out.WriteString(strings.ToValidUTF8(quoted[:len(quoted)/2], "") + "\n")
		}
		at := random.IntN(len(words))
		for range 100 + random.IntN(600) {
			if next := followers[at]; len(next) > 1 {
				at = int(next[random.IntN(len(next))]) + 1
			} else {
				at = random.IntN(len(words))
			}
			out.WriteString(words[at])
			out.WriteByte(' ')
		}
		return out.String()
	}
	return func(yield func(string) bool) {
		for doc, left := 0, size; left > 0; doc++ {
			var next string
			if doc < len(real) {
				next = real[doc]
			} else {
				next = text(uint64(doc))
			}
			if left -= len(next); !yield(next) {
				return
			}
		}
	}
}

func folderSize(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // files come and go
			size += info.Size()
		}
		return nil
	})
	return size
}

func BenchmarkScale(b *testing.B) {
	c, real := build(b), texts(b, crawl(b))
	for _, size := range []int{250e6, 2500e6} {
		b.Run(fmt.Sprintf("%dMB", size/1e6), func(b *testing.B) {
			input := writeTexts(b, mixture(real, size), 250e6, corpus.JSONL)
			var spent cost
			var scratch int64
			stop := poll(200*time.Millisecond, func() { scratch = max(scratch, folderSize(filepath.Join(c.output, "job"))) })
			for b.Loop() {
				spent = c.run("dedup", "--memory=256MiB", input)
			}
			stop()
			report, err := job.ReadReport(c.output)
			must(b, err)
			read, last := report.Stages[0], report.Stages[2]
			b.ReportMetric(spent.cpu.Seconds(), "cpu-s")
			b.ReportMetric(float64(spent.resident)/(1<<20), "peak-MiB")
			b.ReportMetric(float64(scratch)/1e6, "scratch-MB")
			b.ReportMetric(float64(read.DocsOut), "documents")
			b.ReportMetric(100-100*float64(last.BytesOut)/float64(read.BytesOut), "%-removed")
		})
	}
}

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

// BenchmarkWide times each stage and format through the command, on documents
// of three sizes and on text that is not English. Start-up counts.
func BenchmarkWide(b *testing.B) {
	c, all := build(b), texts(b, crawl(b))
	foreign := slices.DeleteFunc(slices.Clone(all), func(text string) bool { return len(text) < 5*len([]rune(text))/4 })
	measure := func(name, input string, args ...string) {
		b.Run(name, func(b *testing.B) {
			var spent cost
			for b.Loop() {
				spent.add(c.run(append(args, input)...))
			}
			report, err := job.ReadReport(c.output)
			must(b, err)
			b.ReportMetric(float64(report.Stages[0].BytesOut)*float64(b.N)/1e6/spent.cpu.Seconds(), "MB/cpu-s")
			b.ReportMetric(float64(spent.resident)/1e6, "peak-MB")
		})
	}
	text := strings.Join(all, "\n")
	for _, shape := range []struct {
		name  string
		texts iter.Seq[string]
	}{
		{"pages", slices.Values(all)}, {"200B", recut(text, 200, 50e6)}, {"1MB", recut(text, 1e6, 50e6)},
		{"non-Latin", slices.Values(slices.Repeat(foreign, 4))},
	} {
		input := writeTexts(b, shape.texts, 1<<40, corpus.JSONL)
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
