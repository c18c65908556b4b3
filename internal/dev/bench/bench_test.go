//go:build linux

package main

import (
	"bytes"
	"fmt"
	"index/suffixarray"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/markusmobius/go-trafilatura"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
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
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			var one, two cost
			for b.Loop() {
				one.add(c.net([]string{"run", "--workers=1"}, input))
				two.add(c.net([]string{"run", "--workers=2"}, input))
			}
			b.ReportMetric(float64(one.wall)/float64(two.wall), "x-faster")
			b.ReportMetric(float64(two.resident)/1e6, "peak-MB")
		})
	}
}

// elsewhere returns the command with a new output, so that the last is not
// deleted: for a while after that, ext4 without a journal is slow to make files.
func (c command) elsewhere() command {
	c.output = filepath.Join(c.TempDir(), "out")
	return c
}

// BenchmarkManyFiles runs the same pages as few files and as many.
func BenchmarkManyFiles(b *testing.B) {
	c, pages := build(b), documents(b, crawl(b))
	few, many := writePages(b, pages, 10), writePages(b, pages, 1000)
	var inFew, inMany cost
	for b.Loop() {
		inFew.add(c.elsewhere().run("run", few))
		inMany.add(c.elsewhere().run("run", many))
	}
	b.ReportMetric(float64(inMany.cpu)/float64(inFew.cpu), "x-cpu")
	b.ReportMetric((inMany.cpu-inFew.cpu).Seconds()*1e3/990/float64(b.N), "ms/file")
}

// BenchmarkTenTimesTheFiles runs 10,000 files, and each tenth of those.
func BenchmarkTenTimesTheFiles(b *testing.B) {
	c := build(b)
	dir := writePages(b, documents(b, crawl(b)), 10_000)
	var tenths, all cost
	for b.Loop() {
		for part := 1; part <= 10; part++ {
			tenths.add(c.elsewhere().run("run", filepath.Join(dir, fmt.Sprintf("*%d.warc.gz", part%10))))
		}
		all.add(c.elsewhere().run("run", dir))
	}
	b.ReportMetric(10*float64(all.cpu)/float64(tenths.cpu), "x-cpu")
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
