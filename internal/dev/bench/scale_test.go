//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/job"
)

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
