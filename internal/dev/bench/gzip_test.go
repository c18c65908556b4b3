//go:build linux

package main

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/internal/dev/testkit"
)

// BenchmarkRecipeOverGzip gives the CPU time of the default recipe, start-up
// aside, over that of unpacking the same files. A third of the forums are in Chinese.
func BenchmarkRecipeOverGzip(b *testing.B) {
	c, pages := build(b), testkit.Data(b, "pages")
	for _, set := range []struct {
		name     string
		patterns []string
	}{
		{"all", []string{"*.warc.gz", "more/*.warc.gz"}},
		{"forums", []string{"more/forums-and-news.warc.gz"}},
	} {
		var files []string
		for _, pattern := range set.patterns {
			found, err := filepath.Glob(filepath.Join(pages, pattern))
			must(b, err)
			files = append(files, found...)
		}
		b.Run(set.name, func(b *testing.B) {
			b.Setenv("GOMAXPROCS", "1")
			var ours, gzip time.Duration
			for b.Loop() {
				ours += c.run(append([]string{"run"}, files...)...).cpu - c.run("run", "../../../examples/sample.warc").cpu
				gzip += testkit.CPU(func() { must(b, exec.Command("gzip", append([]string{"-dc"}, files...)...).Run()) })
			}
			b.ReportMetric(ours.Seconds()*1e3/float64(b.N), "ours-ms")
			b.ReportMetric(gzip.Seconds()*1e3/float64(b.N), "gzip-ms")
			b.ReportMetric(float64(ours)/float64(gzip), "x-cpu")
		})
	}
}
